// Checking, printing and time limits, as the environment turns them on.
#include "gpu.h"
#include "support/environment.h"

namespace weft::test {
namespace {

/// Runs one workgroup, and gives the result of waiting for it.
VkResult run_once(Client& client, std::string_view glsl, const GpuBuffer& buffer) {
  const Client::Program program = client.program(glsl, {buffer.whole()});
  client.submit(client.record([&](VkCommandBuffer commands) { program.dispatch(commands); }));
  return vkQueueWaitIdle(client.queue);
}

TEST(Debugging, AShaderThatNeverEndsLosesTheDevice) {
  const ScopedSetting timeout("WEFT_TIMEOUT", "0.02");
  const Gpu gpu({.validates = false});
  Client client(gpu);
  testing::internal::CaptureStderr();
  EXPECT_EQ(run_once(client, R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { uint even; };
    void main() { while (even != 1) even += 2; })",
                     client.zeros(1)),
            VK_ERROR_DEVICE_LOST);
  EXPECT_TRUE(testing::internal::GetCapturedStderr().starts_with("weft: the device is lost: "));
  EXPECT_EQ(vkQueueSubmit(client.queue, 0, nullptr, VK_NULL_HANDLE), VK_ERROR_DEVICE_LOST);
  EXPECT_EQ(vkGetFenceStatus(gpu.device, client.fence()), VK_ERROR_DEVICE_LOST);
}

TEST(Debugging, OneInvocationPrints) {
  const ScopedSetting only("WEFT_PRINT_ONLY", "2");
  const Gpu gpu;
  Client client(gpu);
  testing::internal::CaptureStdout();
  EXPECT_VK(run_once(client, R"(#version 460
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { uint words[]; };
    void main() { debugPrintfEXT("got %u", words[gl_LocalInvocationIndex]); })",
                     client.buffer({5, 6, 7, 8})));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "got 7\n");
}

TEST(Debugging, TheCheckerReportsAnAddressPastItsBuffer) {
  const ScopedSetting check("WEFT_CHECK", "1");
  const Gpu gpu({.validates = false});
  Client client(gpu);
  const GpuBuffer target = client.zeros(3);
  const VkBufferDeviceAddressInfo info{STYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, target.handle};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(gpu.device, &info);
  testing::internal::CaptureStderr();
  EXPECT_VK(run_once(client, R"(#version 460
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 4) in;
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(binding = 0) buffer B { Words words; };
    void main() { words.at[gl_LocalInvocationIndex] = 1; })",
                     client.buffer({static_cast<u32>(address), static_cast<u32>(address >> 32)})));
  EXPECT_TRUE(testing::internal::GetCapturedStderr().starts_with("weft: out-of-bounds"));
  EXPECT_EQ(target.read(), (std::vector<u32>{1, 1, 1}));
}

}  // namespace
}  // namespace weft::test
