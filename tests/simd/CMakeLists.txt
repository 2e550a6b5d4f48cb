weft_tests(simd test_support)
