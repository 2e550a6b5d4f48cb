weft_layer(compiler USES base ir image builtins opt lower simd codegen targets interp)
