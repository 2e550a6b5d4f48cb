weft_layer(base LINKS fmt::fmt)
target_include_directories(weft_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
