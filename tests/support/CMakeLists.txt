file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
weft_expose_headers(test_support support)
target_link_libraries(test_support PUBLIC weft_glsl weft_interp weft_opt weft_x86)
