// A narrow integer becomes a word with zeros above it, and a half becomes its 16 bits in the same way.
#include "ir/rewriter.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

bool is_narrow(Type type) { return type == Type::I8 || type == Type::I16 || type == Type::F16; }

bool reads_signs(Op op) {
  switch (op) {
    case Op::Iabs:
    case Op::Isign:
    case Op::ImulHigh:
    case Op::Imin:
    case Op::Imax:
    case Op::Idiv:
    case Op::Irem:
    case Op::Imod:
    case Op::Ishr:
    case Op::IfindMsb:
    case Op::IbitfieldExtract:
    case Op::Ilt:
    case Op::Ige:
    case Op::I2i:
    case Op::I2f: return true;
    default: return false;
  }
}

class Widener : public Rewriter {
 public:
  Widener(const Function& source, Builder& builder) : Rewriter(source, builder) {
    for (const Value value : in.values()) {
      if (!is_narrow(in.type(value))) continue;
      if (in[value].op == Op::Const) bind(value, b.word(in[value].imm));
      if (in[value].op == Op::Undef) bind(value, b.undef(Type::I32));
    }
  }

 private:
  void rewrite(Value value) override {
    Inst inst = in[value];
    if (has(inst.op, kAlu) && (is_narrow(inst.type) || is_narrow(in.type(inst.args[0]))))
      return bind(value, arithmetic(inst));
    if (!is_narrow(inst.type)) return copy(value);
    if (info(inst.op).imm == Imm::Reduction) return bind(value, reduction(inst));
    inst.type = Type::I32;
    inst.args = map(inst.args);
    bind(value, b.emit(inst));
  }

  Value arithmetic(const Inst& inst) {
    const Type source = in.type(inst.args[0]);
    const Value first = map(inst.args[0]);
    b.float_flags = inst.flags;
    if (inst.op == Op::Bitcast) return first;
    if (inst.op == Op::Bcsel) return b.alu(Op::Bcsel, map(inst.args));
    if (inst.op == Op::Fneg) return with(Op::Ixor, first, 0x8000);
    if (inst.op == Op::Fabs) return with(Op::Iand, first, 0x7fff);

    std::array<Value, 4> operands;
    for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = operand(inst.args[i], reads_signs(inst.op));
    const Value result = compute(inst.op, source, inst.type, std::span(operands).first(inst.args.size()));
    if (inst.type == Type::F16) return b.alu(Op::PackHalf, {result});
    return is_narrow(inst.type) ? with(Op::Iand, result, all_ones(inst.type)) : result;
  }

  Value operand(Value value, bool is_signed) {
    const Type type = in.type(value);
    if (type == Type::F16) return b.alu(Op::UnpackHalf, {map(value)});
    if (!is_narrow(type) || !is_signed) return map(value);
    return with(Op::Ishr, with(Op::Ishl, map(value), 32 - bit_width(type)), 32 - bit_width(type));
  }

  // The op at the wide types. High bits of an integer result may be wrong.
  Value compute(Op op, Type source, Type result, std::span<Value> x) {
    const u32 width = bit_width(source);
    const Type wide = !is_narrow(result) ? result : is_float(result) ? Type::F32 : Type::I32;
    switch (op) {
      case Op::Ishl:
      case Op::Ishr:
      case Op::Ushr:
      case Op::UbitfieldExtract:
      case Op::IbitfieldExtract: x[1] = with(Op::Iand, x[1], width - 1); break;
      case Op::BitfieldInsert: x[2] = with(Op::Iand, x[2], width - 1); break;
      case Op::ImulHigh:
      case Op::UmulHigh: return with(Op::Ushr, b.alu(Op::Imul, x), width);
      case Op::UaddCarry: return with(Op::Ushr, b.alu(Op::Iadd, x), width);
      case Op::BitfieldReverse: return with(Op::Ushr, b.alu(op, x), 32 - width);
      case Op::F2i:
      case Op::F2u: {
        if (!is_narrow(result)) break;
        const i64 least = op == Op::F2i ? -static_cast<i64>(sign_bit(result)) : 0;
        return with(Op::Imin, with(Op::Imax, b.alu(Op::F2i, wide, x), least), least + all_ones(result));
      }
      case Op::F2f:
        if (source == Type::F64) return round_to_odd(x[0]);
        [[fallthrough]];
      case Op::I2i:
      case Op::U2u:
        if (b.type(x[0]) == wide) return x[0];
        break;
      default: break;
    }
    return b.alu(op, wide, x);
  }

  // A float whose last bit says that more was lost rounds to the same half as the double itself.
  Value round_to_odd(Value exact) {
    const Value nearest = b.alu(Op::F2f, Type::F32, {exact});
    const Value back = b.alu(Op::F2f, Type::F64, {nearest});
    const auto flag = [&](Op op, Value x, Value y) { return b.alu(Op::B2i, Type::I32, {b.alu(op, {x, y})}); };
    const Value went_up = flag(Op::Flt, b.alu(Op::Fabs, {exact}), b.alu(Op::Fabs, {back}));
    const Value truncated = b.alu(Op::Isub, {b.alu(Op::Bitcast, Type::I32, {nearest}), went_up});
    return b.alu(Op::Bitcast, Type::F32, {b.alu(Op::Ior, {truncated, flag(Op::Fneo, exact, back)})});
  }

  // Signed extremes work at the top of the word, where the identity is the same for every width.
  Value reduction(const Inst& inst) {
    const Op combine = inst.as<Reduction>().op;
    if (inst.type == Type::F16)
      return b.alu(Op::PackHalf, {b.emit(inst.op, Type::F32, {operand(inst.args[0], false)}, inst.imm, kRoundsToHalf)});
    const u32 shift = combine == Op::Imin || combine == Op::Imax ? 32 - bit_width(inst.type) : 0;
    const Value result = b.emit(inst.op, Type::I32, {with(Op::Ishl, map(inst.args[0]), shift)}, inst.imm);
    return with(Op::Iand, with(Op::Ushr, result, shift), all_ones(inst.type));
  }

  Value with(Op op, Value x, u64 constant) { return b.alu(op, {x, b.word(constant)}); }
};

}  // namespace

bool widen_narrow_types(Function& function) {
  if (!contains(function, [](const Inst& inst) { return is_narrow(inst.type); })) return false;
  Builder builder = Rewriter::builder_like(function);
  function = Widener(function, builder).run();
  return true;
}

}  // namespace weft::simd
