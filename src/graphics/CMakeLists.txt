weft_layer(graphics USES base ir image lang builtins opt stages check runtime)
