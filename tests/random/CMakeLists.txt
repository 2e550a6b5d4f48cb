weft_tests(random test_support)
