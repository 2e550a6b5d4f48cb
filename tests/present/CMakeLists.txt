find_package(Vulkan 1.3 REQUIRED)
pkg_check_modules(present REQUIRED IMPORTED_TARGET xcb x11 wayland-client wayland-server)
weft_tests(present test_support weft_png Vulkan::Vulkan PkgConfig::present)
target_sources(test_present PRIVATE ../vulkan/gpu.cpp)
add_dependencies(test_present weft_icd mesh)
string(REGEX MATCH -fsanitize is_sanitized "${CMAKE_CXX_FLAGS}")
target_compile_definitions(test_present PRIVATE WEFT_MANIFEST="${PROJECT_BINARY_DIR}/weft_icd.json"
  MESH_EXAMPLE="$<TARGET_FILE:mesh>" WEFT_IS_SANITIZED=$<BOOL:${is_sanitized}>)
