weft_layer(api USES base image lang opt check spirv spirv_writer glsl runtime binding)

# libweft.so holds the whole compiler, so that its users need no other package to build.
add_library(weft_library SHARED $<TARGET_OBJECTS:weft_api>)
add_library(weft::weft ALIAS weft_library)
set_target_properties(weft_library PROPERTIES
  OUTPUT_NAME weft
  EXPORT_NAME weft
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(weft_library PUBLIC cxx_std_20)
target_include_directories(weft_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# Only users' code refers to much of the typed language, so the linker must be told to keep it.
target_sources(weft_library PRIVATE $<TARGET_OBJECTS:weft_lang>)
target_link_libraries(weft_library PRIVATE weft_api)

# The pool's threads outlive every kernel, so the library must not be unloaded beneath them.
target_link_options(weft_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
