// Lets a table name a plain function of the typed language as what computes an op.
#pragma once

#include <utility>

#include "builtins/soft/words.h"

namespace weft::builtins {

/// Computes `inst` in the current lang::Scope.
using Formula = ir::Value (*)(const ir::Inst& inst);

template <class T>
T operand_as(ir::Value value) {
  if constexpr (std::is_same_v<T, Wide>) {
    return split(value);
  } else {
    return lang::wrap<T>(value);
  }
}

template <class Result, class... Params, size_t... kIndex>
ir::Value apply_to_operands(Result (*function)(const Params&...), const ir::Inst& inst,
                            std::index_sequence<kIndex...>) {
  const Result result = function(operand_as<Params>(inst.args[kIndex])...);
  if constexpr (std::is_same_v<Result, Wide>) {
    return join(result, inst.type);
  } else {
    return lang::unwrap(result);
  }
}

template <class Result, class... Params>
std::index_sequence_for<Params...> operand_indices(Result (*)(const Params&...));

template <auto kFunction>
ir::Value formula(const ir::Inst& inst) {
  return apply_to_operands(kFunction, inst, decltype(operand_indices(kFunction))());
}

/// A row of a table of lowerings. Void stands for any type.
struct Lowering {
  ir::Op op;
  Formula compute;
  ir::Type source = ir::Type::Void;
  ir::Type result = ir::Type::Void;

  constexpr bool covers(ir::Op wanted, ir::Type from, ir::Type to) const {
    return op == wanted && (source == ir::Type::Void || source == from) && (result == ir::Type::Void || result == to);
  }
};

}  // namespace weft::builtins
