// Submission, synchronisation and queries.
#include <atomic>
#include <thread>

#include "gpu.h"

namespace weft::test {
namespace {

constexpr u64 kMillisecond = 1'000'000;
constexpr VkPipelineStageFlags kAllCommands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

/// The digits of the result show the order in which these ran.
constexpr const char* kAppendDigit = R"(
  layout(local_size_x = 1) in;
  layout(push_constant) uniform P { uint digit; };
  layout(binding = 0) buffer B { uint digits; };
  void main() { digits = digits * 10 + digit; })";

class Queues : public Driver {
 protected:
  void append(VkCommandBuffer commands, u32 digit) const {
    vkCmdPushConstants(commands, append_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &digit);
    append_.dispatch(commands);
  }
  VkCommandBuffer appending(u32 digit) {
    return record([&](VkCommandBuffer commands) { append(commands, digit); });
  }
  u32 digits() const { return digits_.words[0]; }

  struct Step {
    VkSemaphore semaphore{};
    u64 value = 0;
  };
  static void submit_between(VkQueue to, Step wait, VkCommandBuffer commands, Step signal,
                             VkFence fence = VK_NULL_HANDLE) {
    const VkSemaphoreSubmitInfo before{STYPE(SEMAPHORE_SUBMIT_INFO), nullptr, wait.semaphore, wait.value, kAllCommands};
    const VkSemaphoreSubmitInfo after{STYPE(SEMAPHORE_SUBMIT_INFO), nullptr, signal.semaphore, signal.value,
                                      kAllCommands};
    const VkCommandBufferSubmitInfo buffer{STYPE(COMMAND_BUFFER_SUBMIT_INFO), nullptr, commands};
    const VkSubmitInfo2 info{STYPE(SUBMIT_INFO_2),        nullptr, 0, wait.semaphore != nullptr, &before, 1, &buffer,
                             signal.semaphore != nullptr, &after};
    EXPECT_VK(vkQueueSubmit2(to, 1, &info, fence));
  }
  void signal(VkSemaphore semaphore, u64 value) {
    const VkSemaphoreSignalInfo info{STYPE(SEMAPHORE_SIGNAL_INFO), nullptr, semaphore, value};
    EXPECT_VK(vkSignalSemaphore(device, &info));
  }

 private:
  GpuBuffer digits_ = zeros(1);
  Program append_ = program(kAppendDigit, {digits_.whole()});
};

TEST_F(Queues, FencesAreWaitedForAllOrAny) {
  const VkFence fences[] = {fence(), fence()};
  submit(appending(1), fences[1]);
  EXPECT_VK(vkWaitForFences(device, 2, fences, VK_FALSE, UINT64_MAX));
  EXPECT_EQ(digits(), 1U);
  EXPECT_EQ(vkWaitForFences(device, 2, fences, VK_TRUE, kMillisecond), VK_TIMEOUT);
  EXPECT_VK(vkQueueSubmit(queue, 0, nullptr, fences[0]));
  EXPECT_VK(vkWaitForFences(device, 2, fences, VK_TRUE, UINT64_MAX - 1));
  EXPECT_VK(vkResetFences(device, 1, fences));
  EXPECT_EQ(vkGetFenceStatus(device, fences[0]), VK_NOT_READY);
  EXPECT_VK(vkGetFenceStatus(device, fences[1]));
}

TEST_F(Queues, AWaitMayComeBeforeItsSignal) {
  VkSemaphore steps = timeline(4);
  VkFence done = fence();
  const Client second(gpu(), 1);
  submit_between(queue, {steps, 6}, appending(2), {steps, 7});
  submit(appending(3), done);
  submit_between(second.queue, {steps, 5}, appending(1), {steps, 6});
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, kMillisecond), VK_TIMEOUT);
  EXPECT_EQ(digits(), 0U);
  signal(steps, 5);
  EXPECT_VK(vkDeviceWaitIdle(device));
  EXPECT_EQ(digits(), 123U);
  u64 value = 0;
  EXPECT_VK(vkGetSemaphoreCounterValue(device, steps, &value));
  EXPECT_EQ(value, 7U);
}

TEST_F(Queues, ABinarySemaphoreIsSignalledAgainAndAgain) {
  VkSemaphore binary = make(vkCreateSemaphore, vkDestroySemaphore, {STYPE(SEMAPHORE_CREATE_INFO)});
  VkSemaphore gate = timeline();
  const Client second(gpu(), 1);
  for (const u32 round : {1, 2}) {
    VkCommandBuffer first = appending(round);
    const u64 opens = round;
    const VkTimelineSemaphoreSubmitInfo values{STYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), nullptr, 1, &opens};
    const VkSubmitInfo info{STYPE(SUBMIT_INFO), &values, 1, &gate, &kAllCommands, 1, &first, 1, &binary};
    EXPECT_VK(vkQueueSubmit(second.queue, 1, &info, VK_NULL_HANDLE));
    submit_between(queue, {binary}, appending(9), {});
    signal(gate, round);
    EXPECT_VK(vkDeviceWaitIdle(device));
  }
  EXPECT_EQ(digits(), 1929U);
}

