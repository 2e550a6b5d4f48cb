weft_tests(glsl weft_glsl)
