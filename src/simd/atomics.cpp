// Atomics run lane by lane, in order. Scratch memory has one owner and needs no lock.
#include "ir/fail.h"
#include "simd/address.h"
#include "simd/queries.h"
#include "simd/subgroups.h"

namespace weft::simd {
namespace {

using namespace ir;

class AtomicEmitter {
 public:
  AtomicEmitter(Gang& gang, const Inst& inst)
      : gang_(gang), b_(gang.b), inst_(inst), access_(inst.as<Access>()), bits_(int_type(bit_width(inst.type))) {}

  Parts emit() {
    const Parts mask =
        gang_.each([&](u32 part) { return gang_.both(gang_.mask[part], gang_.lanes(inst_.args[2], part)); });
    const bool is_one_place = gang_.shapes[inst_.args[0]].is_uniform() && gang_.shapes[inst_.args[1]].is_uniform();
    const bool is_sum = is_int(inst_.type) && access_.atomic == AtomicKind::Add;
    if (is_one_place && is_sum) return add_together(mask);
    return gang_.each([&](u32 part) { return lane_by_lane(part, mask[part]); });
  }

 private:
  // A counter takes the gang's whole sum at once, and each lane gets what it would have seen in its turn.
  Parts add_together(const Parts& mask) {
    const Parts addends = fill_inactive(gang_, Op::Iadd, gang_.lanes(inst_.args[3]), mask);
    const Parts sums = inclusive_scan(gang_, {Op::Iadd}, addends, gang_.size);
    const Value zero = b_.constant(inst_.type, 0);
    const Value branch = b_.begin_if(gang_.is_any(mask));
    const Value total = gang_.extract(sums[gang_.part_count - 1], b_.word(gang_.target.lanes - 1));
    const Address at = address_of(gang_, inst_.args[0], inst_.args[1], 0);
    b_.exit(branch, {apply(at.pointer, at.displacement, total, zero)});
    b_.begin_else();
    b_.exit(branch, {zero});
    const Value first = b_.end()[0];
    return gang_.each([&](u32 part) {
      const Value old = b_.alu(Op::Iadd, {b_.alu(Op::Isub, {sums[part], addends[part]}), first});
      return b_.alu(Op::Bcsel, {gang_.lanes(inst_.args[2], part), old, zero});
    });
  }

  Value lane_by_lane(u32 part, Value mask) {
    const Value result = b_.local(b_.constant(inst_.type, 0), true);
    if (is_scratch(access_.space) && !gang_.is_true(mask) && gang_.is_all_on()) {
      b_.begin_if(are_surely_true(gang_, inst_.args.subspan(2, 1)));
      for (u32 lane = 0; lane < gang_.target.lanes; ++lane) run_lane(part, b_.word(lane), result);
      b_.begin_else();
      gang_.mark_cold();
      run_active_lanes(part, mask, result);
      b_.end();
    } else if (is_scratch(access_.space) && gang_.is_true(mask)) {
      for (u32 lane = 0; lane < gang_.target.lanes; ++lane) run_lane(part, b_.word(lane), result);
    } else {
      run_active_lanes(part, mask, result);
    }
    return b_.get(result);
  }

  void run_active_lanes(u32 part, Value mask, Value result) {
    const Value loop = b_.begin_loop({gang_.mask_bits(mask)});
    const Value left = b_.function().params(loop)[0];
    b_.exit_if(gang_.with(Op::Ieq, left, 0), loop);
    run_lane(part, gang_.first_bit(left), result);
    b_.repeat(loop, {b_.alu(Op::Iand, {left, gang_.plus(left, -1)})});
    b_.end();
  }

  void run_lane(u32 part, Value lane, Value result) {
    const auto own = [&](u32 operand) { return gang_.extract(gang_.lanes(inst_.args[operand], part), lane); };
    const Value pointer = b_.alu(Op::Iadd, {own(0), b_.alu(Op::I2i, Type::I64, {own(1)})});
    const Value old = apply(pointer, 0, own(3), own(4));
    b_.set(result, b_.alu(Op::Bcsel, {b_.alu(Op::Ieq, {gang_.lane_numbers(), lane}), old, b_.get(result)}));
  }

