weft_tests(codegen test_support weft_codegen)
