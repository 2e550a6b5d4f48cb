// Whole programs that know nothing of Weft.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <thread>

#include "glsl/files.h"
#include "image/png/png.h"
#include "support/environment.h"
#include "support/temporary_folder.h"
#include "x_server.h"

namespace weft::test {
namespace {

class Programs : public testing::Test {
  const ScopedSetting driver_{"VK_DRIVER_FILES", WEFT_MANIFEST};
  const ScopedSetting layers_{"VK_LOADER_LAYERS_DISABLE", "~implicit~"};
};

TEST_F(Programs, VkcubeTurnsInAWindow) {
  if (WEFT_IS_SANITIZED) GTEST_SKIP() << "only a sanitized program can load a sanitized driver";
  constexpr VkExtent2D kScreen{300, 300};  // The window fills it from (100, 100).
  constexpr u32 kBackground = 0xff333333;
  const XServer server;
  const ScopedSetting display("DISPLAY", server.display);
  EXPECT_EQ(std::system("vkcube --c 2"), 0);
  Child vkcube({"vkcube", "--width", "200", "--height", "200", "--c", "1000000"});
  std::set<std::vector<u32>> frames;
  for (u32 looks = 0; frames.size() < 3; ++looks) {
    ASSERT_LT(looks, 10000U) << "its window shows no new frames";
    ASSERT_TRUE(vkcube.is_running());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::vector<u32> pixels = server.pixels(server.screen().root, kScreen);
    if (pixels.back() == kBackground) frames.insert(pixels);
  }
  for (const std::vector<u32>& pixels : frames) {
    const auto cube = 200 * 200 - std::count(pixels.begin(), pixels.end(), kBackground);
    EXPECT_GT(cube, 8000);
    EXPECT_LT(cube, 20000);
    EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 100U) << "it is textured and lit";
  }
}

TEST_F(Programs, TheExampleDrawsItsKnot) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/knot.png";
  ASSERT_EQ(std::system(("'" MESH_EXAMPLE "' '" + path + "'").c_str()), 0);
  const image::HostImage picture = image::decode_png(glsl::read_file(path), path);
  const std::span pixels(reinterpret_cast<const std::array<u8, 4>*>(picture.data), picture.bytes() / 4);
  ASSERT_EQ(pixels.size(), 800U * 600);

  // The mean colour of each quarter, as lavapipe draws it.
  constexpr double kExpected[4][3] = {{56.5, 49.9, 56.1}, {58.2, 51.1, 57.0}, {76.7, 62.0, 63.7}, {73.4, 59.0, 60.7}};
  double means[4][3] = {};
  for (u32 i = 0; i < pixels.size(); ++i)
    for (u32 k = 0; k < 3; ++k) means[i / 800 / 300 * 2 + i % 800 / 400][k] += pixels[i][k] / (400.0 * 300);
  for (u32 quarter = 0; quarter < 4; ++quarter)
    for (u32 k = 0; k < 3; ++k) EXPECT_NEAR(means[quarter][k], kExpected[quarter][k], 0.25);
}

}  // namespace
}  // namespace weft::test
