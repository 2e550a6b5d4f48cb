weft_layer(spirv_writer USES ir opt lower compiler spirv)
target_link_libraries(weft_spirv_writer PRIVATE SPIRV-Headers::SPIRV-Headers)
