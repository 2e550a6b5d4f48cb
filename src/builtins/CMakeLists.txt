weft_layer(builtins USES lang)
