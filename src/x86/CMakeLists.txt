find_package(xbyak REQUIRED)
weft_layer(x86 USES ir rules opt simd)
target_link_libraries(weft_x86 PRIVATE xbyak::xbyak)
