weft_tests(targets test_support weft_targets weft_lower)
