// Prints a view, or encodes it as a file.
#include <cstring>
#include <numeric>

#include "base/fail.h"
#include "glsl/files.h"
#include "host/data/npy.h"
#include "host/data/table.h"
#include "host/data/view.h"

namespace weft::host {
namespace {

class ViewEncoder {
 public:
  ViewEncoder(const DataTypes& types, const View& view)
      : types_(types), view_(view), length_(view.length(types)), bytes_(view.block->bytes) {
    if (view.offset + types.byte_size(view.type, length_) > bytes_.size())
      fail_invalid("`{}` is not within what the shader was given", view.name);
  }

  std::string printed(u64 most_elements) {
    most_elements_ = most_elements;
    out_ = view_.name + " = ";
    print(view_.type, view_.offset, true);
    return std::move(out_ += '\n');
  }

  std::string raw() const { return bytes_.substr(view_.offset, types_.byte_size(view_.type, length_)); }

  /// A line for each element of the outermost array.
  std::string text(char separator) {
    std::vector<u64> shape;
    peel(view_.type, shape);
    const u64 count = types_.scalar_count(view_.type, length_);
    const u64 in_line = shape.empty() || count == 0 ? count : count / shape[0];
    u64 written = 0;
    types_.for_each_scalar(view_.type, view_.offset, length_, [&](ScalarType type, u64 offset) {
      out_.append(scalar_text(type, offset)) += ++written % in_line == 0 ? '\n' : separator;
    });
    return std::move(out_);
  }

  std::string npy() {
    std::vector<u64> shape;
    const ir::DataTypeId item = peel(view_.type, shape);
    const std::optional<ScalarType> only = only_scalar_type(item);
    if (only && types_[item].kind == Kind::Struct) shape.push_back(types_.scalar_count(item, length_));
    const std::vector<u64>& given = view_.block->shape;
    if (!given.empty() && product(given) == product(shape) && given.size() > shape.size()) shape = given;

    out_ = npy_header(only ? npy_dtype(*only) : fields_dtype(item), shape);
    types_.for_each_scalar(view_.type, view_.offset, length_, [&](ScalarType type, u64 offset) {
      out_.append(bytes_.data() + offset, ir::byte_size(type.type));
    });
    return std::move(out_);
  }

 private:
  using Kind = DataTypes::Kind;

  static u64 product(const std::vector<u64>& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), u64{1}, std::multiplies());
  }

  std::string scalar_text(ScalarType type, u64 offset) const {
    u64 bits = 0;
    std::memcpy(&bits, bytes_.data() + offset, ir::byte_size(type.type));
    return format_scalar(bits, type);
  }

  void print(ir::DataTypeId id, u64 offset, bool is_outermost) {
    const ir::DataType& type = types_[id];
    if (types_.has_elements(id)) return print_elements(id, offset, is_outermost);
    if (type.kind != Kind::Struct) return void(out_ += scalar_text(types_.scalar_type(id), offset));
    out_ += '{';
    for (size_t i = 0; i < type.members.size(); ++i) {
      out_ += fmt::format("{}{}: ", i == 0 ? "" : ", ", types_.member_name(id, i));
      print(type.members[i].type, offset + types_.layout(id).offsets[i], false);
    }
    out_ += '}';
  }

  void print_elements(ir::DataTypeId id, u64 offset, bool is_outermost) {
    const ir::DataType& type = types_[id];
    const bool is_array = type.kind == Kind::Array || type.kind == Kind::RuntimeArray;
    const bool is_tall = is_outermost && is_array && types_[type.element].kind != Kind::Scalar;
    const u64 count = types_.element_count(id, length_);
    out_ += is_array ? '[' : '(';
    for (u64 i = 0; i < count; ++i) {
      out_.append(i == 0 ? "" : ",").append(is_tall ? "\n  " : i == 0 ? "" : " ");
      if (i == most_elements_) {
        out_ += fmt::format("... {} more", count - i);
        break;
      }
      print(type.element, offset + i * types_.layout(id).stride, false);
    }
    out_ += !is_array ? ")" : is_tall && count != 0 ? "\n]" : "]";
  }

