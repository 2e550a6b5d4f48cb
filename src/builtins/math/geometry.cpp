#include "builtins/call.h"

namespace weft::builtins {
namespace {

Real length_of(const Operands& in, const Reals& x) { return x.size() == 1 ? abs(x[0]) : sqrt(in.dot(x, x)); }

}  // namespace

Scalars dot(const Call& call) {
  const Operands in(call);
  return {lang::unwrap(in.dot(in[0], in[1]))};
}

Scalars length(const Call& call) {
  const Operands in(call);
  return {lang::unwrap(length_of(in, in[0]))};
}

Scalars distance(const Call& call) {
  const Operands in(call);
  Reals difference = in[0];
  for (size_t i = 0; i < difference.size(); ++i) difference[i] -= in.scalar(1, i);
  return {lang::unwrap(length_of(in, difference))};
}

// Never fused, so that cross(a, a) is zero and cross(a, b) is -cross(b, a).
Scalars cross(const Call& call) {
  const Operands in(call);
  const Reals a = in[0], b = in[1];
  return in.each([&](size_t i) {
    const Real forward = a[(i + 1) % 3] * b[(i + 2) % 3];
    return forward - a[(i + 2) % 3] * b[(i + 1) % 3];
  });
}

Scalars normalize(const Call& call) {
  const Operands in(call);
  const Reals x = in[0];
  if (x.size() == 1) return {lang::unwrap(x[0] / abs(x[0]))};
  const Real scale = inverse_sqrt(in.dot(x, x));
  return in.each([&](size_t i) { return x[i] * scale; });
}

Scalars face_forward(const Call& call) {
  const Operands in(call);
  const lang::Bool faces = in.dot(in[2], in[1]) < 0;
  return in.each([&](size_t i) { return select(faces, in.scalar(0, i), -in.scalar(0, i)); });
}

Scalars reflect(const Call& call) {
  const Operands in(call);
  const Reals incident = in[0], normal = in[1];
  const Real scale = in.dot(normal, incident) * -2;
  return in.each([&](size_t i) { return in.multiply_add(scale, normal[i], incident[i]); });
}

Scalars refract(const Call& call) {
  const Operands in(call);
  const Reals incident = in[0], normal = in[1];
  // SPIR-V lets the ratio be a float of another width.
  const ir::Value ratio = call.args[2][0];
  const ir::Type type = lang::type_of<Real>();
  const auto eta =
      lang::wrap<Real>(call.builder.type(ratio) == type ? ratio : call.builder.alu(ir::Op::F2f, type, {ratio}));
  const Real cosine = in.dot(normal, incident), sine_squared = in.multiply_add(-cosine, cosine, 1);
  const Real k = in.multiply_add(-(eta * eta), sine_squared, 1);
  const Real scale = -in.multiply_add(eta, cosine, sqrt(k));
  return in.each([&](size_t i) {
    const Real refracted = in.multiply_add(scale, normal[i], eta * incident[i]);
    return select(k < 0, 0, refracted);
  });
}

}  // namespace weft::builtins
