#include "toy.h"

#include <array>

#include "codegen/passes.h"
#include "codegen/selection.h"

namespace weft::codegen {
namespace {

constexpr Opcode kTest = 1, kFirstOp = 2;
constexpr u32 kToyLanes = 4;
static_assert(kFirstOp + ir::kOpCount <= 256);

class ToySelection final : public Selection {
 public:
  ToySelection(const Architecture& architecture, const ir::Function& function)
      : Selection(architecture, function), regs_(function.size()) {}

 private:
  Instr& add(ir::Op op) { return append(static_cast<Opcode>(kFirstOp + static_cast<u32>(op)), {}); }
  Reg define(ir::Value value) {
    return regs_[value] = new_reg(is_float(in_.type(value)) ? Bank::Vector : Bank::General);
  }

  Reg use(ir::Value value) {
    const ir::Inst& inst = in_[value];
    if (inst.op != ir::Op::Const && inst.op != ir::Op::Undef) return regs_[value];
    if (!is_float(inst.type)) return (add(ir::Op::Const).result = define(value)).reg;
    std::array<u32, kToyLanes> lanes{};
    lanes.fill(static_cast<u32>(inst.imm));
    return regs_[value] ? regs_[value] : regs_[value] = add_constant(lanes);
  }

  void select(ir::Value value) override {
    const ir::Inst& inst = in_[value];
    // An access's constant offset and mask are part of the instruction.
    std::vector<Reg> sources;
    for (const ir::Value arg : inst.args)
      if (has(inst.op, ir::kAlu) || !in_.constant(arg)) sources.push_back(use(arg));
    Instr& instr = add(inst.op);
    for (size_t i = 0; i < sources.size(); ++i) instr.uses.at(i) = sources[i];
    if (inst.type != ir::Type::Void) instr.result = define(value);
    if (inst.op == ir::Op::Fdiv) instr.temporary = new_reg(Bank::General);
    for (const ir::Value result : inst.results) add(ir::Op::Result).result = define(result);
  }

  Condition test(ir::Value condition) override {
    append(kTest, {use(condition)});
    return 0;
  }

  std::vector<Operand> make_params(ir::ValueRange values) override {
    std::vector<Operand> params;
    for (const ir::Value value : values) params.emplace_back(define(value));
    return params;
  }

  std::vector<Reg> make_args(std::span<const ir::Value> values, ir::ValueRange receivers) override {
    std::vector<Reg> args;
    for (const ir::Value value : values.first(receivers.size()))
      args.push_back(in_[value].op == ir::Op::Undef ? Reg() : use(value));
    return args;
  }

  Table<ir::Value, Reg> regs_;
};

RegisterSet registers_between(u32 first, u32 end) {
  RegisterSet set = 0;
  for (u32 location = first; location < end; ++location) set |= RegisterSet{1} << location;
  return set;
}

}  // namespace

Toy::Toy(Shape shape) : opcodes_{{"move"}, {"test", kSetsFlags}} {
  for (u32 i = 0; i < ir::kOpCount; ++i) {
    const auto op = static_cast<ir::Op>(i);
    OpcodeInfo& info = opcodes_.emplace_back(OpcodeInfo{name_of(op)});
    if (has(op, ir::kEffect)) info.traits |= kHasEffect;
    if (has(op, ir::kCommutative)) info.traits |= kCommutes;
    if (calls_routine(op)) info.traits |= kHasEffect | kClobbersAsCall;
    if (op == ir::Op::Fdiv) info.traits |= kEarlyClobber;
    if (has(op, ir::kAlu) && shape.has_memory_operands) info.may_be_in_memory = 0b10;
  }
  const auto scratch = static_cast<Location>(shape.generals - 1),
             count = static_cast<Location>(shape.generals + shape.vectors);
  for (Location location = 0; location < scratch; ++location) parameters_.push_back(location);
  architecture_ = {{.count = count,
                    .first_vector = shape.generals,
                    .allocatable = registers_between(0, count) & ~set_of(scratch),
                    .preserved = registers_between(scratch - shape.preserved_generals, scratch) |
                                 registers_between(count - shape.preserved_vectors, count),
                    .scratch = scratch,
                    .parameters = parameters_,
                    .vector_bytes = 4 * kToyLanes},
                   opcodes_};
}

MachineCode Toy::select(const ir::Function& function) const {
  MachineCode code = ToySelection(architecture_, function).run();
  drop_unused(code);
  return code;
}

}  // namespace weft::codegen