  /// Adds the type's axes to `shape`, and returns the scalar or structure that is left.
  ir::DataTypeId peel(ir::DataTypeId id, std::vector<u64>& shape) const {
    if (types_[id].members.size() == 1) return peel(types_[id].members[0].type, shape);
    if (!types_.has_elements(id)) return id;
    shape.push_back(types_.element_count(id, length_));
    return peel(types_[id].element, shape);
  }

  std::optional<ScalarType> only_scalar_type(ir::DataTypeId id) const {
    if (types_.has_elements(id)) return only_scalar_type(types_[id].element);
    if (types_[id].kind != Kind::Struct) return types_.scalar_type(id);
    std::optional<ScalarType> only;
    for (const ir::Member& member : types_[id].members) {
      const std::optional<ScalarType> own = only_scalar_type(member.type);
      if (!own || (only && only != own)) return std::nullopt;
      only = own;
    }
    return only;
  }

  std::string fields_dtype(ir::DataTypeId id) const {
    if (types_[id].kind != Kind::Struct) return npy_dtype(types_.scalar_type(id));
    std::string fields;
    for (size_t i = 0; i < types_[id].members.size(); ++i) {
      std::vector<u64> shape;
      const std::string dtype = fields_dtype(peel(types_[id].members[i].type, shape));
      std::string name = types_.member_name(id, i);
      std::erase_if(name, [](unsigned char c) { return c < ' ' || c == '\'' || c == '\\'; });
      fields +=
          fmt::format("{}('{}', {}{})", i == 0 ? "" : ", ", name, dtype, shape.empty() ? "" : ", " + npy_shape(shape));
    }
    return "[" + fields + "]";
  }

  const DataTypes& types_;
  const View& view_;
  u64 length_;
  const std::string& bytes_;
  u64 most_elements_ = 0;
  std::string out_;
};

}  // namespace

std::string format_view(const DataTypes& types, const View& view, u64 most_elements) {
  const ir::DataType& type = types[view.type];
  if (!type.is_block) return ViewEncoder(types, view).printed(most_elements);
  std::string lines;
  for (size_t i = 0; i < type.members.size(); ++i) {
    View member = view.member(types, i);
    if (type.members.size() == 1 && !view.name.empty()) member.name = view.name;
    lines += ViewEncoder(types, member).printed(most_elements);
  }
  return lines;
}

void store_view(const DataTypes& types, const View& view, const NpyArray& array, std::span<std::byte> memory) {
  NpyArray::StoredCursor cursor(array);
  types.for_each_scalar(view.type, view.offset, view.length(types), [&](ScalarType type, u64 offset) {
    const auto [place, stored] = cursor.next();
    u64 bits = 0;
    std::memcpy(&bits, view.block->bytes.data() + offset, ir::byte_size(type.type));
    const std::optional<u64> converted = convert_scalar(bits, type, stored);
    if (!converted || (array.is_boolean && *converted > 1))
      fail_invalid("`{}` is {}: it now holds {}, which its array of {} cannot", view.name, types.describe(view.type),
                   format_scalar(bits, type), array.is_boolean ? "bool" : name_of(stored));
    if (place + ir::byte_size(stored.type) > memory.size())
      fail_invalid("`{}` was set again, to more values", view.name);
    std::memcpy(memory.data() + place, &*converted, ir::byte_size(stored.type));
  });
}

std::string encode_view(const DataTypes& types, const View& view, const std::string& path) {
  ViewEncoder encoder(types, view);
  if (glsl::has_extension(path, ".npy")) return encoder.npy();
  return is_text_file(path) ? encoder.text(glsl::has_extension(path, ".tsv") ? '\t' : ',') : encoder.raw();
}

}  // namespace weft::host
