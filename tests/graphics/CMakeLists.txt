weft_tests(graphics test_support weft_graphics weft_spirv)
file(GLOB oracle CONFIGURE_DEPENDS oracle/*.cpp)
target_sources(test_graphics PRIVATE ${oracle})
# Unlike the other tests, this code loops over whole pictures.
target_compile_options(test_graphics PRIVATE -O1)
