// Loops over gangs need the control flow around barriers to be uniform. Where analysis cannot show that it is,
// these passes make it so. The second is if-conversion with a guard variable, as in Böhm and Jacopini's structuring
// ("Flow Diagrams, Turing Machines and Languages with Only Two Formation Rules", 1966):
//
//   if (c) { A; barrier(); B; }    =>    waiting = !c;  if (!waiting) A;  barrier();  if (!waiting) B;  waiting =
//   false;
#include <utility>
#include <vector>

#include "opt/rebuild.h"
#include "opt/structure.h"
#include "simd/gangs/barriers.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

class LateExitConfiner : public Rewriter {
 public:
  LateExitConfiner(const Function& source, Builder& builder)
      : Rewriter(source, builder), holds_barrier_(find_barrier_holders(source)) {}

 private:
  void rewrite_region(Region region) override {
    const Inst& terminator = in[in[region].last];
    if (holds_barrier_[in[region].owner] == 0 || !is_jump(terminator.op)) return Rewriter::rewrite_region(region);
    Value tail = in[region].first;
    for (const Value value : in.instructions(region))
      if (holds_barrier_[value] != 0) tail = in[value].next;

    for (const Value value : in.instructions(region)) {
      if (value == tail) {
        tail_block_ = b.begin_block();
        tail_jump_ = &terminator;
      }
      if (b.is_reachable()) rewrite(value);
    }
    tail_jump_ = nullptr;
    const std::vector<Value> results = b.end().to_vector();
    if (terminator.op == Op::Exit) b.exit(map(terminator.target()), results);
    if (terminator.op == Op::Repeat) b.repeat(map(terminator.target()), results);
  }

  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (tail_jump_ != nullptr && inst.op == tail_jump_->op && inst.target() == tail_jump_->target())
      return b.exit(tail_block_, map(inst.args));
    if (holds_barrier_[value] == 0 || !has(inst.op, kConstruct) || inst.op == Op::Loop) return copy(value);
    // The default copy would dissolve a construct whose exits rewrite_region() has yet to name.
    copy_whole(value, map(inst.args));
  }

  Table<Value, u8> holds_barrier_;
  const Inst* tail_jump_ = nullptr;
  Value tail_block_;
};

// Each invocation has a word that is zero while it runs, and otherwise names the place that it has jumped to.
// All invocations walk through everything that holds a barrier, and skip the code in between unless they run.
class Predicator : public Rewriter {
 public:
  Predicator(Module& module, Builder& builder)
      : Rewriter(module.main(), builder),
        holds_barrier_(find_barrier_holders(in)),
        locals_(in.size()),
        vote_offset_(reserve_scratch(module, 4)),
        waiting_for_(b.local(b.word(0))) {
    for (const Value value : in.values())
      if (crosses_stretches(value)) locals_[value] = b.local(b.undef(in.type(value)));
  }

 private:
  static u32 end_of(Value construct) { return 2 * construct.index + 1; }
  // The start of a loop's next trip, or of an `if`'s second arm.
  static u32 turn_of(Value construct) { return 2 * construct.index + 2; }

  bool crosses_stretches(Value value) const {
    const Inst& inst = in[value];
    if (inst.op == Op::Param && inst.target() == Function::kBlock) return false;
    return inst.type != Type::Void && inst.op != Op::Const && inst.op != Op::Undef &&
           holds_barrier_[opt::parent_of(in, value)] != 0;
  }

  void rewrite_region(Region region) override {
    if (holds_barrier_[in[region].owner] == 0) return Rewriter::rewrite_region(region);
    for (const Value value : in.instructions(region)) {
      begin_stretch();
      if (holds_barrier_[value] != 0) {
        rewrite_holder(value);
        continue;
      }
      rewrite(value);
      if (locals_[value]) b.set(locals_[value], map(value));
      if (b.is_reachable())
        for (const Value result : in[value].results) b.set(locals_[result], map(result));
    }
    end_stretch();
  }

  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (!b.is_reachable()) return;
    fetch(inst.args);
    if (inst.op == Op::Unreachable && holds_barrier_[opt::parent_of(in, value)] != 0) return;
    if (!is_jump(inst.op) || holds_barrier_[inst.target()] == 0) return copy(value);
    pass_operands(value);
    b.set(waiting_for_, b.word(inst.op == Op::Exit ? end_of(inst.target()) : turn_of(inst.target())));
    b.exit(stretch_);
  }

  void rewrite_holder(Value value) {
    const Inst& inst = in[value];
    fetch(inst.args);
    pass_operands(value);
    if (inst.op == Op::If)
      b.set(waiting_for_, b.alu(Op::Bcsel, {map(inst.condition()), b.word(0), b.word(turn_of(value))}));
    end_stretch();
    assert(!calls_routine(inst.op));
    if (inst.op == Op::Barrier) return copy(value);

    const Value loop = inst.op == Op::Loop ? b.begin_loop() : Value();
    rewrite_region(inst.body());
    resume_at(turn_of(value));
    if (inst.op == Op::If) rewrite_region(inst.else_body());
    if (loop) {
      b.exit_if(b.alu(Op::Inot, {is_anyone_running()}), loop);
      b.repeat(loop);
      b.end();
    }
    resume_at(end_of(value));
  }

  void begin_stretch() {
    if (!stretch_) stretch_ = b.begin_if(is_running());
  }
  void end_stretch() {
    if (std::exchange(stretch_, Value())) b.end();
  }
  void fetch(std::span<const Value> values) {
    for (const Value value : values)
      if (locals_[value]) bind(value, b.get(locals_[value]));
  }
  void pass_operands(Value value) {
    const ValueRange receivers = in.receivers(value);
    for (u32 i = 0; i < receivers.size(); ++i) b.set(locals_[receivers[i]], map(in[value].args[i]));
  }
  Value is_running() { return b.alu(Op::Ieq, {b.get(waiting_for_), b.word(0)}); }
  void resume_at(u32 label) {
    const Value now = b.get(waiting_for_);
    b.set(waiting_for_, b.alu(Op::Bcsel, {b.alu(Op::Ieq, {now, b.word(label)}), b.word(0), now}));
  }

  Value is_anyone_running() {
    const u64 access = to_imm(Access{.space = Space::Shared});
    const Value base = b.emit(Op::ScratchBase, Type::I64), offset = b.word(vote_offset_);
    const auto wait = [&] { b.emit(Op::Barrier, Type::Void, {}, to_imm(Fence{})); };
    wait();
    b.emit(Op::StoreAt, Type::Void, {base, offset, b.boolean(true), b.word(0)}, access);
    wait();
    b.emit(Op::StoreAt, Type::Void, {base, offset, is_running(), b.word(1)}, access);
    wait();
    return b.alu(Op::Ine, {b.emit(Op::LoadAt, Type::I32, {base, offset, b.boolean(true)}, access), b.word(0)});
  }

  Table<Value, u8> holds_barrier_;
  Table<Value, Value> locals_;
  u32 vote_offset_;
  Value waiting_for_;
  Value stretch_;
};

}  // namespace

bool diverges_around_barriers(const Function& function, const Shapes& shapes) {
  const Table<Value, u8> holds_barrier = find_barrier_holders(function);
  for (const Value value : function.values())
    if (holds_barrier[value] != 0 && shapes.flow(value).reconverges) return true;
  return false;
}

void confine_late_exits(Function& function) { opt::rebuild<LateExitConfiner>(function, {}); }

void predicate_barriers(Module& module) {
  Builder builder = Rewriter::builder_like(module.main());
  module.main() = Predicator(module, builder).run();
}

}  // namespace weft::simd
