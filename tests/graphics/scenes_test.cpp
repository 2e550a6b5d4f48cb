// Random scenes against the reference rasteriser. WEFT_SCENES=FIRST-LAST tries other seeds.
#include <gtest/gtest.h>

#include <cstdio>

#include "oracle/player.h"
#include "oracle/random_scene.h"
#include "oracle/reference.h"

namespace weft::graphics::oracle {
namespace {

constexpr u32 kShards = 4;

class RandomScenes : public testing::TestWithParam<u32> {
 protected:
  /// This test's share.
  static std::vector<u32> seeds(u32 first, u32 last) {
    if (const auto asked = runtime::setting("WEFT_SCENES"))
      if (std::sscanf(std::string(*asked).c_str(), "%u-%u", &first, &last) == 1) last = first;
    std::vector<u32> own;
    for (u32 seed = first + GetParam(); seed <= last; seed += kShards) own.push_back(seed);
    return own;
  }
};

INSTANTIATE_TEST_SUITE_P(, RandomScenes, testing::Range(0U, kShards));

TEST_P(RandomScenes, MatchTheReference) {
  double scenes = 0, unchecked = 0;
  for (const u32 seed : seeds(1, 80)) {
    const Scene scene = random_scene(seed);
    const Reference reference(scene);
    std::string faults;
    try {
      faults = reference.faults_in(Player(scene).play());
    } catch (const std::exception& error) {
      faults = std::string(error.what()) + "\n";
    }
    EXPECT_TRUE(faults.empty()) << "seed " << seed << "\n" << faults << describe(scene);
    const auto [drawn, doubtful] = reference.drawn_and_doubtful();
    unchecked += static_cast<double>(doubtful) / static_cast<double>(drawn + 1);
    ++scenes;
  }
  EXPECT_LE(unchecked, 1 + scenes / 4) << "too many samples were too close to call";
  RecordProperty("unchecked_share", std::to_string(unchecked / scenes));
}

TEST_P(RandomScenes, HaveTheSameBytesOnAnyThreadsBudgetAndEngine) {
  for (const u32 seed : seeds(101, 116)) {
    const Scene scene = random_scene(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + describe(scene));
    const Player player(scene);
    const Frame alone = player.play(1);
    EXPECT_EQ(difference(scene, alone, player.play(2)), "");
    EXPECT_EQ(difference(scene, alone, player.play(7)), "");
    EXPECT_EQ(difference(scene, alone, player.play(2, {.batches_in_wave = 1, .kept_bytes = 0, .commands = 2})), "");
    EXPECT_EQ(difference(scene, alone, Player(scene, runtime::Engine::Interpreter).play(2)), "");
  }
}

}  // namespace
}  // namespace weft::graphics::oracle
