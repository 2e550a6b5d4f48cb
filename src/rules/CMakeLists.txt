# The matcher runs on any table. The rule compiler needs it too, so the built-in table is a library of its own.
file(GLOB matcher_sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_rule_matcher STATIC ${matcher_sources})
weft_expose_headers(weft_rule_matcher rules)
target_link_libraries(weft_rule_matcher PUBLIC weft_ir)

file(GLOB language_sources CONFIGURE_DEPENDS language/*.cpp)
add_library(weft_rule_language STATIC ${language_sources})
target_link_libraries(weft_rule_language PUBLIC weft_rule_matcher)

add_executable(weft_rule_compiler generator/main.cpp)
target_link_libraries(weft_rule_compiler PRIVATE weft_rule_language)

# The definitions come first, because the other files use them.
file(GLOB rule_files CONFIGURE_DEPENDS *.rules)
list(PREPEND rule_files ${CMAKE_CURRENT_SOURCE_DIR}/definitions.rules)
list(REMOVE_DUPLICATES rule_files)
add_custom_command(
  OUTPUT builtin_table.cpp builtin_sources.cpp
  COMMAND weft_rule_compiler builtin_table.cpp builtin_sources.cpp ${rule_files}
  DEPENDS weft_rule_compiler ${rule_files}
  COMMENT "Compiling the rules")

add_library(weft_rules STATIC ${CMAKE_CURRENT_BINARY_DIR}/builtin_table.cpp)
target_link_libraries(weft_rules PUBLIC weft_rule_matcher)

# Only the command and the tests link this, and with it Z3.
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET GLOBAL z3)
file(GLOB check_sources CONFIGURE_DEPENDS checks/*.cpp)
add_library(weft_rule_checks STATIC ${check_sources} ${CMAKE_CURRENT_BINARY_DIR}/builtin_sources.cpp)
target_link_libraries(weft_rule_checks PUBLIC weft_rules weft_rule_language PkgConfig::Z3 Threads::Threads)
