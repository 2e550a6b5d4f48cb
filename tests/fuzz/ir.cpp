// What parses must print as text that parses to the same.
#include "ir/text/text.h"
#include "target.h"

void weft::take(std::string_view input) {
  const std::string printed = ir::print(ir::parse(input));
  try {
    if (ir::print(ir::parse(printed)) != printed) fail_invalid("it prints differently");
  } catch (const Error& error) {
    fail_internal("this does not round-trip: {}\n{}", error.what(), printed);
  }
}
