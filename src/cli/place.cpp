#include "cli/place.h"

#include "cli/files.h"
#include "ir/fail.h"

namespace weft::cli {

u64 Place::length(const DataTypes& types) const {
  const std::optional<DataTypes::Tail> tail = types.tail(type);
  if (!tail || block->bytes.size() < offset + tail->offset) return 0;
  return (block->bytes.size() - offset - tail->offset) / tail->stride;
}

Place Place::member(const DataTypes& types, size_t index) const {
  return {block, types[type].members[index].type, offset + types.layout(type).offsets[index],
          fmt::format("{}{}{}", name, name.empty() ? "" : ".", types.member_name(type, index))};
}

Place Place::element(const DataTypes& types, u64 index) const {
  return {block, types[type].element, offset + index * types.layout(type).stride, fmt::format("{}[{}]", name, index)};
}

bool is_table_file(std::string_view path) { return has_extension(path, ".csv") || has_extension(path, ".tsv"); }

bool is_text_file(std::string_view path) { return has_extension(path, ".txt") || is_table_file(path); }

}  // namespace weft::cli
