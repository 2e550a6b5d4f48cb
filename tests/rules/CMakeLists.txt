weft_tests(rules weft_rule_checks)

# Their time goes inside Z3, where a sanitizer sees nothing.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_test(NAME rules.prove COMMAND weft rules prove)
  add_test(NAME rules.redundant COMMAND weft rules redundant)
  set_tests_properties(rules.prove PROPERTIES COST 1000 TIMEOUT 900)
endif()