TEST_F(Queues, OneThreadWakesAnotherThroughTheDevice) {
  const VkSemaphore semaphores[] = {timeline(), timeline()};
  submit_between(queue, {semaphores[0], 1}, appending(5), {semaphores[1], 3});
  std::thread waiter([&] {
    const u64 values[] = {2, 3};
    const VkSemaphoreWaitInfo info{
        STYPE(SEMAPHORE_WAIT_INFO), nullptr, VK_SEMAPHORE_WAIT_ANY_BIT, 2, semaphores, values};
    EXPECT_VK(vkWaitSemaphores(device, &info, UINT64_MAX));
    EXPECT_EQ(digits(), 5U);
  });
  signal(semaphores[0], 1);
  waiter.join();
  EXPECT_VK(vkQueueWaitIdle(queue));
}

TEST_F(Queues, EventsGoBothWays) {
  VkEvent from_host = make(vkCreateEvent, vkDestroyEvent, {STYPE(EVENT_CREATE_INFO)});
  VkEvent to_host = make(vkCreateEvent, vkDestroyEvent, {STYPE(EVENT_CREATE_INFO)});
  EXPECT_VK(vkSetEvent(device, from_host));
  EXPECT_EQ(vkGetEventStatus(device, to_host), VK_EVENT_RESET);
  run([&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT, kAllCommands, 0, nullptr, 0, nullptr, 0,
                    nullptr);
    append(commands, 1);
    vkCmdResetEvent2(commands, from_host, kAllCommands);
    vkCmdSetEvent(commands, to_host, kAllCommands);
  });
  EXPECT_EQ(vkGetEventStatus(device, from_host), VK_EVENT_RESET);
  EXPECT_EQ(vkGetEventStatus(device, to_host), VK_EVENT_SET);
}

// Vulkan no longer allows an event to be set this late, but programs that were written when it did still do it.
TEST_F(UnvalidatedDriver, AQueueStopsAtAnEventUntilTheHostSetsIt) {
  VkEvent event = make(vkCreateEvent, vkDestroyEvent, {STYPE(EVENT_CREATE_INFO)});
  const GpuBuffer word = zeros(1);
  VkFence done = fence();
  submit(record([&](VkCommandBuffer commands) {
           vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT, kAllCommands, 0, nullptr, 0, nullptr, 0,
                           nullptr);
           vkCmdFillBuffer(commands, word.handle, 0, 4, 1);
         }),
         done);
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, kMillisecond), VK_TIMEOUT);
  EXPECT_EQ(word.words[0], 0U);
  EXPECT_VK(vkSetEvent(device, event));
  EXPECT_VK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX));
  EXPECT_EQ(word.words[0], 1U);
}

TEST_F(Driver, SubmitsPollsAndTimedWaitsReturnWhileAShaderRuns) {
  const GpuBuffer flag = buffer({1});
  const Program spin = program(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) coherent buffer B { uint may_end; };
    void main() { while (atomicOr(may_end, 0) == 0) {} })",
                               {flag.whole()});
  run([&](VkCommandBuffer commands) { spin.dispatch(commands, 4); });  // So that it has been seen to be brief.
  flag.words[0] = 0;
  VkFence done = fence();
  submit(record([&](VkCommandBuffer commands) { spin.dispatch(commands); }), done);
  for (int i = 0; i < 40; ++i) EXPECT_EQ(vkGetFenceStatus(device, done), VK_NOT_READY);
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, kMillisecond), VK_TIMEOUT);
  std::atomic_ref(flag.words[0]) = 1;
  while (vkGetFenceStatus(device, done) == VK_NOT_READY) continue;
}

TEST_F(Queues, TimestampsLieBetweenTheHostsOwn) {
  const auto now = [&] {
    const VkCalibratedTimestampInfoEXT info{STYPE(CALIBRATED_TIMESTAMP_INFO_EXT), nullptr, VK_TIME_DOMAIN_DEVICE_EXT};
    u64 time = 0, deviation = 0;
    EXPECT_VK(DEVICE_FUNCTION(device, vkGetCalibratedTimestampsEXT)(device, 1, &info, &time, &deviation));
    return time;
  };
  VkQueryPool pool = make(vkCreateQueryPool, vkDestroyQueryPool,
                          {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 3});
  vkResetQueryPool(device, pool, 0, 3);
  u64 times[4] = {now()};
  submit(record([&](VkCommandBuffer commands) {
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    append(commands, 1);
    vkCmdWriteTimestamp2(commands, kAllCommands, pool, 1);
  }));
  EXPECT_VK(
      vkGetQueryPoolResults(device, pool, 0, 2, 16, &times[1], 8, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  times[3] = now();
  EXPECT_TRUE(std::is_sorted(times, std::end(times)));
  EXPECT_VK(vkQueueWaitIdle(queue));

  std::vector<u32> unwritten{7, 7};
  EXPECT_EQ(vkGetQueryPoolResults(device, pool, 2, 1, 8, unwritten.data(), 8, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
            VK_NOT_READY);
  EXPECT_EQ(unwritten, (std::vector<u32>{7, 0}));
}

TEST_F(Driver, CountsInvocations) {
  const GpuBuffer results = zeros(2);
  const Program idle = program("layout(local_size_x = 3, local_size_y = 5) in; void main() {}", {results.whole()});
  VkQueryPool pool = make(vkCreateQueryPool, vkDestroyQueryPool,
                          {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                           VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT});
  run([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool, 0, 1);
    idle.dispatch(commands, 100);
    vkCmdBeginQuery(commands, pool, 0, 0);
    idle.dispatch(commands, 4);
    idle.dispatch(commands, 2);
    vkCmdEndQuery(commands, pool, 0);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, results.handle, 0, 8,
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  });
  EXPECT_EQ(results.read(), (std::vector<u32>{90, 1}));
}

}  // namespace
}  // namespace weft::test
