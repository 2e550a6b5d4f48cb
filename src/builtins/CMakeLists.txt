weft_layer(builtins USES base ir image lang)
