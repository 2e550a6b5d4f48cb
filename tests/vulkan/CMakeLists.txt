find_package(Vulkan 1.3 REQUIRED)
weft_tests(vulkan test_support weft_check Vulkan::Vulkan ${CMAKE_DL_LIBS})
add_dependencies(test_vulkan weft_icd)
target_compile_definitions(test_vulkan PRIVATE
  WEFT_MANIFEST="${PROJECT_BINARY_DIR}/weft_icd.json" WEFT_DRIVER="$<TARGET_FILE:weft_icd>")
# For newer_names.h alone.
target_include_directories(test_vulkan PRIVATE ${PROJECT_BINARY_DIR}/layers/vulkan)
