find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time inside the product, so optimising them would only slow the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Under a sanitizer or an emulator, starting a process and glslang in it takes longer than most tests. So these folders'
# tests, which leave nothing behind in their process, share a few.
set(folders_with_no_state builtins check codegen compiler glsl images interp ir jit lang opt rules simd spirv stages targets)
# Besides the suites that say so: arithmetic on one thread, and time inside Z3, in which a sanitizer finds nothing.
set(not_sanitized "*Unsanitized.*:*Accuracy.*:*Soft.*:Prove.*:Redundant.*:*SolverMeaning.*")

# weft_tests(NAME LIBRARY...) builds this folder's *.cpp as test_NAME. TEST_DIR is this folder.
function(weft_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gtest_main GTest::gmock)
  target_compile_definitions(test_${name} PRIVATE TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT (CMAKE_CXX_FLAGS MATCHES -fsanitize OR CMAKE_CROSSCOMPILING) OR NOT name IN_LIST folders_with_no_state)
    gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
    return()
  endif()
  foreach(shard 0 1 2)
    add_test(NAME ${name}.shard${shard} COMMAND test_${name} --gtest_brief=1 --gtest_filter=-${not_sanitized})
    set_tests_properties(${name}.shard${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=3;GTEST_SHARD_INDEX=${shard}")
    if(CMAKE_CROSSCOMPILING)
      set_property(TEST ${name}.shard${shard} APPEND PROPERTY ENVIRONMENT ${emulated_machine_${shard}})
    endif()
  endforeach()
endfunction()

add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM suites support/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
