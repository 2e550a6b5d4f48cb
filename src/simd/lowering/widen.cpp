// Type legalisation by promotion. A narrow integer becomes a word with zeros above it, and a half becomes its 16 bits
// in the same way. But a half that arithmetic made is kept as the equal float, which saves converting it for the next
// op. Rounding twice does no harm, since a float has more than twice a half's bits (Figueroa, "When is double rounding
// innocuous?", 1995).
//
//   %c:i8 = iadd %a, %b     =>    %c = iand (iadd %a, %b), 0xff
//   %z:f16 = fmul %x, %y    =>    %z = unpack_half (pack_half (fmul %x, %y))
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "opt/rebuild.h"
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

// Whether the op, on halves, gives a half without rounding.
bool is_exact(Op op) {
  return op == Op::Fmin || op == Op::Fmax || op == Op::Fsat || op == Op::Fsign || op == Op::B2f || op == Op::Ffloor ||
         op == Op::Fceil || op == Op::Ftrunc || op == Op::FroundEven;
}

// Only a half from outside can be a signalling NaN, which a float would not keep.
Table<Value, u8> find_halves_kept_as_bits(const Function& function) {
  constexpr u32 kMaxRounds = 8;
  Table<Value, u8> is_bits(function.size());
  bool has_changed = true;
  for (u32 round = 0; std::exchange(has_changed, false); ++round) {
    for (const Value value : function.values()) {
      const Inst& inst = function[value];
      const ValueRange receivers = function.receivers(value);
      for (u32 i = 0; i < receivers.size(); ++i)
        if (is_bits[inst.args[i]] != 0) has_changed |= std::exchange(is_bits[receivers[i]], 1) == 0;
      if (inst.type != Type::F16) continue;
      if (inst.op == Op::Const) {
        is_bits[value] = std::isnan(float_value(Type::F16, inst.imm));
      } else if (inst.op == Op::Param || inst.op == Op::Result || inst.op == Op::Undef) {
        is_bits[value] |= round >= kMaxRounds && inst.op != Op::Undef;
      } else if (inst.op == Op::Bcsel || inst.op == Op::Fneg || inst.op == Op::Fabs) {
        is_bits[value] = std::ranges::any_of(inst.args, [&](Value arg) { return is_bits[arg] != 0; });
      } else {
        is_bits[value] = !has(inst.op, kAlu) || inst.op == Op::Bitcast;
      }
    }
    has_changed |= round == kMaxRounds;
  }
  return is_bits;
}

class Widener : public Rewriter {
 public:
  Widener(const Function& source, Builder& builder)
      : Rewriter(source, builder), is_bits_(find_halves_kept_as_bits(source)) {
    for (const Value value : in.values()) {
      const Inst& inst = in[value];
      if (inst.op == Op::Undef && is_narrow(inst.type)) bind(value, b.undef(is_real(value) ? Type::F32 : Type::I32));
      if (inst.op == Op::Const && is_narrow(inst.type))
        bind(value, is_real(value) ? b.real(Type::F32, float_value(Type::F16, inst.imm)) : b.word(inst.imm));
    }
  }

 private:
  bool is_real(Value value) const { return in.type(value) == Type::F16 && is_bits_[value] == 0; }
  Value as_bits(Value value) { return is_real(value) ? b.alu(Op::PackHalf, {map(value)}) : map(value); }

  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (has(inst.op, kAlu) && (is_narrow(inst.type) || is_narrow(in.source_type(inst.args))))
      return bind(value, arithmetic(value));
    if (is_narrow(inst.type) && info(inst.op).imm == Imm::Reduction) return bind(value, reduction(inst));
    if (inst.op == Op::Exit) return b.exit(map(inst.target()), passed_by(value));
    if (inst.op == Op::Repeat) return b.repeat(map(inst.target()), passed_by(value));
    if (inst.op == Op::Loop) return copy_whole(value, passed_by(value));
    if (has(inst.op, kConstruct)) return copy_whole(value, map(inst.args));
    if (inst.op == Op::Unreachable || has(inst.op, kAlu) || calls_routine(inst.op)) return copy(value);
    std::array<Value, 5> args;
    for (size_t i = 0; i < inst.args.size(); ++i) args[i] = as_bits(inst.args[i]);
    bind(value, b.emit(inst.op, is_narrow(inst.type) ? Type::I32 : inst.type, std::span(args).first(inst.args.size()),
                       inst.imm, inst.flags));
  }

  // The operands of a loop or jump, each in its receiver's form.
  std::vector<Value> passed_by(Value value) {
    const Args args = in[value].args;
    const ValueRange receivers = in.receivers(value);
    std::vector<Value> forms;
    for (u32 i = 0; i < receivers.size(); ++i) forms.push_back(is_real(receivers[i]) ? map(args[i]) : as_bits(args[i]));
    return forms;
  }

  Value arithmetic(Value value) {
    const Inst& inst = in[value];
    const Value first = inst.operand();
    b.float_flags = inst.flags;
    if (inst.op == Op::Bitcast) return as_bits(first);
    if (inst.op == Op::Bcsel || inst.op == Op::Fneg || inst.op == Op::Fabs) {
      if (is_real(value)) return b.alu(inst.op, map(inst.args));
      if (inst.op == Op::Bcsel)
        return b.alu(Op::Bcsel, {map(first), as_bits(inst.if_true()), as_bits(inst.if_false())});
      return inst.op == Op::Fneg ? with(Op::Ixor, map(first), 0x8000) : with(Op::Iand, map(first), 0x7fff);
    }

    std::array<Value, 4> operands;
    for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = operand(inst.args[i], reads_signs(inst.op));
    const Value result = compute(inst.op, in.type(first), inst.type, std::span(operands).first(inst.args.size()));
    if (inst.type == Type::F16)
      return is_exact(inst.op) ? result : b.alu(Op::UnpackHalf, {b.alu(Op::PackHalf, {result})});
    return is_narrow(inst.type) ? with(Op::Iand, result, all_ones(inst.type)) : result;
  }

  Value operand(Value value, bool is_signed) {
    const Type type = in.type(value);
    if (type == Type::F16) return is_real(value) ? map(value) : b.alu(Op::UnpackHalf, {map(value)});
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
      return b.alu(Op::PackHalf,
                   {b.emit(inst.op, Type::F32, {operand(inst.operand(), false)}, inst.imm, kRoundsToHalf)});
    const u32 shift = combine == Op::Imin || combine == Op::Imax ? 32 - bit_width(inst.type) : 0;
    const Value result = b.emit(inst.op, Type::I32, {with(Op::Ishl, map(inst.operand()), shift)}, inst.imm);
    return with(Op::Iand, with(Op::Ushr, result, shift), all_ones(inst.type));
  }

  Value with(Op op, Value x, u64 constant) { return b.alu(op, {x, b.word(constant)}); }

  Table<Value, u8> is_bits_;
};

}  // namespace

void widen_narrow_types(Module& module, GangPlan& /*plan*/) {
  Function& function = module.main();
  if (function.contains([](const Inst& inst) { return is_narrow(inst.type); })) opt::rebuild<Widener>(function, {});
}

}  // namespace weft::simd
