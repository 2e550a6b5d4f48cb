// Lets a table name a plain function of the typed language as what computes an op.
#pragma once

#include <utility>

#include "lang/lang.h"

namespace weft::builtins {

/// Computes `inst` in the current lang::Scope.
using Formula = ir::Value (*)(const ir::Inst& inst);

template <class Result, class... Params>
ir::Value apply_to_operands(Result (*function)(const Params&...), const ir::Inst& inst) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return lang::unwrap(function(lang::wrap<Params>(inst.args[kIndex])...));
  }
  (std::index_sequence_for<Params...>());
}

template <auto kFunction>
ir::Value formula(const ir::Inst& inst) {
  return apply_to_operands(kFunction, inst);
}

}  // namespace weft::builtins
