weft_tests(rules weft_rule_checks)

add_test(NAME rules.prove COMMAND weft rules prove)
add_test(NAME rules.redundant COMMAND weft rules redundant)
set_tests_properties(rules.prove PROPERTIES COST 1000)
