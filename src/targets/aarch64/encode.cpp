// A program as bytes, and as text.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "targets/aarch64/aarch64.h"
#include "targets/aarch64/expand.h"

namespace weft::aarch64 {
namespace {

// What the instruction at `index` would lead to, if it has a distance.
std::string place_text(const MachineCode& code, const Program& program, u32 index) {
  const Instruction& instruction = program.instructions[index];
  if (instruction.block) return fmt::format("L{}", instruction.block.index);
  if (instruction.constant) {
    std::span<const u32> lanes = code.constant(instruction.constant);
    if (std::ranges::count(lanes, lanes[0]) == kLanes) lanes = lanes.first(1);
    return fmt::format("pool+{}  // {:#x}", code.regs[instruction.constant].slot, fmt::join(lanes, " "));
  }
  return instruction.imm == -i64{program.entry + 4 * index} ? "data" : fmt::format(".{:+}", instruction.imm);
}

std::string line_of(std::string_view text) {
  const size_t space = text.find(' ');
  if (space == std::string_view::npos) return fmt::format("  {}\n", text);
  return fmt::format("  {:<8}{}\n", text.substr(0, space), text.substr(space));
}

}  // namespace

targets::Image encode(const MachineCode& code, std::span<const BlockId> order, std::span<const u8> constant_data,
                      targets::Caller /*caller*/) {
  const Program program = expand(code, order, constant_data.size());
  const auto size = static_cast<u32>(program.entry + 4 * program.instructions.size());
  targets::Image image{std::make_unique<u8[]>(size), program.entry, size};
  std::ranges::copy(constant_data, image.bytes.get());
  std::copy_n(reinterpret_cast<const u8*>(code.pool.data()), code.pool.size() * sizeof(u32),
              image.bytes.get() + program.pool);
  u8* next = image.bytes.get() + program.entry;
  for (const Instruction& instruction : program.instructions) {
    const u32 word = assemble(instruction);
    std::memcpy(std::exchange(next, next + sizeof word), &word, sizeof word);
  }
  return image;
}

std::string list_code(const MachineCode& code, std::span<const BlockId> order) {
  const Program program = expand(code, order, 0);
  std::string text;
  auto next = order.begin();
  for (u32 i = 0; i < program.instructions.size(); ++i) {
    for (; next != order.end() && program.starts[*next] == i; ++next) {
      const Block& block = code.blocks[*next];
      const bool is_loop = block.starts_trip || (block.loop_end && block.is_cold);
      text += fmt::format("L{}:{}{}\n", next->index, is_loop ? "  // loop" : "", block.is_cold ? "  // cold" : "");
    }
    text += line_of(to_text(program.instructions[i], place_text(code, program, i)));
  }
  return text;
}

}  // namespace weft::aarch64
