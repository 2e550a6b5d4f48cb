weft_layer(simd USES base ir rules opt)