  Value apply(Value pointer, i32 displacement, Value operand, Value comparand) {
    const auto access = [&](Op op, AtomicKind kind, Value first = {}, Value second = {}) {
      const std::array args{pointer, b_.word(displacement), b_.boolean(true), first, second};
      const Access how{access_.space, access_.bytes, kind, !is_scratch(access_.space), access_.object};
      const size_t count = op == Op::LoadAt ? 3 : op == Op::StoreAt ? 4 : 5;
      return b_.emit(op, op == Op::StoreAt ? Type::Void : bits_, std::span(args).first(count), to_imm(how),
                     how.is_coherent != 0 ? kVolatile : 0);
    };
    const auto as_bits = [&](Value value) { return gang_.bitcast(bits_, value); };
    const auto typed = [&](Value value) { return gang_.bitcast(inst_.type, value); };
    const AtomicKind kind = access_.atomic;
    if (kind == AtomicKind::Load) return typed(access(Op::LoadAt, kind));
    if (is_scratch(access_.space) || kind == AtomicKind::Store) {
      const Value old = typed(access(Op::LoadAt, kind));
      access(Op::StoreAt, kind, as_bits(updated(old, operand, comparand)));
      return old;
    }
    if (kind == AtomicKind::Exchange || kind == AtomicKind::CompareExchange ||
        (kind == AtomicKind::Add && is_int(inst_.type)))
      return typed(access(Op::AtomicAt, kind, as_bits(operand), as_bits(comparand)));

    // An update that changes nothing, as most of a running maximum's do, needs no write.
    const Value loop = b_.begin_loop();
    const Value old = access(Op::LoadAt, AtomicKind::Load);
    const Value wanted = as_bits(updated(typed(old), operand, comparand));
    b_.exit_if(b_.alu(Op::Ieq, {wanted, old}), loop, {old});
    b_.exit_if(b_.alu(Op::Ieq, {access(Op::AtomicAt, AtomicKind::CompareExchange, wanted, old), old}), loop, {old});
    b_.repeat(loop);
    return typed(b_.end()[0]);
  }

  Value updated(Value old, Value operand, Value comparand) {
    const auto by = [&](Op on_integers, Op on_floats) {
      return b_.alu(is_float(inst_.type) ? on_floats : on_integers, {old, operand});
    };
    switch (access_.atomic) {
      case AtomicKind::Add: return by(Op::Iadd, Op::Fadd);
      case AtomicKind::Sub: return by(Op::Isub, Op::Fsub);
      case AtomicKind::Min: return by(Op::Imin, Op::Fmin);
      case AtomicKind::Max: return by(Op::Imax, Op::Fmax);
      case AtomicKind::Umin: return b_.alu(Op::Umin, {old, operand});
      case AtomicKind::Umax: return b_.alu(Op::Umax, {old, operand});
      case AtomicKind::And: return b_.alu(Op::Iand, {old, operand});
      case AtomicKind::Or: return b_.alu(Op::Ior, {old, operand});
      case AtomicKind::Xor: return b_.alu(Op::Ixor, {old, operand});
      case AtomicKind::CompareExchange: return b_.alu(Op::Bcsel, {b_.alu(Op::Ieq, {old, comparand}), operand, old});
      default: return operand;
    }
  }

  Gang& gang_;
  Builder& b_;
  const Inst& inst_;
  Access access_;
  Type bits_;
};

}  // namespace

void emit_atomic(Gang& gang, Value atomic) {
  const Inst& inst = gang.in[atomic];
  if (inst.as<Access>().bytes < 4) fail_unsupported("atomics on 8- and 16-bit values are not supported");
  gang.define(atomic, AtomicEmitter(gang, inst).emit());
}

}  // namespace weft::simd
