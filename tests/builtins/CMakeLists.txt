weft_tests(builtins test_support weft_measure)
