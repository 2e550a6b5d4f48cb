// Allocated code as text: one line for each instruction of instructions.def, with the result first.
#include <algorithm>

#include "base/fail.h"
#include "targets/x86/instructions.h"
#include "targets/x86/x86.h"

namespace weft::x86 {
namespace {

std::string_view condition_name(Condition condition) {
  constexpr std::string_view kNames[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                         "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return kNames[condition];
}

std::string register_name(const MachineCode& code, codegen::Location location, bool is_wide) {
  constexpr std::string_view kStems[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  if (location >= kFirstVector) return fmt::format("{}mm{}", is_avx512(code) ? 'z' : 'y', location - kFirstVector);
  if (location >= kR8) return fmt::format("r{}{}", location, is_wide ? "" : "d");
  return fmt::format("{}{}", is_wide ? 'r' : 'e', kStems[location]);
}

std::string operand_text(const MachineCode& code, const Operand& operand, bool is_wide) {
  const codegen::RegInfo& reg = code.regs[operand.reg];
  if (operand.location < codegen::kMaxRegisters) return register_name(code, operand.location, is_wide);
  if (!reg.is_constant)
    return operand.is_in_memory() ? fmt::format("[rsp+{}]", reg.slot) : fmt::format("%{}", operand.reg.index);
  const std::span<const u32> lanes = code.constant(operand.reg);
  const bool is_repeated = std::ranges::count(lanes, lanes[0]) == std::ssize(lanes);
  std::string text;
  for (u32 lane = 0; lane < (is_repeated ? 1 : lanes.size()); ++lane)
    text += fmt::format("{}{:#x}", lane == 0 ? "" : " ", lanes[lane]);
  return "{" + text + "}";
}

// Nothing where it has none.
std::string address_text(const MachineCode& code, const Instr& instr) {
  const bool is_access =
      instr.memory_source >= 0 || form_of(instr) == Form::Store || form_of(instr) == Form::VectorStore;
  if (!instr.base()) return is_access ? fmt::format("[call{:+}]", instr.displacement) : "";
  const std::string index = instr.index() ? "+" + operand_text(code, instr.index(), true) : "";
  return fmt::format("[{}{}{:+}]", operand_text(code, instr.base(), true), index, instr.displacement);
}

bool shows_immediate(const Instr& instr) {
  switch (form_of(instr)) {
    case Form::YYyi:
    case Form::Insert:
    case Form::Extract:
    case Form::Round:
    case Form::YYi:
    case Form::Yyi:
    case Form::HYi:
    case Form::XXmi:
    case Form::Immediate: return true;
    case Form::Test: return mnemonic_of(instr) == Mnemonic::vcmpps || mnemonic_of(instr) == Mnemonic::vcmppd;
    case Form::Lane:
    case Form::Binary:
    case Form::Shift:
    case Form::Compare: return !instr.uses[1];
    default: return instr.imm != 0;
  }
}

}  // namespace

std::string list_instruction(const MachineCode& code, const Instr& instr) {
  const Form form = form_of(instr);
  std::string name(code.info(instr).name);
  if (name.ends_with('_')) name.pop_back();
  if (form == Form::Set) name = "set";
  if (form == Form::Set || form == Form::Select) name += condition_name(instr.condition);
  if (form == Form::Fma) name += instr.bytes == 8 ? "pd" : "ps";
  if (form == Form::Load || form == Form::Store || form == Form::VectorLoad || form == Form::VectorStore ||
      form == Form::LaneLoop || form == Form::Insert || form == Form::Extract)
    name += fmt::format(".{}", instr.bytes);

  std::vector<std::string> operands;
  if (instr.result) operands.push_back(operand_text(code, instr.result, instr.bytes == 8));
  for (const Operand& source : instr.sources())
    if (source) operands.push_back(operand_text(code, source, instr.bytes == 8));
  if (const std::string address = address_text(code, instr); !address.empty())
    operands.insert(operands.begin() + (instr.memory_source < 0 ? (instr.result ? 1 : 0) : instr.memory_source + 1),
                    address);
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
    text += fmt::format("b{}:{}{}\n", order[i].index,
                        block.starts_trip || (block.loop_end && block.is_cold) ? "  ; loop" : "",
                        block.is_cold ? "  ; cold" : "");
    for (const Instr& instr : block.instrs) text += fmt::format("  {}\n", list_instruction(code, instr));
    for (const codegen::Jump& jump : jumps_of(block, order[i], next))
      if (jump.target)
        text +=
            fmt::format("  j{:<12} b{}\n", jump.condition ? condition_name(*jump.condition) : "mp", jump.target.index);
    if (block.end == Block::End::Return) text += "  ret\n";
  }
  return text;
}

}  // namespace weft::x86
