// Memory, buffers and their transfers.
#include <numeric>

#include "gpu.h"

namespace weft::test {
namespace {

TEST_F(Driver, FillsUpdatesAndCopiesRunInOrder) {
  const GpuBuffer source = zeros(8), target = zeros(8);
  run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, source.handle, 4, VK_WHOLE_SIZE, 7);
    barrier(commands);
    std::vector<u32> update{1, 2};
    vkCmdUpdateBuffer(commands, source.handle, 8, 8, update.data());
    update[0] = 99;
    barrier(commands);
    const VkBufferCopy regions[] = {{0, 16, 16}, {28, 1, 1}};
    vkCmdCopyBuffer(commands, source.handle, target.handle, 2, regions);
  });
  EXPECT_EQ(target.read(), (std::vector<u32>{7 << 8, 0, 0, 0, 0, 7, 1, 2}));
}

TEST_F(Driver, LargeTransfersTouchExactlyTheirRanges) {
  constexpr u32 kWords = 1'000'003;
  std::vector<u32> expected(kWords);
  std::iota(expected.begin(), expected.end(), 1);
  const GpuBuffer source = buffer(expected), target = zeros(kWords);
  run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, source.handle, 40, 500'001 * 4, 0x01020304);
    barrier(commands);
    const VkBufferCopy2 region{STYPE(BUFFER_COPY_2), nullptr, 4, 4, (kWords - 2) * 4};
    const VkCopyBufferInfo2 info{STYPE(COPY_BUFFER_INFO_2), nullptr, source.handle, target.handle, 1, &region};
    vkCmdCopyBuffer2(commands, &info);
  });
  std::fill_n(&expected[10], 500'001, 0x01020304);
  expected.front() = expected.back() = 0;
  EXPECT_TRUE(target.read() == expected);
}

TEST_F(Driver, TheLastWordOfTheLargestBufferCanBeReached) {
  constexpr u64 kBytes = u64{1} << 31;
  VkBuffer handle = make(vkCreateBuffer, vkDestroyBuffer,
                         {STYPE(BUFFER_CREATE_INFO), nullptr, 0, kBytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
  VkDeviceMemory backing = memory(kBytes);
  EXPECT_VK(vkBindBufferMemory(device, handle, backing, 0));
  const Program last = program(R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { uint words[]; };
    void main() { words[words.length() - 1] = words.length(); })",
                               {{handle, 0, VK_WHOLE_SIZE}});
  run([&](VkCommandBuffer commands) { last.dispatch(commands); });
  void* mapped = nullptr;
  EXPECT_VK(vkMapMemory(device, backing, kBytes - 4, 4, 0, &mapped));
  EXPECT_EQ(*static_cast<u32*>(mapped), kBytes / 4);
}

TEST_F(UnvalidatedDriver, TooMuchMemoryIsVulkansError) {
  for (const u64 bytes : {(u64{1} << 31) + 1, ~u64{0}}) {
    const VkMemoryAllocateInfo info{STYPE(MEMORY_ALLOCATE_INFO), nullptr, bytes};
    VkDeviceMemory memory{};
    EXPECT_EQ(vkAllocateMemory(device, &info, nullptr, &memory), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
}

TEST_F(Driver, WritesIntoImportedHostMemory) {
  constexpr auto kKind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  constexpr size_t kLargestPage = 65536;
  alignas(kLargestPage) static u32 page[kLargestPage / sizeof(u32)];
  VkMemoryHostPointerPropertiesEXT properties{STYPE(MEMORY_HOST_POINTER_PROPERTIES_EXT)};
  EXPECT_VK(DEVICE_FUNCTION(device, vkGetMemoryHostPointerPropertiesEXT)(device, kKind, page, &properties));
  EXPECT_EQ(properties.memoryTypeBits, 1U);
  const VkImportMemoryHostPointerInfoEXT import{STYPE(IMPORT_MEMORY_HOST_POINTER_INFO_EXT), nullptr, kKind, page};
  const VkExternalMemoryBufferCreateInfo external{STYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), nullptr, kKind};
  const VkBindBufferMemoryInfo bind{
      STYPE(BIND_BUFFER_MEMORY_INFO), nullptr,
      make(vkCreateBuffer, vkDestroyBuffer,
           {STYPE(BUFFER_CREATE_INFO), &external, 0, 6, VK_BUFFER_USAGE_TRANSFER_DST_BIT}),
      make(vkAllocateMemory, vkFreeMemory, {STYPE(MEMORY_ALLOCATE_INFO), &import, sizeof page}), 64};
  EXPECT_VK(vkBindBufferMemory2(device, 1, &bind));
  run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, bind.buffer, 0, VK_WHOLE_SIZE, 5); });
  EXPECT_EQ(page[16], 5U);
  EXPECT_EQ(page[17], 0U) << "a whole fill stops at the last whole word";
}

TEST_F(Driver, TheBudgetCountsAllocations) {
  const auto used = [&] {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{STYPE(PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)};
    VkPhysicalDeviceMemoryProperties2 all{STYPE(PHYSICAL_DEVICE_MEMORY_PROPERTIES_2), &budget};
    vkGetPhysicalDeviceMemoryProperties2(physical, &all);
    EXPECT_GT(budget.heapBudget[0], budget.heapUsage[0]);
    EXPECT_LE(budget.heapBudget[0], all.memoryProperties.memoryHeaps[0].size);
    return budget.heapUsage[0];
  };
  const u64 before = used();
  memory(12345);
  EXPECT_EQ(used(), before + 12345);
}

TEST_F(Driver, ShadersFollowDeviceAddresses) {
  const GpuBuffer target = buffer({1, 2, 3, 4});
  const VkBufferDeviceAddressInfo info{STYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, target.handle};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(device, &info);
  const GpuBuffer pointer = buffer({static_cast<u32>(address), static_cast<u32>(address >> 32)});
  const Program triple = program(R"(#version 460
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 4) in;
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(binding = 0) buffer B { Words words; };
    void main() { words.at[gl_LocalInvocationIndex] *= 3; })",
                                 {pointer.whole()});
  run([&](VkCommandBuffer commands) { triple.dispatch(commands); });
  EXPECT_EQ(target.read(), (std::vector<u32>{3, 6, 9, 12}));
}

}  // namespace
}  // namespace weft::test
