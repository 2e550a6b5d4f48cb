#include "runtime/threads/pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <functional>

#include "support/environment.h"

extern "C" [[gnu::weak]] void __tsan_init();

namespace weft::runtime {
namespace {

void spin_while(const std::function<bool()>& holds) {
  while (holds()) std::this_thread::yield();
}

/// Runs one item on each of `threads` threads: none ends until all have started.
void on_each_thread(Pool& pool, u32 threads, const std::function<void()>& visit) {
  Cost unknown;
  std::atomic<u32> started = 0;
  pool.for_each(threads, unknown, [&](u64, u64) {
    ++started;
    spin_while([&] { return started < threads; });
    visit();
  });
}

struct Errand final : Task {
  explicit Errand(std::function<void()> given) : body(std::move(given)) {}
  void run() noexcept override { body(); }
  std::function<void()> body;
};

/// The state letter of each of the pool's threads, as the kernel has it.
std::string states_of_pool_threads() {
  std::string states;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id, name, state;
    std::ifstream(thread.path() / "stat") >> id >> name >> state;
    if (name == "(weft)") states += state;
  }
  return states;
}

TEST(Pool, RunsEveryItemOnce) {
  for (const u32 threads : {1, 2, 5}) {
    Pool pool(threads);
    Cost cost;
    for (const u64 count : {0, 1, 2, 7, 1000, 3, 100'000, 64}) {
      std::vector<u8> runs(count);
      pool.for_each(count, cost, [&](u64 first, u64 end) {
        while (first < end) ++runs[first++];
      });
      EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), static_cast<i64>(count)) << threads << " threads";
    }
  }
}

TEST(Pool, AnItemMayWaitForTheOneBeforeIt) {
  Pool pool(4);
  Cost cost;
  std::atomic<u64> ended = 0;
  pool.for_each(500, cost, [&](u64 first, u64 end) {
    spin_while([&] { return ended < first; });
    ended = end;
  });
  EXPECT_EQ(ended, 500U);
}

TEST(Pool, ChunksShrinkToOneLongItem) {
  std::vector<u64> sizes;
  const auto note = [&](u64 first, u64 end) { sizes.push_back(end - first); };
  Job job(1000, 2, std::chrono::milliseconds(1), note);
  while (job.run_chunk() > 0) continue;
  EXPECT_TRUE(std::is_sorted(sizes.rbegin(), sizes.rend()));
  EXPECT_EQ(sizes.front(), 125U);
  EXPECT_EQ(sizes.back(), 1U);
}

TEST(Pool, ShortItemsGoInOneChunkAfterATrial) {
  std::vector<u64> sizes;
  const auto note = [&](u64 first, u64 end) { sizes.push_back(end - first); };
  Job job(80, 2, std::chrono::nanoseconds(10), note);
  while (job.run_chunk() > 0) continue;
  EXPECT_EQ(sizes, (std::vector<u64>{10, 70}));
}

TEST(Pool, WorkThatWasTakenForShortIsSharedOnceItProvesLong) {
  Pool pool(2);
  Cost cost;
  cost.learn(1, std::chrono::nanoseconds(1));
  std::atomic<u32> started = 0;
  pool.for_each(3, cost, [&](u64 first, u64) {
    if (first == 0) return std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ++started;
    spin_while([&] { return started < 2; });
  });
  EXPECT_GE(cost.of(3), std::chrono::milliseconds(1));
}

TEST(Pool, EveryThreadWorksInTheDefaultFloatModeAndTheCallersComesBack) {
  Pool pool(3);
  std::fesetround(FE_UPWARD);  // New threads inherit it.
  std::feclearexcept(FE_ALL_EXCEPT);
  std::atomic<u32> nearest = 0;
  on_each_thread(pool, 3, [&] {
    const volatile float one = 1, tiny = 1e-20F;
    nearest += one + tiny == one;
  });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_INEXACT), 0);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(nearest, 3U);
}

