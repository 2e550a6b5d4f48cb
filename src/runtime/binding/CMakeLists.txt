weft_layer(binding USES ir)
