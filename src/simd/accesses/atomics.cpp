// Atomics run lane by lane, in order. Scratch memory has one owner and needs no lock. Those of a gang on one word
// become one, as in warp-aggregated atomics (Adinets, NVIDIA, 2014):
//
//   %old = atomic_at add %counter, %x    =>    %first = atomic_at add %counter, (the sum of the active lanes' %x)
//                                              %old = %first + (the exclusive scan of %x)
#include <algorithm>
#include <array>
#include <optional>

#include "base/fail.h"
#include "simd/accesses/address.h"
#include "simd/lanes/emitters.h"
#include "simd/lanes/subgroups.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

class AtomicEmitter {
 public:
  AtomicEmitter(Gang& gang, const Inst& inst, bool may_follow_release)
      : gang_(gang),
        b_(gang.b),
        inst_(inst),
        access_(inst.as<Access>()),
        bits_(int_type(bit_width(inst.type))),
        needs_lock_(!is_scratch(access_.space)),
        may_release_(may_follow_release || (inst.flags & kReleases) != 0) {}

  Parts emit() {
    const Parts mask =
        gang_.each([&](u32 part) { return gang_.both(gang_.mask[part], gang_.lanes(inst_.mask(), part)); });
    const bool is_one_word = gang_.shapes[inst_.base()].is_uniform() && gang_.shapes[inst_.offset()].is_uniform();
    if (is_one_word && is_int(inst_.type) && combiner() && has(*combiner(), kAssociative)) return aggregated(mask);
    if (is_one_word && combiner() && needs_lock_) return folded_in(mask);
    if (gang_.target.costs.prefetches_atomics && is_scattered_write()) prefetch_words(mask);
    return gang_.each([&](u32 part) { return lane_by_lane(part, mask[part]); });
  }

 private:
  // A counter takes the gang's whole sum at once, and each lane gets what it would have seen in its turn.
  Parts aggregated(const Parts& mask) {
    const Op op = *combiner();
    const Parts operands = fill_inactive(gang_, op, gang_.lanes(inst_.stored()), mask);
    Value together = operands[0];
    for (u32 part = 1; part < gang_.part_count; ++part) together = b_.alu(op, {together, operands[part]});
    const Value total =
        gang_.extract(reduce(gang_, {op}, gang_.all_parts(together), gang_.target.lanes)[0], b_.word(0));

    const Value branch = b_.begin_if(gang_.is_any(mask));
    b_.exit(branch, {apply(address_of(gang_, inst_, 0), total, zero())});
    b_.begin_else();
    b_.exit(branch, {zero()});
    const Value first = b_.end()[0];
    const Parts before = exclusive_scan(gang_, {op}, operands, gang_.size);
    return gang_.each([&](u32 part) {
      return b_.alu(Op::Bcsel, {gang_.lanes(inst_.mask(), part), b_.alu(op, {before[part], first}), zero()});
    });
  }

  // Floats cannot be regrouped, but the lanes can take their turns on a copy, and then publish it once.
  Parts folded_in(const Parts& mask) {
    const Parts results = gang_.each([&](u32) { return b_.local(zero(), true); });
    b_.begin_if(gang_.is_any(mask));
    retry_until_swapped(address_of(gang_, inst_, 0), [&](Value old) {
      const Value copy = b_.local(old);
      for (u32 part = 0; part < gang_.part_count; ++part)
        for_active_lanes(mask[part], [&](Value lane) {
          set_lane(results[part], lane, b_.get(copy));
          b_.set(copy, updated(b_.get(copy), own(inst_.stored(), part, lane), zero()));
        });
      return b_.get(copy);
    });
    b_.end();
    return gang_.each([&](u32 part) { return b_.get(results[part]); });
  }

  // An update that is often skipped would only take lines away from other cores.
  bool is_scattered_write() const {
    const bool is_often_idle = combiner() && is_idempotent(*combiner()) && !may_release_;
    return needs_lock_ && access_.atomic != AtomicKind::Load && !is_often_idle &&
           gang_.shapes[inst_.offset()].level == Level::Lane && gang_.shapes[inst_.base()].level != Level::Lane;
  }
  static bool is_idempotent(Op op) {
    return op != Op::Iadd && op != Op::Isub && op != Op::Fadd && op != Op::Fsub && op != Op::Ixor;
  }

