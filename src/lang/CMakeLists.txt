weft_layer(lang USES base ir)
