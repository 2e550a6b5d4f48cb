weft_layer(x86 USES ir opt simd)
