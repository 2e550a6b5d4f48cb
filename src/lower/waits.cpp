// Spin, then yield. A workgroup that waits for an earlier one, as in a look-back scan or at a lock, may be holding the
// very core that the earlier one needs, and would otherwise spin away its whole time slice.
//
//   loop {                            loop {
//     flag = coherent load              if (++trips % 256 == 0) { cold; sched_yield() }
//     if (flag) exit          ==>       flag = coherent load
//   }                                   if (flag) exit
//                                     }
//
// A loop may be waiting if whether it goes on depends on what it reads from memory that other threads write.
#include "lower/waits.h"

#include <sched.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/routine.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::lower {
namespace {

void yield_core() { sched_yield(); }
const abi::Routine kYield{reinterpret_cast<const void*>(&yield_core),
                          [](const abi::Routine&, std::byte*) { yield_core(); }};

bool reads_other_threads(const ir::Inst& inst) {
  if (inst.op != ir::Op::LoadAt && inst.op != ir::Op::Gather && inst.op != ir::Op::AtomicAt) return false;
  const auto access = inst.as<ir::Access>();
  return access.space == ir::Space::Buffer && (access.is_coherent != 0 || inst.op == ir::Op::AtomicAt);
}

class WaitFinder {
 public:
  explicit WaitFinder(const ir::Function& function)
      : function_(function), reads_(function.size()), may_wait_(function.size()) {
    // Each round follows what a trip leaves to the next one further.
    constexpr u32 kMaxRounds = 8;
    for (u32 round = 0; round < kMaxRounds && std::exchange(has_changed_, false); ++round)
      for (const ir::Value value : function.values()) visit(value);
    for (const ir::Value value : function.values())
      if (is_lock_free_update(function[value])) may_wait_[opt::parent_of(function, value)] = 0;
  }

  bool may_wait(ir::Value loop) const { return may_wait_[loop] != 0; }
  bool finds_any() const { return std::ranges::count(may_wait_, 1) != 0; }

 private:
  // A compare-and-swap that expects what was just seen fails only because another thread has got on.
  bool is_lock_free_update(const ir::Inst& inst) const {
    if (inst.op != ir::Op::AtomicAt || inst.as<ir::Access>().atomic != ir::AtomicKind::CompareExchange) return false;
    const ir::Inst& expected = function_[inst.comparand()];
    return expected.region == inst.region && (expected.op == ir::Op::Param || reads_other_threads(expected));
  }

  void visit(ir::Value value) {
    const ir::Inst& inst = function_[value];
    if (reads_other_threads(inst) && !reads_[value]) reads_[value] = value;
    const ir::ValueRange receivers = function_.receivers(value);
    for (u32 i = 0; i < receivers.size(); ++i) flow(inst.args[i], receivers[i]);
    if (inst.op == ir::Op::Exit || inst.op == ir::Op::Repeat) return visit_jump(value, receivers);
    if (inst.op == ir::Op::Loop) return;
    for (const ir::Value arg : inst.args) flow(arg, value);
    for (const ir::Value result : inst.results) flow(value, result);
  }

  // Whether a jump is taken depends on the branches between it and its target.
  void visit_jump(ir::Value jump, ir::ValueRange receivers) {
    for (ir::Value around = jump; around != function_[jump].target();) {
      around = opt::parent_of(function_, around);
      flow(around, jump);
      const bool holds_read = reads_[jump] && function_[around].op == ir::Op::Loop &&
                              function_.encloses(function_[around].body(), function_[reads_[jump]].region);
      if (holds_read) may_wait_[around] = 1;
    }
    for (const ir::Value receiver : receivers) flow(jump, receiver);
  }

  void flow(ir::Value from, ir::Value to) {
    if (!reads_[from] || (reads_[to] && reads_[to] >= reads_[from])) return;
    reads_[to] = reads_[from];
    has_changed_ |= to < from;
  }

  const ir::Function& function_;
  Table<ir::Value, ir::Value> reads_;  // the last read that each value depends on
  Table<ir::Value, u8> may_wait_;
  bool has_changed_ = true;
};

class Yielder : public ir::Rewriter {
 public:
  Yielder(const ir::Function& source, ir::Builder& builder, const WaitFinder& waits)
      : Rewriter(source, builder), waits_(waits), trips_(source.size()) {}

 private:
  using Op = ir::Op;
  using Value = ir::Value;

  void rewrite(Value value) override {
    const ir::Inst& inst = in[value];
    if (waits_.may_wait(value)) return count_trips(value);
    if (inst.op != Op::Repeat || !waits_.may_wait(inst.target())) return copy(value);
    b.repeat(map(inst.target()), mapped_with(inst.args, trips_[inst.target()]));
  }

  std::vector<Value> mapped_with(ir::Args values, Value last) {
    const ir::Args mapped = map(values);
    std::vector<Value> all(mapped.begin(), mapped.end());
    all.push_back(last);
    return all;
  }

  void count_trips(Value source) {
    const Value loop = b.begin_loop(mapped_with(in[source].args, b.word(0)), in[source].flags);
    const ir::ValueRange params = b.function().params(loop);
    bind(source, loop);
    bind(in.params(source), {params.first, params.size() - 1});
    yield_sometimes(trips_[source] = b.alu(Op::Iadd, {params[params.size() - 1], b.word(1)}));
    rewrite_region(in[source].body());
    bind(in[source].results, b.end());
  }

  void yield_sometimes(Value trips) {
    // About as long as the system call takes, when nothing else wants the core.
    constexpr u32 kTripsBetweenYields = 256;
    b.begin_if(b.alu(Op::Ieq, {b.alu(Op::Iand, {trips, b.word(kTripsBetweenYields - 1)}), b.word(0)}));
    b.emit(Op::Cold, ir::Type::Void);
    call_routine(b, Op::CallRoutine, {}, b.constant(ir::Type::I64, reinterpret_cast<u64>(&kYield)), b.boolean(true), {},
                 {});
    b.end();
  }

  const WaitFinder& waits_;
  Table<Value, Value> trips_;  // of each loop, counting this one
};

}  // namespace

void yield_in_waits(ir::Function& function) {
  if (!function.contains(reads_other_threads)) return;
  if (const WaitFinder waits(function); waits.finds_any()) opt::rebuild<Yielder>(function, {}, waits);
}

}  // namespace weft::lower