  // So that their misses overlap.
  void prefetch_words(const Parts& mask) {
    for (u32 part = 0; part < gang_.part_count; ++part) {
      Value offsets = gang_.lanes(inst_.offset(), part);
      if (!gang_.is_all_on()) offsets = b_.alu(Op::Bcsel, {mask[part], offsets, b_.word(0)});
      for (u32 lane = 0; lane < gang_.target.lanes; ++lane) {
        const Value pointer = pointer_at(gang_.base(inst_.base(), part), gang_.extract(offsets, b_.word(lane)));
        b_.emit(Op::Prefetch, Type::Void, {pointer, b_.word(0)});
      }
    }
  }

  Value lane_by_lane(u32 part, Value mask) {
    const Value result = b_.local(zero(), true);
    const auto run_lane = [&](Value lane) {
      const Value pointer = pointer_at(own(inst_.base(), part, lane), own(inst_.offset(), part, lane));
      set_lane(result, lane, apply({pointer}, own(inst_.stored(), part, lane), own(inst_.comparand(), part, lane)));
    };
    if (!gang_.is_all_on() || needs_retries()) {
      for_active_lanes(mask, run_lane);
      return b_.get(result);
    }
    b_.begin_if(are_surely_true(gang_, std::array{inst_.mask()}));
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
    b_.repeat(loop, {gang_.without_first_bit(left)});
    b_.end();
  }

  Value zero() { return b_.constant(inst_.type, 0); }
  Value typed(Value bits) { return gang_.bitcast(inst_.type, bits); }
  Value own(Value operand, u32 part, Value lane) { return gang_.extract(gang_.lanes(operand, part), lane); }
  Value pointer_at(Value base, Value offset) { return b_.alu(Op::Iadd, {base, b_.alu(Op::I2i, Type::I64, {offset})}); }
  void set_lane(Value local, Value lane, Value value) {
    b_.set(local, b_.alu(Op::Bcsel, {b_.alu(Op::Ieq, {gang_.lane_numbers(), lane}), value, b_.get(local)}));
  }

  // One scalar access, with as much of the source's memory order as it can carry.
  Value access(const Address& at, Op op, AtomicKind kind, Args operands = {}) {
    std::array<Value, 5> args{at.pointer, b_.word(at.displacement), b_.boolean(true)};
    std::ranges::transform(operands, &args[3], [&](Value operand) { return gang_.bitcast(bits_, operand); });
    const Access how{access_.space, access_.bytes, kind, needs_lock_, access_.object};
    const Flags order = inst_.flags & ((op != Op::StoreAt ? kAcquires : 0) | (op != Op::LoadAt ? kReleases : 0));
    return b_.emit(op, op == Op::StoreAt ? Type::Void : bits_, std::span(args).first(3 + operands.size()), to_imm(how),
                   needs_lock_ ? kVolatile | order : 0);
  }

  // Whether the CPU has no one instruction for it.
  bool needs_retries() const {
    const bool is_native = is_int(inst_.type) && (gang_.target.native_atomics & bit_of(access_.atomic)) != 0;
    return needs_lock_ && combiner() && !is_native;
  }

  Value apply(const Address& at, Value operand, Value comparand) {
    const AtomicKind kind = access_.atomic;
    if (needs_retries()) return retry_until_swapped(at, [&](Value old) { return updated(old, operand, comparand); });
    if (kind == AtomicKind::Load) return typed(access(at, Op::LoadAt, kind));
    if (needs_lock_ && kind != AtomicKind::Store) return typed(access(at, Op::AtomicAt, kind, {operand, comparand}));
    const Value old = typed(access(at, Op::LoadAt, kind));
    access(at, Op::StoreAt, kind, {updated(old, operand, comparand)});
    return old;
  }

  // An update that changes nothing, as most of a running maximum's do, needs no write, unless the write is what
  // releases earlier ones to whoever reads it.
  template <class Change>
  Value retry_until_swapped(const Address& at, Change change) {
    const Value loop = b_.begin_loop();
    const Value old = access(at, Op::LoadAt, AtomicKind::Load);
    const Value wanted = gang_.bitcast(bits_, change(typed(old)));
    if (!may_release_) b_.exit_if(b_.alu(Op::Ieq, {wanted, old}), loop, {old});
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
  bool needs_lock_;
  bool may_release_;
};

}  // namespace

void emit_atomic(Gang& gang, Value atomic, bool may_follow_release) {
  const Inst& inst = gang.in[atomic];
  if (inst.as<Access>().bytes < 4) fail_unsupported("atomics on 8- and 16-bit values are not supported");
  gang.define(atomic, AtomicEmitter(gang, inst, may_follow_release).emit());
}

}  // namespace weft::simd
