#include "codegen/arena.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

namespace weft::codegen {
namespace {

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

std::shared_ptr<const u8> place_bytes(size_t count, u8 byte) { return place_code(std::vector<u8>(count, byte)); }

TEST(Arena, CodeIsNotWritableAndGoesWithItsOwner) {
  for (const size_t size : {100, 1 << 20}) {
    std::shared_ptr<const u8> code = place_bytes(size, 7);
    const u8* const start = code.get();
    EXPECT_EQ(permissions_at(start).substr(0, 3), "r-x");
    EXPECT_EQ(std::count(start, start + size, 7), size);

    std::vector<std::shared_ptr<const u8>> later(100);
    for (auto& piece : later) piece = place_bytes(4000, 1);
    const std::shared_ptr<const u8> newest = later.back();
    later.clear();
    EXPECT_EQ(start[size - 1], 7);
    code.reset();
    EXPECT_EQ(permissions_at(start), "");
  }
}

TEST(Arena, SmallPiecesSharePages) {
  std::vector<std::shared_ptr<const u8>> pieces(20);
  for (auto& piece : pieces) piece = place_bytes(70, 1);
  size_t neighbours = 0;
  for (size_t i = 1; i < pieces.size(); ++i) neighbours += pieces[i].get() == pieces[i - 1].get() + 128;
  EXPECT_GE(neighbours, pieces.size() - 2);
}

TEST(Arena, AChildProcessLeavesItsParentsCodeAlone) {
  const auto before = place_bytes(64, 1);
  std::array<int, 2> go{};
  ASSERT_EQ(pipe(go.data()), 0);
  const pid_t child = fork();
  if (char byte = 0; child == 0) _exit(read(go[0], &byte, 1) == 1 && *place_bytes(64, 3) == 3 && *before == 1 ? 0 : 1);
  const auto after = place_bytes(64, 2);
  ASSERT_EQ(write(go[1], "x", 1), 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(*after, 2);
  for (const int end : go) close(end);
}

}  // namespace
}  // namespace weft::codegen
