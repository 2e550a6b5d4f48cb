// Loop distribution around calls. A call that all of a workgroup makes together becomes one call of the routine's
// batch twin, which counts as a barrier, so that loop_over_gangs() cuts the program there:
//
//   c = sample(image, f(id));            for each gang { rows[0][l] = f(id); }
//   out[id] = g(c);               =>     sample_batch(image, rows, count);
//                                        for each gang { out[id] = g(rows[1][l]); }
//
// The trips of each loop are short and independent, so the CPU overlaps them. Trips that held the whole chain from `id`
// to `out` would fill its window one at a time.
#include "simd/gangs/batches.h"

#include <algorithm>

#include "ir/rewriter.h"
#include "ir/routine.h"
#include "simd/gangs/barriers.h"
#include "simd/lowering/uniform_views.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kRowsOfKey = 2;

/// A bit for each argument that the routine takes as uniform, but that may differ within the workgroup: a *key*.
u32 keys_of(const Inst& call, const Shapes& shapes) {
  u32 keys = 0;
  for (u32 i = 0; i < call.arguments().size(); ++i)
    if (call.as<RoutineCall>().is_uniform(i) && !shapes[call.arguments()[i]].is_uniform()) keys |= 1U << i;
  return keys;
}

/// Those of any keys come after these.
u32 rows_for(const Inst& call) {
  return call.arguments().size() - std::popcount(call.as<RoutineCall>().uniform_args) + call.results.size() +
         abi::Batch::kWorkRows;
}

bool is_made_together(const Function& function, const Shapes& shapes, Value value) {
  const Inst& call = function[value];
  return has_batch_twin(call) && function.is_constant(call.mask(), 1) && shapes[call.routine()].is_uniform() &&
         shapes.is_converged(value);
}

class Batcher : public Rewriter {
 public:
  Batcher(const Module& module, const GangPlan& plan, const Shapes& shapes, u32 rows, Builder& builder)
      : Rewriter(module.main(), builder), module_(module), plan_(plan), shapes_(shapes), rows_(rows) {}

 private:
  void rewrite(Value value) override {
    if (!is_made_together(in, shapes_, value)) return copy(value);
    const Inst& call = in[value];
    const u32 keys = keys_of(call, shapes_);
    std::vector<Value> shared;
    u32 row = 0, key_row = rows_for(call);
    for (u32 i = 0; i < call.arguments().size(); ++i) {
      const Value argument = call.arguments()[i];
      if (!call.as<RoutineCall>().is_uniform(i)) {
        access(row++, Type::Void, map(argument));
      } else if ((keys >> i & 1) == 0) {
        shared.push_back(map(argument));
      } else if (i > 0 && call.arguments()[i - 1] == argument) {
        shared.push_back(shared.back());
      } else {
        access(key_row, Type::Void, map(argument));
        shared.push_back(address_of(std::exchange(key_row, key_row + kRowsOfKey)));
      }
    }
    shared.push_back(address_of(0));
    const Value groups_left = b.alu(Op::Isub, {b.emit(Op::GroupEnd, Type::I32), b.emit(Op::GroupId, Type::I32)});
    shared.push_back(invocations_to_run(b, module_, plan_, groups_left));
    if (keys != 0) shared.push_back(b.word(keys));

    const Value twin =
        load_constant(b, Type::I64, map(call.routine()),
                      keys == 0 ? offsetof(abi::Routine, batch_twin) : offsetof(abi::Routine, mixed_twin));
    call_routine(b, Op::CallRoutine, {.uniform_args = (1U << shared.size()) - 1, .serves_batch = 1}, twin,
                 b.boolean(true), shared, {});
    for (const Value result : call.results) bind(result, access(row++, in.type(result)));
  }

  Value scratch() { return b.emit(Op::ScratchBase, Type::I64); }
  u32 start_of(u32 row) const { return rows_ + row * abi::Batch::kRowBytes; }
  Value address_of(u32 row) { return b.alu(Op::Iadd, {scratch(), b.constant(Type::I64, start_of(row))}); }

  Value access(u32 row, Type type, Value stored = {}) {
    const auto bytes = static_cast<u8>(byte_size(stored ? b.type(stored) : type));
    const Value own = b.alu(Op::Imul, {b.emit(Op::LocalIndex, Type::I32), b.word(bytes)});
    const std::array args{scratch(), b.alu(Op::Iadd, {own, b.word(start_of(row))}), b.boolean(true), stored};
    return b.emit(stored ? Op::StoreAt : Op::LoadAt, type, std::span(args).first(stored ? 4 : 3),
                  to_imm(Access{Space::Private, bytes}));
  }

  const Module& module_;
  const GangPlan& plan_;
  const Shapes& shapes_;
  u32 rows_;  // all calls share them
};

}  // namespace

bool has_batch_twin(const Inst& inst) { return inst.op == Op::CallPure && inst.as<RoutineCall>().has_batch_twin != 0; }

Value invocations_to_run(Builder& b, const Module& module, const GangPlan& plan, Value groups_left) {
  if (!plan.packs_whole_gangs) return b.word(module.invocation_count());
  const Value groups = b.alu(Op::Umin, {groups_left, b.word(plan.packed_groups)});
  return b.alu(Op::Imul, {groups, b.word(module.invocation_count() / plan.packed_groups)});
}

void batch_calls(Module& module, GangPlan& plan) {
  if (!plan.may_batch) return;
  Function& main = module.main();
  const Shapes shapes = Shapes::of_workgroup(main);
  u32 rows = 0;
  for (const Value value : main.values()) {
    if (!is_made_together(main, shapes, value)) continue;
    const u32 keys = keys_of(main[value], shapes);
    rows = std::max(rows, rows_for(main[value]) + kRowsOfKey * std::popcount(keys));
  }
  if (rows == 0) return;

  const u32 start = reserve_scratch(module, u64{rows} * abi::Batch::kRowBytes);
  Builder builder = Rewriter::builder_like(main);
  Function unbatched = std::exchange(main, Batcher(module, plan, shapes, start, builder).run());
  const auto diverges = [&] { return diverges_around_barriers(main, Shapes::of_workgroup(main)); };
  if (!diverges()) return;
  confine_late_exits(main);
  simplify_gang(module, plan);
  // Predicating it all would cost more than the batches save.
  if (diverges()) main = std::move(unbatched);
}

}  // namespace weft::simd
