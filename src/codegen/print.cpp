#include "base/fail.h"
#include "codegen/passes.h"

namespace weft::codegen {
namespace {

std::string operand_text(const MachineCode& code, const Operand& operand) {
  if (!operand) return "_";
  const RegInfo& reg = code.regs[operand.reg];
  const Location location = operand.location, first_vector = code.registers().first_vector;
  std::string name = fmt::format("%{}", operand.reg.index);
  if (location == kNowhere) return name;
  if (location == kInMemory) return fmt::format("{}:[{}{}]", name, reg.is_constant ? "pool+" : "", reg.slot);
  return location < first_vector ? fmt::format("{}:r{}", name, location)
                                 : fmt::format("{}:v{}", name, location - first_vector);
}

std::string list_of(const MachineCode& code, const auto& operands) {
  std::string text;
  for (const Operand operand : operands) text += (text.empty() ? "" : ", ") + operand_text(code, operand);
  return text;
}

std::string in_brackets(const std::string& list) { return list.empty() ? list : '(' + list + ')'; }

std::string end_text(const MachineCode& code, BlockId id) {
  const Block& block = code.blocks[id];
  if (block.end == Block::End::Return) return "return";
  if (block.end == Block::End::Jump)
    return fmt::format("jump b{}{}", block.target.index, in_brackets(list_of(code, block.args)));
  return fmt::format("branch[{}] b{}, b{}", block.condition, after(id).index, block.target.index);
}

}  // namespace

std::string print_instruction(const MachineCode& code, const Instr& instr) {
  std::vector<Operand> uses(instr.uses.begin(), instr.uses.end());
  std::erase_if(uses, [](const Operand& use) { return !use; });
  std::string text = instr.result ? operand_text(code, instr.result) + " = " : "";
  text += code.info(instr).name;
  if (!uses.empty()) text += ' ' + list_of(code, uses);
  return instr.temporary ? text + " using " + operand_text(code, instr.temporary) : text;
}

std::string print(const MachineCode& code, const InstructionPrinter& text_of) {
  std::string text;
  for (const BlockId id : code.blocks.ids()) {
    const Block& block = code.blocks[id];
    text += fmt::format("b{}{}:{}{}\n", id.index, in_brackets(list_of(code, block.params)),
                        block.loop_end ? "  ; loop" : "", block.is_cold ? "  ; cold" : "");
    for (const Instr& instr : block.instrs) text += fmt::format("  {}\n", text_of(code, instr));
    text += fmt::format("  {}\n", end_text(code, id));
  }
  return text;
}

}  // namespace weft::codegen
