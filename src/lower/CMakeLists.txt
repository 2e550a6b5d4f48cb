weft_layer(lower USES base ir builtins opt)
