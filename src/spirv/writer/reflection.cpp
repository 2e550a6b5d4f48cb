#include "spirv/writer/reflection.h"

#include <algorithm>

#include "spirv/module/index.h"

namespace weft::spirv {
namespace {

bool is_reflection(std::string_view set) {
  return set.starts_with("NonSemantic.") && set.find("DebugInfo") == std::string_view::npos &&
         set != "NonSemantic.DebugPrintf" && set != "NonSemantic.DebugBreak";
}

class ReflectionCopier {
 public:
  ReflectionCopier(Assembler& out, std::span<const u32> source) : out_(out), index_(source) { index_.build(); }

  void run(std::span<const WrittenEntry> entries) {
    for (const Instruction in : index_.globals) {
      if (in.opcode() == spv::OpExtInst) copy(in);
      if (in.opcode() != spv::OpEntryPoint) continue;
      for (const WrittenEntry& entry : entries)
        if (entry.model == in[1] && entry.name == in.string(3)) new_ids_[in[2]] = entry.function;
    }
  }

 private:
  void copy(Instruction in) {
    const std::string_view set = index_[in[3]].instruction.string(2);
    if (!is_reflection(set) || !std::ranges::all_of(in.from(5), [&](u32 id) { return can_copy(id); })) return;
    std::vector<u32> operands{out_.scalar_type(ir::Type::Void), new_ids_[in[2]] = out_.new_id(), out_.import(set),
                              in[4]};
    for (const u32 id : in.from(5)) operands.push_back(copy_operand(id));
    out_.functions.add(spv::OpExtInst, operands);
  }

  bool can_copy(u32 id) {
    const Definition* const definition = index_.find(id);
    if (definition == nullptr) return false;
    if (definition->opcode() != spv::OpConstant) return definition->opcode() == spv::OpString || new_ids_.contains(id);
    const Instruction type = index_[definition->type].instruction;
    return type.opcode() == spv::OpTypeInt && type[2] == 32;
  }

  u32 copy_operand(u32 id) {
    const Instruction in = index_[id].instruction;
    if (in.opcode() == spv::OpConstant) return out_.literal(ir::Type::I32, in[3], index_[in[1]].instruction[3] != 0);
    u32& copied = new_ids_[id];
    if (copied == 0) out_.strings.add(spv::OpString, {copied = out_.new_id()}, in.from(2));
    return copied;
  }

  Assembler& out_;
  Index index_;
  std::unordered_map<u32, u32> new_ids_;
};

}  // namespace

void copy_reflection(Assembler& out, std::span<const u32> source, std::span<const WrittenEntry> entries) {
  const Binary binary(source);
  for (u32 offset = kHeaderWords; offset < binary.size(); offset += binary.at(offset).size()) {
    const Instruction in = binary.at(offset);
    if (in.opcode() == spv::OpMemoryModel) return;
    if (in.opcode() == spv::OpExtInstImport && is_reflection(in.string(2)))
      return ReflectionCopier(out, source).run(entries);
  }
}

}  // namespace weft::spirv