#if defined(__x86_64__)
u32 float_control() { return __builtin_ia32_stmxcsr(); }
void set_float_control(u32 bits) { __builtin_ia32_ldmxcsr(bits); }
// Flushes to zero, has seen an overflow, and traps a division by zero.
u32 made_hostile(u32 usual) { return (usual | 0x8000 | 0x8) & ~0x200U & ~0x4U; }
#else
u32 float_control() {
  u64 bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void set_float_control(u64 bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
// Flushes to zero, and has Arm's other format of halves. Few CPUs can trap.
u32 made_hostile(u32 usual) { return usual | 1U << 24 | 1U << 26; }
#endif

TEST(Pool, KeepsSubnormalsAndTrapsNothingWhateverTheCallerDoes) {
  const u32 usual = float_control(), hostile = made_hostile(usual);
  Pool pool(1);
  volatile float least = std::numeric_limits<float>::min(), zero = 0, half = 0, infinite = 0;
  set_float_control(hostile);
  on_each_thread(pool, 1, [&] {
    half = least / 2;
    infinite = least / zero;
  });
  const u32 after = float_control();
  set_float_control(usual);
  EXPECT_EQ(after, hostile);
  EXPECT_GT(half, 0);
  EXPECT_EQ(infinite, std::numeric_limits<float>::infinity());
}

TEST(Pool, TheSharedOneHasAllItsThreadsAfterAFork) {
  if (__tsan_init) GTEST_SKIP() << "the thread sanitizer lets no child of several threads start more";
  const test::ScopedSetting threads("WEFT_THREADS", "3");
  const std::shared_ptr<Pool> pool = Pool::shared();
  const auto use_every_thread = [&] { on_each_thread(*pool, pool->thread_count(), [] {}); };
  use_every_thread();
  spin_while([] { return states_of_pool_threads().find_first_not_of('S') != std::string::npos; });
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // A hang must not outlive the test.
    use_every_thread();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  use_every_thread();
}

TEST(Pool, WhatAHelperThrowsReachesTheCaller) {
  Pool pool(2);
  const std::thread::id caller = std::this_thread::get_id();
  const auto throw_elsewhere = [&] {
    if (std::this_thread::get_id() != caller) throw std::range_error("from a helper");
  };
  EXPECT_THROW(on_each_thread(pool, 2, throw_elsewhere), std::range_error);
  EXPECT_NO_THROW(on_each_thread(pool, 2, [] {}));
}

TEST(Pool, ManyCallersShareIt) {
  Pool pool(3);
  Cost cost;
  std::atomic<u64> total = 0;
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers)
    caller = std::thread([&] {
      for (u64 count = 0; count < 200; ++count)
        pool.for_each(count * 50, cost, [&](u64 first, u64 end) {
          for (; first < end; ++first) ++total;
        });
    });
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(total, 4 * 50 * (199 * 200 / 2));
}

TEST(Pool, ATaskUsesEverySeatWhetherOrNotAnyoneWaits) {
  for (const u32 threads : {1, 3}) {
    for (const bool waits : {false, true}) {
      std::atomic<u32> visits = 0;
      std::optional<Errand> errand;
      Pool pool(threads);
      errand.emplace([&] {
        on_each_thread(pool, threads, [&] { ++visits; });
        pool.notify_waiters();
      });
      pool.post(*errand);
      const auto is_done = [&] { return visits == threads; };
      waits ? void(pool.wait_until(is_done)) : spin_while(std::not_fn(is_done));
      EXPECT_FALSE(pool.withdraw(*errand));
    }
  }
}

TEST(Pool, ATaskThatIsWithdrawnNeverRuns) {
  std::atomic<bool> may_end = false;
  Errand first([&] { spin_while([&] { return !may_end; }); }), second([] { ADD_FAILURE(); });
  Pool pool(1);
  pool.post(first);
  pool.post(second);
  EXPECT_TRUE(pool.withdraw(second));
  may_end = true;
}

TEST(Pool, AWaitEndsAtItsDeadline) {
  Pool pool(2);
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(2);
  EXPECT_FALSE(pool.wait_until([] { return false; }, deadline));
  EXPECT_GE(Clock::now(), deadline);
}

TEST(Pool, ThreadsStartWhenNeededAndFallAsleep) {
  spin_while([] { return states_of_pool_threads().find_first_not_of('S') != std::string::npos; });
  const std::string others = states_of_pool_threads();
  Pool pool(3);
  on_each_thread(pool, 1, [] {});
  EXPECT_EQ(states_of_pool_threads(), others);
  on_each_thread(pool, 3, [] {});
  spin_while([&] { return states_of_pool_threads().find_first_not_of('S') != std::string::npos; });
  EXPECT_EQ(states_of_pool_threads(), others + "SS");
}

}  // namespace
}  // namespace weft::runtime
