find_package(SPIRV-Headers REQUIRED)
weft_layer(spirv USES ir)
target_link_libraries(weft_spirv PRIVATE SPIRV-Headers::SPIRV-Headers)
