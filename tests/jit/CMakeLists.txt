weft_tests(jit test_support weft_check)
