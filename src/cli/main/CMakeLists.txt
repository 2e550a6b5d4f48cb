# Nothing refers to a subcommand's file, so the linker must be told to keep it.
add_executable(weft main.cpp fmt.cpp)
target_link_libraries(weft PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,weft_cli> CLI11::CLI11)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 fully takes most of a minute.
target_compile_options(weft PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
set_target_properties(weft PROPERTIES UNITY_BUILD OFF)
# Loading the shared C++ library and relocating glslang's tables would take longer than compiling a shader.
target_link_options(weft PRIVATE "$<$<CONFIG:Release>:-static-libstdc++;-static-libgcc;-no-pie;LINKER:--as-needed>")
