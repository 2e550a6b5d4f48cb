// SPIR-V marks only where the line changes, so the joins and exits that follow a branch seem to be on its last line.
// A line is therefore counted where it first appears, and again only within loops that start on it:
//
//   for (int i = 0; i < 3; ++i)    4: the greatest of 1 (the start), 4 (the test) and 3 (the step)
//     if (i == 7)                  3
//       x = 1;                     0, though the empty `else` has this line too
#include "lower/line_counts.h"

#include "opt/rebuild.h"

namespace weft::lower {
namespace {

class LineCounter : public ir::Rewriter {
 public:
  LineCounter(const ir::Function& source, ir::Builder& builder, const ir::Module& module, LineCounts& counts)
      : Rewriter(source, builder), module_(module), counts_(counts), first_depths_(module.locations.size()) {}

 private:
  using Op = ir::Op;

  void rewrite_region(ir::Region region) override {
    counter_.reset();
    Rewriter::rewrite_region(region);
  }

  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (starts_its_line(inst)) count(inst.location);
    copy(value);
    // Fewer invocations may come out of these than went in.
    if (has(inst.op, ir::kConstruct) || inst.op == Op::Call || inst.op == Op::Demote) counter_.reset();
  }

  bool starts_its_line(const ir::Inst& inst) {
    if (!inst.location || module_.locations[inst.location].line == 0) return false;
    if (inst.op == Op::Block || inst.op == Op::Loop || inst.op == Op::Unreachable) return false;
    const u32 depth = in[inst.region].loop_depth;
    std::optional<u32>& first = first_depths_[inst.location];
    if (first) return depth > *first && !has(inst.op, ir::kTerminator);
    first = depth;
    return true;
  }

  void count(ir::Location location) {
    if (!counter_) {
      counter_ = counts_.counters.size();
      const ir::Value address = b.constant(ir::Type::I64, reinterpret_cast<u64>(&counts_.counters.emplace_back()));
      b.emit(Op::AtomicAt, ir::Type::I64,
             {address, b.word(0), b.boolean(true), b.constant(ir::Type::I64, 1), b.undef(ir::Type::I64)},
             to_imm(ir::Access{.bytes = sizeof(u64), .atomic = ir::AtomicKind::Add}));
    } else if (counts_.lines.back().location == location) {
      return;
    }
    counts_.lines.push_back({location, *counter_});
  }

  const ir::Module& module_;
  LineCounts& counts_;
  Table<ir::Location, std::optional<u32>> first_depths_;  // in loops, where each line first appeared
  std::optional<u32> counter_;                            // of the stretch that is being copied
};

}  // namespace

void count_lines(ir::Module& module, LineCounts& counts) {
  for (ir::Function& function : module.functions) opt::rebuild<LineCounter>(function, {}, module, counts);
}

}  // namespace weft::lower
