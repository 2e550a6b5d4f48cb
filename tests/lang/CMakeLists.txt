weft_tests(lang weft::weft)
