weft_tests(x86 test_support)
