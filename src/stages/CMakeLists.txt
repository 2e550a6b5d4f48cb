weft_layer(stages USES base ir image lang builtins opt)
