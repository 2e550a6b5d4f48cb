// Many threads on one device. Each sum is exact only if the device ran everything once, and in the order asked for.
#include <latch>
#include <mutex>
#include <thread>

#include "gpu.h"
#include "support/environment.h"
#include "support/run.h"

namespace weft::test {
namespace {

constexpr u32 kQueues = 4, kThreads = 2 * kQueues, kRounds = 12, kGroups = 64, kWords = 64 * kGroups;

/// Without its loop it is brief enough to run inside a submit. With it, it is worth sharing between threads.
constexpr const char* kAddTrips = R"(
  layout(local_size_x = 64) in;
  layout(constant_id = 0) const bool loops = false;
  layout(push_constant) uniform P { uint trips; };
  layout(binding = 0) buffer B { uint sums[]; };
  void main() {
    uint i = gl_GlobalInvocationID.x;
    sums[i] *= 3;  // so that the order shows
    if (loops) for (uint trip = 0; trip < trips; ++trip) sums[i] += 1;
    else sums[i] += trips;
  })";

/// The validation layer is off, since its locks would order the threads and hide the driver's races.
class Stress : public testing::TestWithParam<const char*> {
 protected:
  void work(u32 thread) {
    start_.arrive_and_wait();
    for (u32 round = 0; round < kRounds; ++round) run_round(thread, round);
  }

  ScopedSetting threads_{"WEFT_THREADS", GetParam()};
  Gpu gpu_{{.validates = false}};
  Client common_{gpu_};
  GpuBuffer relayed_ = common_.zeros(kWords);

 private:
  /// Makes, uses and destroys one of nearly every object, while the other threads do the same.
  void run_round(u32 thread, u32 round) {
    Client client(gpu_, thread % kQueues);
    const VkBool32 loops = (thread + round) % 2;
    const VkSpecializationMapEntry entry{0, 0, sizeof loops};
    const VkSpecializationInfo specialisation{1, &entry, sizeof loops, &loops};
    const GpuBuffer sums = client.zeros(kWords);
    const Client::Program add =
        client.program(spirv_, {sums.whole()}, [&](auto& info) { info.stage.pSpecializationInfo = &specialisation; });

    u32 total = 0;
    for (const u32 trips : {1, 3, 40, 2, 100}) {
      VkFence done = client.fence();
      VkCommandBuffer commands = client.record([&](VkCommandBuffer to) { record_add(to, add, trips); });
      {
        const std::lock_guard lock(queue_mutexes_[thread % kQueues]);
        client.submit(commands, done);
      }
      wait_for(done, thread + round + trips);
      total = 3 * total + trips;
      EXPECT_EQ(std::count(sums.words.begin(), sums.words.end(), total), kWords);
    }
    client.write(add.set, 0, {relayed_.whole()});
    relay(client, add, thread, round);
  }

  /// The threads take turns on one buffer, by a timeline that passes from queue to queue. A thread may submit
  /// before the one that it waits for has, but not ahead of an earlier turn in its own queue, which would never end.
  void relay(Client& client, const Client::Program& add, u32 thread, u32 round) {
    const u64 turn = round * kThreads + thread;
    if (turn >= kQueues) wait_for(baton_, turn - kQueues + 1);
    VkSemaphore first = client.timeline(), second = client.timeline();
    const VkSemaphore signals[] = {first, baton_, second};
    const u64 values[] = {1, turn + 1, 1};
    const VkTimelineSemaphoreSubmitInfo counts{STYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), nullptr, 1, &turn, 3, values};
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkCommandBuffer commands = client.record([&](VkCommandBuffer to) { record_add(to, add, thread + 1); });
    const VkSubmitInfo info{STYPE(SUBMIT_INFO), &counts, 1, &baton_, &stage, 1, &commands, 3, signals};
    {
      const std::lock_guard lock(queue_mutexes_[thread % kQueues]);
      EXPECT_VK(vkQueueSubmit(client.queue, 1, &info, VK_NULL_HANDLE));
    }
    wait_for(first, 1);  // One signal shows that the batch has ended, so the client may now destroy the other too.
  }

  static void record_add(VkCommandBuffer commands, const Client::Program& add, u32 trips) {
    vkCmdPushConstants(commands, add.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof trips, &trips);
    add.dispatch(commands, kGroups);
  }

  /// An endless wait takes the work over, a timed one helps with it, and a poll lends its core.
  void wait_for(VkFence fence, u32 way) const {
    const u64 timeouts[] = {UINT64_MAX, 1'000'000, 0};
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT) result = vkWaitForFences(gpu_.device, 1, &fence, VK_TRUE, timeouts[way % 3]);
    EXPECT_VK(result);
  }

  void wait_for(VkSemaphore timeline, u64 value) const {
    const VkSemaphoreWaitInfo info{STYPE(SEMAPHORE_WAIT_INFO), nullptr, 0, 1, &timeline, &value};
    EXPECT_VK(vkWaitSemaphores(gpu_.device, &info, UINT64_MAX));
  }

  const std::vector<u32> spirv_ = compile_glsl(kAddTrips);
  VkSemaphore baton_ = common_.timeline();
  std::array<std::mutex, kQueues> queue_mutexes_;
  std::latch start_{kThreads};
};

TEST_P(Stress, ManyThreadsCreateSubmitAndDestroyOnOneDevice) {
  std::vector<std::thread> threads(kThreads);
  for (u32 i = 0; i < kThreads; ++i) threads[i] = std::thread([this, i] { work(i); });
  for (std::thread& thread : threads) thread.join();
  u32 total = 0;
  for (u32 turn = 0; turn < kRounds * kThreads; ++turn) total = 3 * total + turn % kThreads + 1;
  EXPECT_EQ(relayed_.read(), std::vector<u32>(kWords, total));
}

INSTANTIATE_TEST_SUITE_P(PoolThreads, Stress, testing::Values("1", "2", "5"));

}  // namespace
}  // namespace weft::test
