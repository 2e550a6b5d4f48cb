weft_layer(measure USES opt runtime)
