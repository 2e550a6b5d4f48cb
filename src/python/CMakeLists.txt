# The package is put together in python/weft of the build folder, from where the tests import it and a wheel is made.
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python3_add_library(weft_python MODULE WITH_SOABI ${sources})
set(package ${PROJECT_BINARY_DIR}/python/weft)
set_target_properties(weft_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(weft_python PRIVATE pybind11::headers weft_api weft_binding weft_check weft_glsl weft_host weft_runtime)
target_compile_definitions(weft_python PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
# It is only glue, and optimising pybind11 fully would take most of a minute.
target_compile_options(weft_python PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
# Other modules may have their own glslang.
target_link_options(weft_python PRIVATE LINKER:--exclude-libs,ALL)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/weft weft/*.py weft/*.pyi weft/py.typed)
foreach(name IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/weft/${name} ${package}/${name} SYMBOLIC)
endforeach()
