// A `printf` reserves a record with one atomic add, and fills it in. The host sorts and formats the records.
#include "lower/debug.h"
#include "opt/rebuild.h"

namespace weft::lower {
namespace {

class PrintLowering : public ir::Rewriter {
 public:
  PrintLowering(const ir::Function& source, ir::Builder& builder, const opt::DebugOptions& options)
      : Rewriter(source, builder), area_(builder), options_(options) {}

 private:
  using Op = ir::Op;
  using Type = ir::Type;
  using Value = ir::Value;

  void rewrite(Value value) override {
    if (in[value].op != Op::Printf) return copy(value);
    if (!options_.prints) return;
    const u32 size = sizeof(PrintRecord) + in[value].args.size() * sizeof(PrintRecord::Argument);
    const Value used = b.word(offsetof(DebugArea, used_bytes));
    const Value done = b.begin_block();
    for (u32 axis = 0; options_.print_only && axis < 3; ++axis)
      b.exit_if(b.alu(Op::Ine, {id(Op::GlobalId, axis), b.word((*options_.print_only)[axis])}), done);
    // Without this test, printing without end would wrap the count.
    b.exit_if(b.alu(Op::Ult, {b.word(DebugArea::kRecordBytes), area_.load(used)}), done);
    const Value start = area_.atomic(ir::AtomicKind::Add, used, b.word(size));
    b.exit_if(b.alu(Op::Ult, {b.word(DebugArea::kRecordBytes), b.alu(Op::Iadd, {start, b.word(size)})}), done);
    write_record(in[value], start, size);
    b.end();
  }

  Value id(Op op, u32 axis = 0) { return b.emit(op, Type::I32, {}, axis); }

  Value widened(Value value) {
    const Type type = b.type(value);
    if (bit_width(type) >= 32) return value;
    if (type == Type::F16) value = b.alu(Op::Bitcast, Type::I16, {value});
    return b.alu(type == Type::Bool ? Op::B2i : Op::U2u, Type::I32, {value});
  }

  void write_record(const ir::Inst& print, Value start, u32 size) {
    const auto put = [&](size_t offset, Value value) {
      area_.store(b.alu(Op::Iadd, {start, b.word(sizeof(DebugArea) + offset)}), value);
    };
    for (u32 axis = 0; axis < 3; ++axis) put(offsetof(PrintRecord, group) + axis * sizeof(u32), id(Op::GroupId, axis));
    put(offsetof(PrintRecord, local_index), id(Op::LocalIndex));
    put(offsetof(PrintRecord, format), b.word(print.imm));
    put(offsetof(PrintRecord, size), b.word(size));
    size_t offset = sizeof(PrintRecord);
    for (const Value argument : print.args) {
      if (in.type(argument) != Type::Ref) put(offset + offsetof(PrintRecord::Argument, bits), widened(map(argument)));
      put(offset + offsetof(PrintRecord::Argument, type), b.word(static_cast<u32>(in.type(argument))));
      offset += sizeof(PrintRecord::Argument);
    }
  }

  DebugAccess area_;
  const opt::DebugOptions& options_;
};

}  // namespace

bool has_prints(const ir::Function& function) {
  return function.contains([](const ir::Inst& inst) { return inst.op == ir::Op::Printf; });
}

void lower_prints(ir::Module& module, const opt::Options& options) {
  if (module.strings.empty()) return;
  for (ir::Function& function : module.functions)
    if (has_prints(function)) opt::rebuild<PrintLowering>(function, {}, options.debug);
}

}  // namespace weft::lower
