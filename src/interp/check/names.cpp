#include "check/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace weft::check {
namespace {

using DataKind = ir::DataType::Kind;

void add_member(std::string& path, const ir::DataType& type, u32 index) {
  const std::string& name = type.members[index].name;
  path += fmt::format("{}{}", path.empty() ? "" : ".", name.empty() ? fmt::format("member{}", index) : name);
}

/// Empty for a block with no instance name, whose members stand alone in the source.
std::string root_of(const ir::Module& module, ir::VariableId id) {
  const ir::Variable& variable = module.variables[id];
  const std::vector<ir::Member>& members = module.types[variable.type].members;
  return variable.name.empty() && !members.empty() && !members[0].name.empty() ? "" : name_of(module, id);
}

u32 member_at(const ir::Layout& layout, u64 offset) {
  u32 best = 0;
  for (u32 i = 0; i < layout.offsets.size(); ++i)
    if (layout.offsets[i] <= offset && (layout.offsets[i] > layout.offsets[best] || layout.offsets[best] > offset))
      best = i;
  return best;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string name_of(const ir::Module& module, ir::VariableId id) {
  if (!id) return "<device address>";
  const ir::Variable& variable = module.variables[id];
  if (!variable.name.empty()) return variable.name;
  if (has_descriptor(variable.storage)) return fmt::format("<set {} binding {}>", variable.set, variable.binding);
  const char* storage = variable.storage == ir::Storage::Push     ? "push"
                        : variable.storage == ir::Storage::Shared ? "shared"
                                                                  : "private";
  return fmt::format("<{} variable {}>", storage, id.index);
}

Name name_at(const interp::Plan& plan, ir::VariableId variable, u64 offset) {
  const ir::Module& module = plan.module;
  Name name{root_of(module, variable)};
  ir::DataTypeId id = module.variables[variable].type;
  if (interp::is_resource_array(module, id)) {
    name.path += "[_]";
    id = module.types[id].element;
  }
  for (;;) {
    const ir::DataType& type = module.types[id];
    const ir::Layout& layout = plan.layouts[id];
    if (!type.members.empty()) {
      const u32 member = member_at(layout, offset);
      add_member(name.path, type, member);
      offset -= layout.offsets[member];
      id = type.members[member].type;
      continue;
    }
    if (layout.stride == 0) return name;
    const bool is_row_major = type.kind == DataKind::Matrix && plan.layouts[type.element].stride > layout.stride;
    const u64 index = (is_row_major ? offset % plan.layouts[type.element].stride : offset) / layout.stride;
    name.path +=
        type.kind == DataKind::Vector && index < 4 ? fmt::format(".{}", "xyzw"[index]) : fmt::format("[{}]", index);
    if (!name.index) name.index = index;
    offset -= index * layout.stride;
    id = type.element;
  }
}

Name name_of(const interp::Plan& plan, const interp::Action& access, const interp::Stray& stray) {
  const ir::Function& function = *access.function;
  std::vector<const ir::Inst*> steps;
  const ir::Inst* root = &function[access.inst->args[0]];
  for (; info(root->op).imm == ir::Imm::Step; root = &function[root->args[0]]) steps.insert(steps.begin(), root);

  const i32 index = static_cast<i32>(stray.index);
  Name name{root->op == ir::Op::Variable ? root_of(plan.module, stray.variable) : name_of(plan.module, stray.variable),
            index};
  for (const ir::Inst* inst : steps) {
    const auto step = inst->as<ir::Step>();
    const ir::DataType& parent = plan.module.types[step.parent];
    if (inst->op == ir::Op::Member) {
      add_member(name.path, parent, step.index);
      continue;
    }
    const std::optional<u64> constant = function.constant(inst->args[1]);
    const bool has_length = inst->op == ir::Op::Neighbour || parent.kind == DataKind::RuntimeArray ||
                            plan.lengths[step.parent] == stray.length;
    if (has_length && constant.value_or(stray.index) == stray.index) break;
    name.path += constant ? fmt::format("[{}]", *constant) : "[_]";
  }
  name.path += fmt::format("[{}]", index);
  return name;
}

// A `#line` renumbers what follows it, and compilers put one after any lines that they add at the top.
std::string text_of(const ir::Module& module, const ir::SourceLine& line) {
  if (!line.text) return "";
  std::string_view rest = module.strings[line.text], found;
  for (u32 number = 1; !rest.empty();) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    const std::string_view text = trimmed(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (text.starts_with("#line")) {
      const std::string_view digits = trimmed(text.substr(5));
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
    } else if (number++ == line.line) {
      found = text;
    }
  }
  return std::string(found);
}

}  // namespace weft::check
