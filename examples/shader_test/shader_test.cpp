// Unit-tests a shader with no GPU, at the subgroup size of each vendor that it will meet.
#include <weft/shader.h>

#include <iostream>
#include <numeric>
#include <random>

namespace {

bool sums_correctly(const weft::Kernel& kernel, std::size_t count) {
  std::mt19937 random(count);
  std::vector<std::uint32_t> numbers(count), expected(count);
  for (std::uint32_t& number : numbers) number = random() % 1000;
  std::inclusive_scan(numbers.begin(), numbers.end(), expected.begin());

  weft::Call(kernel).bind("numbers", numbers).dispatch(1);
  return numbers == expected;
}

}  // namespace

int main() try {
  const weft::Shader shader = weft::Shader::load(SHADER_DIR "/prefix_sum.comp");
  bool all_pass = true;
  for (const std::uint32_t subgroup_size : {4, 8, 16, 32, 64}) {
    const weft::Kernel kernel = shader.compile({.subgroup_size = subgroup_size});
    for (const std::size_t count : {0, 1, 33, 256}) {
      const bool passes = sums_correctly(kernel, count);
      std::cout << (passes ? "ok  " : "FAIL") << " subgroups of " << subgroup_size << ", " << count << " numbers\n";
      all_pass &= passes;
    }
  }
  return all_pass ? 0 : 1;
} catch (const weft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
