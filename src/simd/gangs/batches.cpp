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

u32 rows_for(const Inst& call) {
  return call.arguments().size() - std::popcount(call.as<RoutineCall>().uniform_args) + call.results.size() +
         abi::Batch::kWorkRows;
}

bool is_made_together(const Function& function, const Shapes& shapes, Value value) {
  const Inst& call = function[value];
  if (!has_batch_twin(call) || !function.is_constant(call.mask(), 1) || !shapes[call.routine()].is_uniform())
    return false;
  for (u32 i = 0; i < call.arguments().size(); ++i)
    if (call.as<RoutineCall>().is_uniform(i) && !shapes[call.arguments()[i]].is_uniform()) return false;
  return shapes.is_converged(value);
}

class Batcher : public Rewriter {
 public:
  Batcher(const Module& module, const GangPlan& plan, const Table<Value, u8>& is_batched, u32 rows, Builder& builder)
      : Rewriter(module.main(), builder), module_(module), plan_(plan), is_batched_(is_batched), rows_(rows) {}

 private:
  void rewrite(Value value) override {
    if (is_batched_[value] == 0) return copy(value);
    const Inst& call = in[value];
    std::vector<Value> shared;
    u32 row = 0;
    for (u32 i = 0; i < call.arguments().size(); ++i) {
      const Value argument = map(call.arguments()[i]);
      call.as<RoutineCall>().is_uniform(i) ? shared.push_back(argument) : void(access(row++, Type::Void, argument));
    }
    shared.push_back(b.alu(Op::Iadd, {scratch(), b.constant(Type::I64, rows_)}));
    const Value groups_left = b.alu(Op::Isub, {b.emit(Op::GroupEnd, Type::I32), b.emit(Op::GroupId, Type::I32)});
    shared.push_back(invocations_to_run(b, module_, plan_, groups_left));

    const Value twin = load_constant(b, Type::I64, map(call.routine()), offsetof(abi::Routine, batch_twin));
    call_routine(b, Op::CallRoutine, {.uniform_args = (1U << shared.size()) - 1, .serves_batch = 1}, twin,
                 b.boolean(true), shared, {});
    for (const Value result : call.results) bind(result, access(row++, in.type(result)));
  }

  Value scratch() { return b.emit(Op::ScratchBase, Type::I64); }

  Value access(u32 row, Type type, Value stored = {}) {
    const Value own = b.alu(Op::Imul, {b.emit(Op::LocalIndex, Type::I32), b.word(4)});
    const std::array args{scratch(), b.alu(Op::Iadd, {own, b.word(rows_ + row * abi::Batch::kRowBytes)}),
                          b.boolean(true), stored};
    return b.emit(stored ? Op::StoreAt : Op::LoadAt, type, std::span(args).first(stored ? 4 : 3),
                  to_imm(Access{.space = Space::Private}));
  }

  const Module& module_;
  const GangPlan& plan_;
  const Table<Value, u8>& is_batched_;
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
  Table<Value, u8> is_batched(main.size());
  u32 rows = 0;
  for (const Value value : main.values()) {
    is_batched[value] = is_made_together(main, shapes, value);
    if (is_batched[value] != 0) rows = std::max(rows, rows_for(main[value]));
  }
  if (rows == 0) return;

  const u32 start = reserve_scratch(module, u64{rows} * abi::Batch::kRowBytes);
  Builder builder = Rewriter::builder_like(main);
  Function unbatched = std::exchange(main, Batcher(module, plan, is_batched, start, builder).run());
  const auto diverges = [&] { return diverges_around_barriers(main, Shapes::of_workgroup(main)); };
  if (!diverges()) return;
  confine_late_exits(main);
  simplify_gang(module, plan);
  // Predicating it all would cost more than the batches save.
  if (diverges()) main = std::move(unbatched);
}

}  // namespace weft::simd
