#include "vulkan/failure.h"

#include "vulkan/log.h"

namespace weft::vulkan {

VkResult report_failure(std::string_view call) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    log(LogLevel::Failures, "{}: {}", call, failure.what());
    return failure.result;
  } catch (const std::bad_alloc&) {
    log(LogLevel::Failures, "{}: out of host memory", call);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    log(LogLevel::Faults, "{}: {}", call, error.what());
  } catch (...) {
    log(LogLevel::Faults, "{}: a callback threw an exception", call);
  }
  return call == "vkCreateInstance" || call == "vkCreateDevice" ? VK_ERROR_INITIALIZATION_FAILED : VK_ERROR_UNKNOWN;
}

}  // namespace weft::vulkan
