weft_tests(interp test_support)
