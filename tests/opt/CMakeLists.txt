weft_tests(opt test_support)
