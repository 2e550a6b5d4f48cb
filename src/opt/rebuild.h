#pragma once

#include "ir/rewriter.h"
#include "opt/passes.h"

namespace weft::opt {

/// A builder for a new version of a function, which applies rules if it is given any.
class RuleBuilder : public ir::Builder {
 public:
  RuleBuilder(const ir::Function& source, const Rules& rules) : Builder(ir::Rewriter::builder_like(source)) {
    if (rules) peephole = &matcher.emplace(*rules);
  }
  RuleBuilder(const RuleBuilder&) = delete;
  RuleBuilder& operator=(const RuleBuilder&) = delete;

  std::optional<rules::Matcher> matcher;
};

/// Replaces `function` by what a Rewriter of type T makes of it.
template <class T, class... Extra>
void rebuild(ir::Function& function, const Rules& rules, Extra&&... extra) {
  RuleBuilder builder(function, rules);
  function = T(function, builder, std::forward<Extra>(extra)...).run();
}

}  // namespace weft::opt
