// Atomics run lane by lane, in order. Scratch memory has one owner and needs no lock.
#include <algorithm>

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
    if (is_one_place && is_int(inst_.type) && combiner() && has(*combiner(), kAssociative)) return combined(mask);
    if (is_one_place && combiner() && !is_scratch(access_.space)) return folded_in(mask);
    return gang_.each([&](u32 part) { return lane_by_lane(part, mask[part]); });
  }

 private:
  // A counter takes the gang's whole sum at once, and each lane gets what it would have seen in its turn.
  Parts combined(const Parts& mask) {
    const Op op = *combiner();
    const Parts operands = fill_inactive(gang_, op, gang_.lanes(inst_.args[3]), mask);
    Value together = operands[0];
    for (u32 part = 1; part < gang_.part_count; ++part) together = b_.alu(op, {together, operands[part]});
    const Value total =
        gang_.extract(reduce(gang_, {op}, gang_.all_parts(together), gang_.target.lanes)[0], b_.word(0));

    const Value branch = b_.begin_if(gang_.is_any(mask));
    b_.exit(branch, {apply(one_place(), total, zero())});
    b_.begin_else();
    b_.exit(branch, {zero()});
    const Value first = b_.end()[0];
    const Parts before = exclusive_scan(gang_, {op}, operands, gang_.size);
    return gang_.each([&](u32 part) {
      return b_.alu(Op::Bcsel, {gang_.lanes(inst_.args[2], part), b_.alu(op, {before[part], first}), zero()});
    });
  }

  // Floats cannot be regrouped, but the lanes can take their turns on a copy, and then publish it once.
  Parts folded_in(const Parts& mask) {
    const Parts results = gang_.each([&](u32) { return b_.local(zero(), true); });
    b_.begin_if(gang_.is_any(mask));
    update(one_place(), [&](Value old) {
      const Value copy = b_.local(old);
      for (u32 part = 0; part < gang_.part_count; ++part)
        for_active_lanes(mask[part], [&](Value lane) {
          set_lane(results[part], lane, b_.get(copy));
          b_.set(copy, updated(b_.get(copy), own(3, part, lane), zero()));
        });
      return b_.get(copy);
    });
    b_.end();
    return gang_.each([&](u32 part) { return b_.get(results[part]); });
  }

  Value lane_by_lane(u32 part, Value mask) {
    const Value result = b_.local(zero(), true);
    const auto run_lane = [&](Value lane) {
      const Value pointer = b_.alu(Op::Iadd, {own(0, part, lane), b_.alu(Op::I2i, Type::I64, {own(1, part, lane)})});
      set_lane(result, lane, apply({pointer}, own(3, part, lane), own(4, part, lane)));
    };
    if (!gang_.is_all_on() || needs_retries()) {
      for_active_lanes(mask, run_lane);
      return b_.get(result);
    }
    b_.begin_if(are_surely_true(gang_, inst_.args.subspan(2, 1)));
    for (u32 lane = 0; lane < gang_.target.lanes; ++lane) run_lane(b_.word(lane));
    b_.begin_else();
    gang_.mark_cold();
    if (!gang_.is_true(mask)) for_active_lanes(mask, run_lane);
    b_.end();
    return b_.get(result);
  }

  template <class Visit>
  void for_active_lanes(Value mask, Visit visit) {
    const Value loop = b_.begin_loop({gang_.mask_bits(mask)});
    const Value left = b_.function().params(loop)[0];
    b_.exit_if(gang_.with(Op::Ieq, left, 0), loop);
    visit(gang_.first_bit(left));
    b_.repeat(loop, {b_.alu(Op::Iand, {left, gang_.plus(left, -1)})});
    b_.end();
  }

  Value zero() { return b_.constant(inst_.type, 0); }
  Address one_place() { return address_of(gang_, inst_.args[0], inst_.args[1], 0); }
  Value own(u32 operand, u32 part, Value lane) { return gang_.extract(gang_.lanes(inst_.args[operand], part), lane); }
  void set_lane(Value local, Value lane, Value value) {
    b_.set(local, b_.alu(Op::Bcsel, {b_.alu(Op::Ieq, {gang_.lane_numbers(), lane}), value, b_.get(local)}));
  }

  Value access(const Address& at, Op op, AtomicKind kind, Args operands = {}) {
    std::array<Value, 5> args{at.pointer, b_.word(at.displacement), b_.boolean(true)};
    std::ranges::transform(operands, &args[3], [&](Value operand) { return gang_.bitcast(bits_, operand); });
    const Access how{access_.space, access_.bytes, kind, !is_scratch(access_.space), access_.object};
    return b_.emit(op, op == Op::StoreAt ? Type::Void : bits_, std::span(args).first(3 + operands.size()), to_imm(how),
                   how.is_coherent != 0 ? kVolatile : 0);
  }
  Value typed(Value bits) { return gang_.bitcast(inst_.type, bits); }

  // Whether the CPU has no one instruction for it.
  bool needs_retries() const { return !is_scratch(access_.space) && combiner() && combiner() != Op::Iadd; }

  Value apply(const Address& at, Value operand, Value comparand) {
    const AtomicKind kind = access_.atomic;
    if (needs_retries()) return update(at, [&](Value old) { return updated(old, operand, comparand); });
    if (kind == AtomicKind::Load) return typed(access(at, Op::LoadAt, kind));
    if (!is_scratch(access_.space) && kind != AtomicKind::Store)
      return typed(access(at, Op::AtomicAt, kind, {operand, comparand}));
    const Value old = typed(access(at, Op::LoadAt, kind));
    access(at, Op::StoreAt, kind, {updated(old, operand, comparand)});
    return old;
  }

  // An update that changes nothing, as most of a running maximum's do, needs no write.
  template <class Change>
  Value update(const Address& at, Change change) {
    const Value loop = b_.begin_loop();
    const Value old = access(at, Op::LoadAt, AtomicKind::Load);
    const Value wanted = gang_.bitcast(bits_, change(typed(old)));
    b_.exit_if(b_.alu(Op::Ieq, {wanted, old}), loop, {old});
    const Value found = access(at, Op::AtomicAt, AtomicKind::CompareExchange, {wanted, old});
    b_.exit_if(b_.alu(Op::Ieq, {found, old}), loop, {old});
    b_.repeat(loop);
    return typed(b_.end()[0]);
  }

  Value updated(Value old, Value operand, Value comparand) {
    if (const auto op = combiner()) return b_.alu(*op, {old, operand});
    if (access_.atomic != AtomicKind::CompareExchange) return operand;
    return b_.alu(Op::Bcsel, {b_.alu(Op::Ieq, {old, comparand}), operand, old});
  }

  std::optional<Op> combiner() const {
    const bool is_real = is_float(inst_.type);
    switch (access_.atomic) {
      case AtomicKind::Add: return is_real ? Op::Fadd : Op::Iadd;
      case AtomicKind::Sub: return is_real ? Op::Fsub : Op::Isub;
      case AtomicKind::Min: return is_real ? Op::Fmin : Op::Imin;
      case AtomicKind::Max: return is_real ? Op::Fmax : Op::Imax;
      case AtomicKind::Umin: return Op::Umin;
      case AtomicKind::Umax: return Op::Umax;
      case AtomicKind::And: return Op::Iand;
      case AtomicKind::Or: return Op::Ior;
      case AtomicKind::Xor: return Op::Ixor;
      default: return std::nullopt;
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
