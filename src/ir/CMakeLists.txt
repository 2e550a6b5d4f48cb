weft_layer(ir LINKS fmt::fmt)
target_include_directories(weft_ir PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
