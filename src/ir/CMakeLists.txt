weft_layer(ir USES base)
