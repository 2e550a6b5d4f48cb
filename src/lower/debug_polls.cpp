// A stopped invocation returns, so nothing runs on made-up values. It may leave others at a barrier, as any early
// return may, and they stop at their next loop. The flag never clears, so a caller sees what its callee saw.
#include "lower/debug.h"
#include "opt/rebuild.h"

namespace weft::lower {
namespace {

class LoopPolling : public ir::Rewriter {
 public:
  LoopPolling(const ir::Function& source, ir::Builder& builder, u32& loop_count)
      : Rewriter(source, builder), area_(builder), loop_count_(loop_count) {}

 private:
  using Op = ir::Op;
  using Value = ir::Value;

  struct OpenLoop {
    Value source;
    Value trips;  // counting this one
    u32 slot;
  };

  void rewrite(Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op == Op::Loop) return watch_loop(value);
    if (inst.op == Op::Repeat) return repeat(inst);
    copy(value);
    if (inst.op == Op::Call) poll();
  }

  std::vector<Value> mapped_with(ir::Args values, Value last) {
    const ir::Args mapped = map(values);
    std::vector<Value> all(mapped.begin(), mapped.end());
    all.push_back(last);
    return all;
  }

  void watch_loop(Value source) {
    const Value loop = b.begin_loop(mapped_with(in[source].args, b.word(1)), in[source].flags);
    const ir::ValueRange params = b.function().params(loop);
    bind(source, loop);
    bind(in.params(source), {params.first, params.size() - 1});
    open_.push_back({source, params[params.size() - 1], loop_count_++ % DebugArea::kLoopSlots});
    poll();
    rewrite_region(in[source].body());
    open_.pop_back();
    bind(in[source].results, b.end());
  }

  void repeat(const ir::Inst& inst) {
    auto loop = open_.rbegin();
    while (loop->source != inst.target()) ++loop;
    const Value trips = b.alu(Op::Umax, {loop->trips, b.alu(Op::Iadd, {loop->trips, b.word(1)})});
    b.repeat(map(inst.target()), mapped_with(inst.args, trips));
  }

  void poll() {
    b.begin_if(b.alu(Op::Ine, {area_.load(b.word(offsetof(DebugArea, stop))), b.word(0)}));
    // A few of the innermost loops are enough, and keep the pass linear.
    constexpr size_t kMostNoted = 8;
    for (const OpenLoop& loop : std::span(open_).last(std::min(open_.size(), kMostNoted))) {
      const size_t slot = offsetof(DebugArea, loops) + loop.slot * sizeof(DebugArea::Loop);
      area_.atomic(ir::AtomicKind::Umax, b.word(slot + offsetof(DebugArea::Loop, trips)), loop.trips);
      area_.atomic(ir::AtomicKind::Exchange, b.word(slot + offsetof(DebugArea::Loop, location)),
                   b.word(in[loop.source].location.index));
    }
    std::vector<Value> results;
    for (const ir::Type type : in.result_types) results.push_back(b.undef(type));
    b.exit(ir::Function::kBlock, results);
    b.end();
  }

  DebugAccess area_;
  u32& loop_count_;
  std::vector<OpenLoop> open_;
};

}  // namespace

void poll_in_loops(ir::Module& module, const opt::Options& options) {
  if (options.debug.timeout_seconds == 0) return;
  u32 loop_count = 0;
  for (ir::Function& function : module.functions) opt::rebuild<LoopPolling>(function, {}, loop_count);
}

}  // namespace weft::lower
