weft_layer(runtime USES ir x86 LINKS Threads::Threads)
