weft_tests(stages test_support weft_graphics weft_spirv)
