weft_layer(compiler USES base ir builtins opt lower simd codegen targets interp)
