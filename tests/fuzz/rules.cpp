// What parses must compile into a matcher's tables, or be refused.
#include "rules/language/compiled_rules.h"
#include "target.h"

void weft::take(std::string_view input) {
  const rules::Source source{"input", std::string(input)};
  const rules::CompiledRules compiled(rules::read_rules({&source, 1}));
}
