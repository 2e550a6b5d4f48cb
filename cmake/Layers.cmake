set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The interpreter's arithmetic defines Weft's results, so the C++ compiler may not fuse it.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)  # a unity build makes every source a header
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${WEFT_WERROR}>:-Werror>)
add_link_options(LINKER:--gc-sections)

# Lets `target` and its users include this folder's headers as "NAME/header.h". No include path
# leads to src/ itself, so including a layer that is not linked fails to compile.
function(weft_expose_headers target name)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# weft_layer(NAME [USES layer...] [LINKS library...]) builds this folder's *.cpp as weft_NAME.
function(weft_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(weft_${name} STATIC ${sources})
  weft_expose_headers(weft_${name} ${name})
  foreach(layer IN LISTS arg_USES)
    if(NOT TARGET weft_${layer})
      message(FATAL_ERROR "${name} may not use ${layer}: it is not an earlier layer")
    endif()
    target_link_libraries(weft_${name} PUBLIC weft_${layer})
  endforeach()
  target_link_libraries(weft_${name} PUBLIC ${arg_LINKS})
endfunction()
