weft_layer(simd USES ir rules opt)
