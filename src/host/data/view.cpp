#include "host/data/view.h"

#include <algorithm>

#include "base/fail.h"
#include "binding/descriptors.h"

namespace weft::host {

u64 View::length(const DataTypes& types) const {
  const std::optional<DataTypes::Tail> tail = types.tail(type);
  if (!tail || block->bytes.size() < offset + tail->offset) return 0;
  return (block->bytes.size() - offset - tail->offset) / tail->stride;
}

View View::member(const DataTypes& types, size_t index) const {
  return {block, types[type].members[index].type, offset + types.layout(type).offsets[index],
          fmt::format("{}{}{}", name, name.empty() ? "" : ".", types.member_name(type, index))};
}

View View::element(const DataTypes& types, u64 index) const {
  return {block, types[type].element, offset + index * types.layout(type).stride, fmt::format("{}[{}]", name, index)};
}

View View::follow(const DataTypes& types, std::string_view path) const {
  View view = *this;
  while (true) {
    if (types[view.type].kind == DataTypes::Kind::Address) {
      Block& holder = *view.block;
      holder.bytes.resize(std::max<u64>(holder.bytes.size(), view.offset + sizeof(u64)));
      view = {&holder.referents[view.offset], types[view.type].element, 0, view.name};
    }
    if (path.empty()) return view;
    const std::string_view step = path;
    if (const std::optional<u32> index = binding::take_index(path)) {
      while (types[view.type].members.size() == 1) view = view.member(types, 0);
      if (types.has_elements(view.type) && *index < types.element_count(view.type, view.length(types))) {
        view = view.element(types, *index);
        continue;
      }
    } else {
      path.remove_prefix(path.starts_with('.'));
      if (const std::optional<size_t> member = find_member(types[view.type], binding::take_word(path))) {
        view = view.member(types, *member);
        continue;
      }
    }
    fail_invalid("`{}` is {}: it has no `{}`", view.name, types.describe(view.type),
                 step.substr(step.starts_with('.')));
  }
}

std::optional<size_t> find_member(const ir::DataType& type, std::string_view name) {
  for (size_t i = 0; i < type.members.size(); ++i)
    if (!name.empty() && (type.members[i].name == name || std::to_string(i) == name)) return i;
  return std::nullopt;
}

}  // namespace weft::host
