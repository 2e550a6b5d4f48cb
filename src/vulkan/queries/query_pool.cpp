#include "vulkan/queries/query_pool.h"

#include <bit>
#include <ctime>

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

/// In the order of VkQueryPipelineStatisticFlagBits.
constexpr u64 Counts::*kStatistics[] = {
    &Counts::input_vertices,         &Counts::input_primitives,     &Counts::vertex_invocations,
    &Counts::geometry_invocations,   &Counts::geometry_primitives,  &Counts::clipper_inputs,
    &Counts::clipper_outputs,        &Counts::fragment_invocations, &Counts::control_patches,
    &Counts::evaluation_invocations, &Counts::compute_invocations,
};

u32 values_in_a_query(const VkQueryPoolCreateInfo& info) {
  switch (info.queryType) {
    case VK_QUERY_TYPE_OCCLUSION:
    case VK_QUERY_TYPE_TIMESTAMP:
    case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT: return 1;
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: return 2;
    case VK_QUERY_TYPE_PIPELINE_STATISTICS: return std::popcount(info.pipelineStatistics);
    default: fail_unsupported("Weft has no queries of type {}", static_cast<int>(info.queryType));
  }
}

}  // namespace

u64 timestamp() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<u64>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// The extra value gives a query of no statistics an address.
QueryPool::QueryPool(const VkQueryPoolCreateInfo& info)
    : type_(info.queryType),
      statistics_(info.pipelineStatistics),
      width_(values_in_a_query(info)),
      values_(size_t{info.queryCount} * width_ + 1),
      are_available_(info.queryCount) {}

void QueryPool::check_range(u32 first, u32 count) const {
  if (u64{first} + count > are_available_.size())
    fail_invalid("query {} is past the end of a pool of {}", u64{first} + count - 1, are_available_.size());
}

void QueryPool::fill(u32 query, u64 value) {
  for (u32 i = 0; i < width_; ++i) values_[size_t{query} * width_ + i] = value;
}

void QueryPool::add(u32 query, u32 stream, const Counts& counts) {
  std::atomic<u64>* value = &values_[size_t{query} * width_];
  switch (type_) {
    case VK_QUERY_TYPE_OCCLUSION: *value += counts.samples_passed; break;
    case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT: *value += counts.primitives_generated.at(stream); break;
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT:
      value[0] += counts.primitives_captured.at(stream);
      value[1] += counts.primitives_needing_capture.at(stream);
      break;
    case VK_QUERY_TYPE_PIPELINE_STATISTICS:
      for (u32 bit = 0; bit < std::size(kStatistics); ++bit)
        if (statistics_ >> bit & 1) *value++ += counts.*kStatistics[bit];
      break;
    default: break;
  }
}

VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkQueryPool* out) {
  return create<QueryPool>(device, callbacks, out, *info);
}

void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* callbacks) {
  destroy(device, pool, callbacks);
}

VkResult GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice, u32* count, VkTimeDomainEXT* domains) {
  static constexpr VkTimeDomainEXT kDomains[] = {VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
  return list(std::size(kDomains), count, domains, [](VkTimeDomainEXT& out, u32 i) { out = kDomains[i]; });
}

// Both domains are one clock.
VkResult GetCalibratedTimestampsEXT(VkDevice, u32 count, const VkCalibratedTimestampInfoEXT*, u64* timestamps,
                                    u64* deviation) {
  std::fill_n(timestamps, count, timestamp());
  *deviation = 1;
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceCalibrateableTimeDomainsKHR(VkPhysicalDevice physical, u32* count, VkTimeDomainEXT* domains) {
  return GetPhysicalDeviceCalibrateableTimeDomainsEXT(physical, count, domains);
}

VkResult GetCalibratedTimestampsKHR(VkDevice device, u32 count, const VkCalibratedTimestampInfoEXT* infos,
                                    u64* timestamps, u64* deviation) {
  return GetCalibratedTimestampsEXT(device, count, infos, timestamps, deviation);
}

}  // namespace weft::vulkan
