// The loader's interface, and what the device says of itself.
#include <dlfcn.h>
#include <vulkan/vk_icd.h>

#include <set>

#include "gpu.h"
#include "support/environment.h"

namespace weft::test {
namespace {

TEST_F(Driver, IsACpuWhoseQueuesDoEverything) {
  VkPhysicalDeviceDriverProperties driver{STYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
  driver.conformanceVersion.major = 9;
  VkPhysicalDeviceProperties2 all{STYPE(PHYSICAL_DEVICE_PROPERTIES_2), &driver};
  vkGetPhysicalDeviceProperties2(physical, &all);
  EXPECT_TRUE(std::string_view(all.properties.deviceName).starts_with("Weft"));
  EXPECT_EQ(all.properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_CPU);
  EXPECT_EQ(VK_API_VERSION_MINOR(all.properties.apiVersion), 3U);
  EXPECT_EQ(driver.conformanceVersion.major, 0);
  EXPECT_STREQ(driver.driverName, "Weft");

  VkQueueFamilyProperties families[2];
  u32 count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  ASSERT_EQ(count, 1U);
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  EXPECT_EQ(families[0].queueFlags, VkFlags{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT});
}

TEST_F(Driver, PromotedStructuresAgreeWithTheCoreOnes) {
  VkPhysicalDeviceMaintenance3Properties old{STYPE(PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)};
  VkPhysicalDeviceSubgroupProperties subgroup{STYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES), &old};
  VkPhysicalDeviceVulkan11Properties v11{STYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES), &subgroup};
  VkPhysicalDeviceProperties2 properties{STYPE(PHYSICAL_DEVICE_PROPERTIES_2), &v11};
  vkGetPhysicalDeviceProperties2(physical, &properties);
  EXPECT_EQ(old.maxMemoryAllocationSize, u64{1} << 31);
  EXPECT_EQ(old.maxPerSetDescriptors, v11.maxPerSetDescriptors);
  EXPECT_EQ(subgroup.supportedOperations, v11.subgroupSupportedOperations);

  VkPhysicalDevice16BitStorageFeatures storage{STYPE(PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)};
  VkPhysicalDeviceFeatures2 features{STYPE(PHYSICAL_DEVICE_FEATURES_2), &storage};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  EXPECT_TRUE(storage.storageBuffer16BitAccess && storage.storagePushConstant16);
  EXPECT_TRUE(storage.storageInputOutput16);
}

VkResult try_device(VkPhysicalDevice physical, const void* chain, const VkAllocationCallbacks* callbacks,
                    const std::function<void(VkDevice)>& use) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{STYPE(DEVICE_QUEUE_CREATE_INFO), nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{STYPE(DEVICE_CREATE_INFO), chain, 0, 1, &queue};
  VkDevice device{};
  const VkResult result = vkCreateDevice(physical, &info, callbacks, &device);
  if (result != VK_SUCCESS) return result;
  use(device);
  vkDestroyDevice(device, callbacks);
  return result;
}

TEST(Loader, AMissingFeatureIsRefusedAndLogged) {
  const ScopedSetting log("WEFT_LOG", "1");
  const Gpu gpu({.validates = false});
  const VkPhysicalDeviceProtectedMemoryFeatures asked{STYPE(PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES), nullptr,
                                                      VK_TRUE};
  testing::internal::CaptureStderr();
  EXPECT_EQ(try_device(gpu.physical, &asked, nullptr, [](VkDevice) {}), VK_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "weft: vkCreateDevice: Weft lacks feature 1 of VkPhysicalDeviceProtectedMemoryFeatures, counting from 1\n");
}

TEST(Loader, TheUserMayStateAConformanceVersion) {
  const ScopedSetting stated("WEFT_CONFORMANCE_VERSION", "1.3.8.2");
  const Gpu gpu({.validates = false});
  VkPhysicalDeviceDriverProperties driver{STYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
  VkPhysicalDeviceProperties2 all{STYPE(PHYSICAL_DEVICE_PROPERTIES_2), &driver};
  vkGetPhysicalDeviceProperties2(gpu.physical, &all);
  const auto [major, minor, subminor, patch] = driver.conformanceVersion;
  EXPECT_EQ((std::vector<u32>{major, minor, subminor, patch}), (std::vector<u32>{1, 3, 8, 2}));

  for (const char* bad : {"1.3.0.0.0", "1,3", "1.256", "1."}) {
    const ScopedSetting other("WEFT_CONFORMANCE_VERSION", bad);
    testing::internal::CaptureStderr();
    EXPECT_THROW(Gpu({.validates = false}), std::runtime_error);
    EXPECT_NE(testing::internal::GetCapturedStderr().find("WEFT_CONFORMANCE_VERSION is"), std::string::npos);
  }
}

TEST(Loader, ABadSettingIsNamed) {
  const ScopedSetting threads("WEFT_THREADS", "many");
  testing::internal::CaptureStderr();
  EXPECT_THROW(Gpu({.validates = false}), std::runtime_error);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("WEFT_THREADS is 'many'"), std::string::npos);
}

TEST_F(Driver, GivesAnExtensionsFunctionsOnlyWhereItIsEnabled) {
  EXPECT_TRUE(vkGetDeviceProcAddr(device, "vkQueueSubmit2KHR"));
  EXPECT_VK(try_device(physical, nullptr, nullptr, [](VkDevice plain) {
    EXPECT_TRUE(vkGetDeviceProcAddr(plain, "vkQueueSubmit2"));
    EXPECT_TRUE(vkGetDeviceProcAddr(plain, "vkCmdDraw"));
    EXPECT_FALSE(vkGetDeviceProcAddr(plain, "vkQueueSubmit2KHR"));
    EXPECT_FALSE(vkGetDeviceProcAddr(plain, "vkCmdPushDescriptorSetKHR"));
  }));
}

TEST_F(Driver, CalibratesTimestampsUnderBothNames) {
  for (const std::string suffix : {"EXT", "KHR"}) {
    const auto list_domains = reinterpret_cast<PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT>(
        vkGetInstanceProcAddr(gpu().instance, ("vkGetPhysicalDeviceCalibrateableTimeDomains" + suffix).c_str()));
    ASSERT_TRUE(list_domains && vkGetDeviceProcAddr(device, ("vkGetCalibratedTimestamps" + suffix).c_str())) << suffix;
    u32 count = 0;
    EXPECT_VK(list_domains(physical, &count, nullptr));
    EXPECT_GT(count, 1U);
  }
}

TEST(Loader, TheDriverExportsOnlyTheLoadersInterface) {
  void* library = dlopen(WEFT_DRIVER, RTLD_NOW | RTLD_LOCAL);
  ASSERT_TRUE(library) << dlerror();
  EXPECT_FALSE(dlsym(library, "vkCreateInstance"));
  const auto negotiate = reinterpret_cast<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(
      dlsym(library, "vk_icdNegotiateLoaderICDInterfaceVersion"));
  u32 version = 99;
  EXPECT_VK(negotiate(&version));
  EXPECT_EQ(version, 7U);
  version = 1;
  EXPECT_EQ(negotiate(&version), VK_ERROR_INCOMPATIBLE_DRIVER);
  dlclose(library);
  EXPECT_TRUE(dlopen(WEFT_DRIVER, RTLD_NOW | RTLD_NOLOAD)) << "it must stay loaded, since its threads may live on";
}

TEST(Loader, OneInstanceMayFollowAnother) {
  for (u32 round = 1; round <= 3; ++round) {
    const Gpu gpu({.validates = false});
    Client client(gpu);
    const GpuBuffer buffer = client.zeros(1 << 20);
    client.run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, buffer.handle, 0, VK_WHOLE_SIZE, round); });
    EXPECT_EQ(buffer.words.back(), round);
  }
}

