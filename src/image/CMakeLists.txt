weft_layer(image USES base ir)
add_subdirectory(png)
