weft_layer(codegen USES base ir)
