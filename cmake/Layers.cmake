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
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char -Wno-psabi)  # as on x86; and no notes on what GCC 9 did otherwise
endif()
add_link_options(LINKER:--gc-sections)

set(WEFT_UNOPTIMISED "" CACHE STRING "Layers in which tests spend less time than optimising them would take")

# Lets `target` and its users include this folder's headers as "NAME/header.h". No include path
# leads to src/ itself, so including a layer that is not linked fails to compile.
function(weft_expose_headers target name)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# weft_layer(NAME [USES layer...] [LINKS library...] [WITHOUT subfolder]) builds this folder's *.cpp as weft_NAME, with
# those of each subfolder that has no CMakeLists.txt of its own. Its files may include only the layers that it names.
function(weft_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "USES;LINKS")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  file(GLOB nested_lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(nested IN LISTS nested_lists)
    cmake_path(GET nested PARENT_PATH folder)
    file(GLOB_RECURSE nested_files ${folder}/*.cpp ${folder}/*.h)
    list(REMOVE_ITEM files ${nested_files})
  endforeach()
  if(arg_WITHOUT)
    file(GLOB_RECURSE left_out ${arg_WITHOUT}/*)
    list(REMOVE_ITEM files ${left_out})
  endif()
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")

  # A layer's headers include those of the layers that it uses, so the compiler would find undeclared ones too.
  string(JOIN "," allowed weft ${name} ${arg_USES})
  set(check ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DLAYER=${name} -DALLOWED=${allowed} -P ${check} -- ${files}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${check} ${files}
    COMMENT "Checking the includes of ${name}"
    VERBATIM)
  # As one of the library's sources, it would wait for the libraries below to be built, and so would the other sources.
  add_custom_target(weft_${name}_includes DEPENDS includes.checked)

  add_library(weft_${name} STATIC ${sources})
  add_dependencies(weft_${name} weft_${name}_includes)
  weft_expose_headers(weft_${name} ${name})
  if(name IN_LIST WEFT_UNOPTIMISED)
    target_compile_options(weft_${name} PRIVATE -O0)
  endif()
  foreach(layer IN LISTS arg_USES)
    if(NOT TARGET weft_${layer})
      message(FATAL_ERROR "${name} may not use ${layer}: it is not an earlier layer")
    endif()
    target_link_libraries(weft_${name} PUBLIC weft_${layer})
  endforeach()
  target_link_libraries(weft_${name} PUBLIC ${arg_LINKS})
endfunction()
