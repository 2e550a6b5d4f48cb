// Checking, printing, logs, dumps and time limits, as the environment turns them on.
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "canvas.h"
#include "support/environment.h"
#include "support/temporary_folder.h"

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

TEST(Debugging, ADrawThatNeverEndsLosesTheDevice) {
  const ScopedSetting timeout("WEFT_TIMEOUT", "0.05");
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  const Rendering rendering({painter.image()});
  VkPipeline endless = painter.pipeline({.fragment = R"(
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { uint even = uint(digit); while (even != 1) even += 2; color = ink(even); })"});
  testing::internal::CaptureStderr();
  painter.submit(painter.record([&](VkCommandBuffer commands) {
    rendering.begin(commands);
    vkCmdBindPipeline(commands, kDraws, endless);
    painter.draw(commands, rect(0, 0, 4, 4, 2));
    vkCmdEndRendering(commands);
  }));
  EXPECT_EQ(vkQueueWaitIdle(painter.queue), VK_ERROR_DEVICE_LOST);
  EXPECT_TRUE(testing::internal::GetCapturedStderr().starts_with("weft: the device is lost: timeout"));
}

TEST(Debugging, TheInterpreterAndTheCheckerDraw) {
  for (const auto& [name, value] : {std::pair("WEFT_ENGINE", "interpreter"), {"WEFT_CHECK", "1"}}) {
    const ScopedSetting setting(name, value);
    const Gpu gpu({.validates = false});
    EXPECT_EQ(Painter(gpu).drawn({}, rect(0, 0, 2, 3, 7)), "7700 7700 7700 0000");
  }
}

TEST(Debugging, EachStageIsDumpedAndLoggedUnderOneName) {
  const TemporaryFolder folder;
  const ScopedSetting dump("WEFT_DUMP", folder.path()), log("WEFT_LOG", "pipelines");
  const Gpu gpu({.validates = false});
  testing::internal::CaptureStderr();
  Painter(gpu).pipeline(Pen());
  const std::string logged = testing::internal::GetCapturedStderr();
  std::set<std::string> starts;
  for (std::filesystem::path path : std::filesystem::directory_iterator(folder.path())) {
    EXPECT_NE(logged.find(path.stem()), std::string::npos);
    std::ifstream json(path.replace_extension(".json"));
    const std::string text(std::istream_iterator<char>(json), {});
    starts.insert(text.substr(0, text.find(',')));
    EXPECT_GT(file_size(path.replace_extension(".spv")), 0U);
  }
  EXPECT_EQ(starts, (std::set<std::string>{R"({"stage":"fragment")", R"({"stage":"vertex")"}));
}

void draw_a_named_pass_twice() {
  const ScopedSetting log("WEFT_LOG", "times");
  const Gpu gpu({.validates = false});
  Painter painter(gpu);
  const GpuImage target = painter.image();
  const VkDebugUtilsObjectNameInfoEXT name{STYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), nullptr, VK_OBJECT_TYPE_IMAGE,
                                           reinterpret_cast<u64>(target.handle), "albedo"};
  EXPECT_VK(DEVICE_FUNCTION(gpu.device, vkSetDebugUtilsObjectNameEXT)(gpu.device, &name));
  painter.run([&](VkCommandBuffer commands) {
    const VkDebugUtilsLabelEXT label{STYPE(DEBUG_UTILS_LABEL_EXT), nullptr, "opaque {}"};
    DEVICE_FUNCTION(gpu.device, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
    VkPipeline walls = painter.pipeline(Pen());
    painter.name(walls, "walls");
    vkCmdBindPipeline(commands, kDraws, walls);
    for (u32 pass = 0; pass < 2; ++pass) {
      Rendering({target}).begin(commands);
      for (u32 i = 0; i < 3; ++i) painter.draw(commands, rect(0, 0, 4, 4));
      vkCmdEndRendering(commands);
    }
    DEVICE_FUNCTION(gpu.device, vkCmdEndDebugUtilsLabelEXT)(commands);
  });
}

TEST(Debugging, TimesAreLoggedByPassUnderTheProgramsNames) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((draw_a_named_pass_twice(), std::exit(0)), testing::ExitedWithCode(0),
              "100.0 +2 +[0-9.]+ +3  opaque [{][}]: albedo, 4 x 4 r8g8b8a8_unorm\n"
              ".* 100.0 +[0-9.]+ +3 +\"walls\": geometry [0-9]+%, coverage [0-9]+%, shading [0-9]+%");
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
