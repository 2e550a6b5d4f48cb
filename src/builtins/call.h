// What the functions of library.h have in common.
#pragma once

#include <algorithm>

#include "builtins/library.h"
#include "lang/lang.h"

namespace weft::builtins {

using lang::Real;
using Reals = std::vector<Real>;

/// Opens the typed language on a call, with Real and Bits as wide as its first operand.
class Operands {
 public:
  explicit Operands(const Call& call)
      : call_(call), scope_(call.builder, ir::bit_width(call.builder.type(call.args[0][0]))) {}

  template <class V = Real>
  V scalar(size_t operand, size_t component = 0) const {
    const Scalars& scalars = call_.args[operand];
    return lang::wrap<V>(scalars[scalars.size() == 1 ? 0 : component]);
  }

  Reals operator[](size_t operand) const {
    Reals reals;
    for (const ir::Value value : call_.args[operand]) reals.push_back(lang::wrap<Real>(value));
    return reals;
  }

  /// `component(i)` for each component of the longest operand.
  template <class Component>
  Scalars each(Component component) const {
    size_t count = 0;
    for (const Scalars& operand : call_.args) count = std::max(count, operand.size());
    Scalars results(count);
    for (size_t i = 0; i < count; ++i) results[i] = lang::unwrap(component(i));
    return results;
  }

  bool fuses() const { return call_.fuses && (call_.builder.float_flags & ir::kPrecise) == 0; }
  Real multiply_add(const Real& a, const Real& b, const Real& c) const { return fuses() ? fma(a, b, c) : a * b + c; }

  /// Sums from the first component to the last.
  Real dot(std::span<const Real> a, std::span<const Real> b) const {
    Real sum = a[0] * b[0];
    for (size_t i = 1; i < a.size(); ++i) sum = multiply_add(a[i], b[i], sum);
    return sum;
  }

 private:
  const Call& call_;
  lang::Scope scope_;
};

}  // namespace weft::builtins
