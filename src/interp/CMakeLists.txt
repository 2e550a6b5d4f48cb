weft_layer(interp USES base ir LINKS Threads::Threads)
