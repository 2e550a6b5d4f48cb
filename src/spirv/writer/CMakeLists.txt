weft_layer(spirv_writer USES spirv opt)
target_link_libraries(weft_spirv_writer PRIVATE SPIRV-Headers::SPIRV-Headers)
