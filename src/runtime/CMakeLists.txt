weft_layer(runtime USES base ir opt lower interp compiler check LINKS Threads::Threads)
add_subdirectory(binding)
