weft_layer(opt USES base ir rules)
