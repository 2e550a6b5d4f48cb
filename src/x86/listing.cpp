// Allocated code as text: one line for each instruction of instructions.def, with the result first.
#include <algorithm>

#include "ir/fail.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

std::string_view condition_name(Condition condition) {
  constexpr std::string_view kNames[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                         "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return kNames[static_cast<u32>(condition)];
}

std::string register_name(Place place, bool is_wide) {
  constexpr std::string_view kStems[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  if (place >= kFirstVector) return fmt::format("ymm{}", place - kFirstVector);
  if (place >= 8) return fmt::format("r{}{}", place, is_wide ? "" : "d");
  return fmt::format("{}{}", is_wide ? 'r' : 'e', kStems[place]);
}

std::string operand_text(const MachineCode& code, const Operand& operand, bool is_wide) {
  const RegInfo& reg = code.regs[operand.reg];
  if (operand.place == kNowhere) return fmt::format("v{}", operand.reg.index);
  if (operand.place != kHome) return register_name(operand.place, is_wide);
  if (!reg.is_constant) return fmt::format("[rsp+{}]", reg.home);
  const VectorBits& lanes = code.pool[reg.home];
  const bool is_repeated = std::ranges::count(lanes, lanes[0]) == kLanes;
  std::string text;
  for (u32 lane = 0; lane < (is_repeated ? 1 : kLanes); ++lane)
    text += fmt::format("{}{:#x}", lane == 0 ? "" : " ", lanes[lane]);
  return "{" + text + "}";
}

bool shows_immediate(const Instr& instr) {
  switch (instr.form()) {
    case Form::YYyi:
    case Form::YYxi:
    case Form::YYi:
    case Form::Yyi:
    case Form::XYi:
    case Form::XXmi:
    case Form::Immediate: return true;
    case Form::Lane:
    case Form::Binary:
    case Form::Shift:
    case Form::Compare: return !instr.uses[1];
    default: return instr.imm != 0;
  }
}

}  // namespace

std::string list_instruction(const MachineCode& code, const Instr& instr) {
  const Form form = instr.form();
  std::string name(info(instr.mnemonic).name);
  if (name.ends_with('_')) name.pop_back();
  if (form == Form::Set) name = "set";
  if (form == Form::Set || form == Form::Select) name += condition_name(instr.condition);
  if (form == Form::Fma) name += instr.bytes == 8 ? "pd" : "ps";
  if (form == Form::Load || form == Form::Store || form == Form::VectorLoad || form == Form::VectorStore ||
      form == Form::LaneLoop)
    name += fmt::format(".{}", instr.bytes);

  std::vector<std::string> operands;
  if (instr.result) operands.push_back(operand_text(code, instr.result, instr.bytes == 8));
  for (const Operand& source : std::span(instr.uses).first(Instr::kSources))
    if (source) operands.push_back(operand_text(code, source, instr.bytes == 8));
  if (const Operand& base = instr.uses[Instr::kBase], &index = instr.uses[Instr::kIndex]; base) {
    const std::string text = fmt::format("[{}{}{:+}]", operand_text(code, base, true),
                                         index ? "+" + operand_text(code, index, true) : "", instr.displacement);
    operands.insert(operands.begin() + (instr.memory_source < 0 ? (instr.result ? 1 : 0) : instr.memory_source + 1),
                    text);
  }
  if (shows_immediate(instr)) operands.push_back(std::to_string(instr.imm));

  std::string line = fmt::format("{:<13}", name);
  for (size_t i = 0; i < operands.size(); ++i) line += (i == 0 ? " " : ", ") + operands[i];
  return line;
}

std::string list_code(const MachineCode& code, std::span<const BlockId> order) {
  std::string text;
  for (size_t i = 0; i < order.size(); ++i) {
    const Block& block = code.blocks[order[i]];
    const BlockId next = i + 1 < order.size() ? order[i + 1] : BlockId();
    text +=
        fmt::format("b{}:{}{}\n", order[i].index, block.loop_end ? "  ; loop" : "", block.is_cold ? "  ; cold" : "");
    for (const Instr& instr : block.instrs) text += fmt::format("  {}\n", list_instruction(code, instr));
    for (const Jump& jump : jumps_of(block, order[i], next))
      if (jump.target)
        text +=
            fmt::format("  j{:<12} b{}\n", jump.condition ? condition_name(*jump.condition) : "mp", jump.target.index);
    if (block.end == Block::End::Return) text += "  ret\n";
  }
  return text;
}

}  // namespace weft::x86
