file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
weft_expose_headers(test_support support)
target_link_libraries(test_support PUBLIC weft_glsl weft_interp weft_opt weft_compiler GTest::gtest)
# Unlike the tests, this code loops over whole buffers.
target_compile_options(test_support PRIVATE -O1)
