weft_tests(random test_support weft_check)
