weft_layer(lang USES ir)
