weft_layer(opt USES ir builtins rules)
