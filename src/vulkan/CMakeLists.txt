find_package(Vulkan 1.3 REQUIRED)
find_package(nlohmann_json REQUIRED)
# Only their headers: the driver loads these libraries at run time, where the machine has them.
pkg_check_modules(window_systems REQUIRED xcb xcb-shm wayland-client)
weft_layer(vulkan USES base ir image opt compiler check spirv stages runtime graphics LINKS Vulkan::Headers)
target_link_libraries(weft_vulkan PRIVATE weft_png nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(weft_vulkan SYSTEM PRIVATE ${window_systems_INCLUDE_DIRS})
target_compile_definitions(weft_vulkan PUBLIC VK_NO_PROTOTYPES PRIVATE WEFT_VERSION="${PROJECT_VERSION}"
  WEFT_VERSION_NUMBERS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

add_subdirectory(icd)
