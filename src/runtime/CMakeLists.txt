weft_layer(runtime USES ir opt x86 interp check LINKS Threads::Threads)
add_subdirectory(binding)