/// Allocation callbacks that refuse once `allowed` runs out.
struct Ledger {
  static void* allocate(void* self, size_t size, size_t alignment, VkSystemAllocationScope) {
    Ledger& ledger = *static_cast<Ledger*>(self);
    if (ledger.allowed == 0) return nullptr;
    --ledger.allowed;
    return *ledger.live.insert(std::aligned_alloc(alignment, size + -size % alignment)).first;
  }
  static void* reallocate(void*, void*, size_t, size_t, VkSystemAllocationScope) { return nullptr; }
  static void release(void* self, void* block) {
    EXPECT_EQ(static_cast<Ledger*>(self)->live.erase(block), block ? 1U : 0U);
    std::free(block);
  }

  u32 allowed = ~0U;
  std::set<void*> live;
  VkAllocationCallbacks callbacks{this, allocate, reallocate, release};
};

TEST_F(Driver, ObjectsComeFromTheProgramsAllocator) {
  Ledger ledger;
  EXPECT_VK(try_device(physical, nullptr, &ledger.callbacks, [&](VkDevice own) {
    const size_t before = ledger.live.size();
    const VkFenceCreateInfo info{STYPE(FENCE_CREATE_INFO)};
    VkFence fence{};
    EXPECT_VK(vkCreateFence(own, &info, nullptr, &fence));
    EXPECT_EQ(ledger.live.size(), before + 1);
    vkDestroyFence(own, fence, nullptr);
    ledger.allowed = 0;
    EXPECT_EQ(vkCreateFence(own, &info, nullptr, &fence), VK_ERROR_OUT_OF_HOST_MEMORY);
  }));
  EXPECT_TRUE(ledger.live.empty());
}

TEST_F(Driver, CommandBuffersAreAllocatedAllOrNone) {
  Ledger ledger;
  const VkCommandPoolCreateInfo pool_info{STYPE(COMMAND_POOL_CREATE_INFO)};
  VkCommandPool pool{};
  EXPECT_VK(vkCreateCommandPool(device, &pool_info, &ledger.callbacks, &pool));
  ledger.allowed = 2;
  const VkCommandBufferAllocateInfo info{STYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr, pool, {}, 3};
  std::vector<VkCommandBuffer> buffers(3);
  EXPECT_EQ(vkAllocateCommandBuffers(device, &info, buffers.data()), VK_ERROR_OUT_OF_HOST_MEMORY);
  EXPECT_EQ(buffers, std::vector<VkCommandBuffer>(3));
  EXPECT_EQ(ledger.live.size(), 1U);
  vkDestroyCommandPool(device, pool, &ledger.callbacks);
}

TEST_F(Driver, PrivateDataEndsWithItsObject) {
  VkPrivateDataSlot slot =
      make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, {STYPE(PRIVATE_DATA_SLOT_CREATE_INFO)});
  const VkFenceCreateInfo info{STYPE(FENCE_CREATE_INFO)};
  for (u64 round = 1; round <= 4; ++round) {
    VkFence fence{};
    EXPECT_VK(vkCreateFence(device, &info, nullptr, &fence));
    u64 data = 99;
    vkGetPrivateData(device, VK_OBJECT_TYPE_FENCE, reinterpret_cast<u64>(fence), slot, &data);
    EXPECT_EQ(data, 0U);
    EXPECT_VK(vkSetPrivateData(device, VK_OBJECT_TYPE_FENCE, reinterpret_cast<u64>(fence), slot, round));
    vkGetPrivateData(device, VK_OBJECT_TYPE_FENCE, reinterpret_cast<u64>(fence), slot, &data);
    EXPECT_EQ(data, round);
    vkDestroyFence(device, fence, nullptr);
  }
}

}  // namespace
}  // namespace weft::test
