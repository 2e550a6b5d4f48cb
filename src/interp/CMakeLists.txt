weft_layer(interp USES ir LINKS Threads::Threads)
add_subdirectory(check)
