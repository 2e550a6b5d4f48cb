weft_tests(check test_support weft_check)
