find_package(Vulkan REQUIRED)

add_executable(vkdraw vkdraw.cpp)
target_link_libraries(vkdraw PRIVATE Vulkan::Vulkan)
add_dependencies(vkdraw weft_icd)
