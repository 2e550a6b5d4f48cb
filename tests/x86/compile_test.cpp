#include "x86/compile.h"

#include <gmock/gmock.h>

#include <fstream>

#include "support/run.h"

namespace weft::x86 {
namespace {

using testing::HasSubstr;

Code compile_axpy() {
  return compile(test::from_glsl(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer B { float a; float v[]; };
    void main() { uint i = gl_GlobalInvocationID.x; v[i] = a * v[i] + 1; })"),
                 {.verify = true}, true);
}

// Such as "r-xp", or nothing where the address is not mapped.
std::string permissions_at(const void* address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    size_t length = 0;
    const u64 start = std::stoull(line, &length, 16), end = std::stoull(line.substr(length + 1), nullptr, 16);
    if (reinterpret_cast<u64>(address) - start < end - start) return line.substr(line.find(' ') + 1, 4);
  }
  return "";
}

TEST(Compile, CodeIsNotWritableAndGoesWithItsOwner) {
  Code code = compile_axpy();
  const void* pages = code.pages.get();
  EXPECT_EQ(permissions_at(pages), "r-xp");
  code = {};
  EXPECT_NE(permissions_at(pages), "r-xp");
}

TEST(Compile, ListsAndCountsVectorCode) {
  const Code code = compile_axpy();
  EXPECT_THAT(code.listing, HasSubstr("vfmaddps"));
  EXPECT_THAT(code.listing, HasSubstr("vstore.32"));
  EXPECT_GT(code.statistics.instructions, 5U);
  EXPECT_EQ(code.statistics.spills, 0U);
}

}  // namespace
}  // namespace weft::x86
