weft_layer(measure USES ir builtins opt lower compiler runtime)
