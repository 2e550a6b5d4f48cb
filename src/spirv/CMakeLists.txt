find_package(SPIRV-Headers REQUIRED)
weft_layer(spirv USES base ir builtins)
target_link_libraries(weft_spirv PRIVATE SPIRV-Headers::SPIRV-Headers)
add_subdirectory(writer)
