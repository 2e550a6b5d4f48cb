weft_tests(runtime weft_runtime test_support)
