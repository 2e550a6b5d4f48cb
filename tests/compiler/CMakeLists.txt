weft_tests(compiler test_support)
