weft_tests(ir weft_ir)
