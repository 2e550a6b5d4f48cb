# A program of its own, since it replaces the allocator, as a sanitizer would too.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()
find_package(Vulkan 1.3 REQUIRED)
weft_tests(refusal test_support Vulkan::Vulkan)
target_sources(test_refusal PRIVATE ../vulkan/gpu.cpp ../vulkan/canvas.cpp)
add_dependencies(test_refusal weft_icd)
target_compile_definitions(test_refusal PRIVATE WEFT_MANIFEST="${PROJECT_BINARY_DIR}/weft_icd.json")
