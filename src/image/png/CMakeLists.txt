# Apart from its layer, so that only what reads or writes PNG files links libspng.
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
add_library(weft_png STATIC png.cpp)
target_link_libraries(weft_png PUBLIC weft_image PRIVATE PkgConfig::spng)
