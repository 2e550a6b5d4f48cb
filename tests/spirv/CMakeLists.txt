find_package(SPIRV-Tools-opt REQUIRED)
weft_tests(spirv test_support weft_graphics weft_spirv_writer SPIRV-Tools-opt)
