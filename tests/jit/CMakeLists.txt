weft_tests(jit test_support)
