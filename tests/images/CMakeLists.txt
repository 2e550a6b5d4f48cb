weft_tests(images test_support weft_runtime)
