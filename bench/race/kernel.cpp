#include "kernel.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "../host.h"

namespace {

template <class T>
void fill_as(const BufferPlan& plan, void* memory, std::uint32_t seed) {
  std::mt19937 random(seed);
  for (T& value : std::span(static_cast<T*>(memory), plan.count))
    value = static_cast<T>(plan.low + (plan.high - plan.low) * (static_cast<double>(random()) * 0x1p-32));
}

template <class T>
double element(const void* memory, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(memory) + index * sizeof(T), sizeof(T));
  return value;
}

bool read_buffer(std::istream& words, BufferPlan& plan) {
  using Type = BufferPlan::Type;
  std::string type, contents;
  words >> type >> plan.count >> contents;
  plan.type = type == "f32" ? Type::F32 : type == "f64" ? Type::F64 : Type::U32;
  if (plan.type == Type::U32 && type != "u32") return false;
  plan.high = contents == "bits" ? 0x1p32 : 0;
  if (contents == "uniform") words >> plan.low;
  if (contents == "uniform" || contents == "below") {
    words >> plan.high;
  } else if (contents != "bits" && contents != "zero") {
    return false;
  }
  if (words.fail()) return false;
  std::string last;
  return !(words >> last) || (last == "count" && words >> plan.parts && plan.parts != 0);
}

bool read_push(std::istream& words, std::vector<std::uint32_t>& push) {
  for (std::string word; words >> word;) {
    const bool is_float = word.starts_with("f32:");
    double value = 0;
    if ((!is_float && !word.starts_with("u32:")) || !(std::istringstream(word.substr(4)) >> value)) return false;
    push.push_back(is_float ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                            : static_cast<std::uint32_t>(value));
  }
  return true;
}

bool read_directive(std::istream& words, Kernel& kernel) {
  std::string key;
  words >> key;
  if (key == "groups") return !(words >> kernel.groups[0] >> kernel.groups[1] >> kernel.groups[2]).fail();
  if (key == "push") return read_push(words, kernel.push);
  if (key == "buffer") return read_buffer(words, kernel.buffers.emplace_back());
  if (key == "texture") return kernel.textures.emplace_back().read(words);
  OutputCheck& check = kernel.checks.emplace_back();
  if (key != "check" || !(words >> check.binding >> check.tolerance)) return false;
  words >> check.share;
  return check.binding < kernel.buffers.size();
}

bool buffers_agree(const BufferPlan& plan, const OutputCheck& check, const char* actual, const char* expected) {
  // A value near zero is judged against the mean. All zeros would show nothing.
  const auto count = static_cast<double>(plan.count);
  double mean = 0;
  for (std::size_t i = 0; i < plan.count; ++i) mean += std::abs(plan.at(expected, i)) / count;
  double misses = 0;
  for (std::size_t i = 0; i < plan.count; ++i) {
    const double given = plan.at(actual, i), wanted = plan.at(expected, i);
    if (!std::isfinite(given)) return false;
    misses += std::abs(given - wanted) > check.tolerance * std::max(std::abs(wanted), mean);
  }
  return mean > 0 && misses <= check.share * count;
}

}  // namespace

void BufferPlan::fill(void* memory, std::uint32_t seed) const {
  if (type == Type::U32) fill_as<std::uint32_t>(*this, memory, seed);
  if (type == Type::F32) fill_as<float>(*this, memory, seed);
  if (type == Type::F64) fill_as<double>(*this, memory, seed);
}

double BufferPlan::at(const void* memory, std::size_t index) const {
  if (type == Type::U32) return element<std::uint32_t>(memory, index);
  return type == Type::F32 ? element<float>(memory, index) : element<double>(memory, index);
}

Kernel::Kernel(const std::filesystem::path& source, const std::string& scratch_file) {
  run_program({"glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.2", source, "-o", scratch_file});
  spirv = read_file(scratch_file);
  std::ifstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("//!")) continue;
    std::istringstream words(line.substr(3));
    if (!read_directive(words, *this)) throw std::runtime_error(source.string() + ": cannot read `" + line + "`");
  }
  if (checks.empty()) throw std::runtime_error(source.string() + " has no `//! check` line");
}

bool Kernel::agrees(std::span<const char> actual, std::span<const char> expected) const {
  std::size_t offset = 0;
  for (const OutputCheck& check : checks) {
    if (!buffers_agree(buffers[check.binding], check, &actual[offset], &expected[offset])) return false;
    offset += buffers[check.binding].bytes();
  }
  return true;
}

std::vector<char> read_file(const std::string& path) {
  std::vector<char> bytes(std::filesystem::file_size(path));
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw std::runtime_error("cannot read " + path);
  return bytes;
}
