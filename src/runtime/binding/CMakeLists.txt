weft_layer(binding USES base ir)
