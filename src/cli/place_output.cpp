// Prints a place, or encodes it as a file.
#include <cstring>
#include <numeric>

#include "cli/files.h"
#include "cli/npy.h"
#include "cli/place.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

class PlaceEncoder {
 public:
  PlaceEncoder(const DataTypes& types, const Place& place)
      : types_(types), place_(place), length_(place.length(types)), bytes_(place.block->bytes) {
    if (place.offset + types.byte_size(place.type, length_) > bytes_.size())
      fail_invalid("`{}` is not within what the shader was given", place.name);
  }

  std::string printed(u64 most_elements) {
    most_elements_ = most_elements;
    out_ = place_.name + " = ";
    print(place_.type, place_.offset, true);
    return std::move(out_ += '\n');
  }

  std::string raw() const { return bytes_.substr(place_.offset, types_.byte_size(place_.type, length_)); }

  /// A line for each element of the outermost array.
  std::string text(char separator) {
    std::vector<u64> shape;
    peel(place_.type, shape);
    const u64 count = types_.scalar_count(place_.type, length_);
    const u64 in_line = shape.empty() || count == 0 ? count : count / shape[0];
    u64 written = 0;
    types_.for_each_scalar(place_.type, place_.offset, length_, [&](ScalarType type, u64 offset) {
      out_.append(scalar_text(type, offset)) += ++written % in_line == 0 ? '\n' : separator;
    });
    return std::move(out_);
  }

  std::string npy() {
    std::vector<u64> shape;
    const ir::DataTypeId item = peel(place_.type, shape);
    const std::optional<ScalarType> only = only_scalar_type(item);
    if (only && types_[item].kind == Kind::Struct) shape.push_back(types_.scalar_count(item, length_));
    const std::vector<u64>& given = place_.block->shape;
    if (!given.empty() && product(given) == product(shape) && given.size() > shape.size()) shape = given;

    out_ = npy_header(only ? npy_dtype(*only) : fields_dtype(item), shape);
    types_.for_each_scalar(place_.type, place_.offset, length_, [&](ScalarType type, u64 offset) {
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
  const Place& place_;
  u64 length_;
  const std::string& bytes_;
  u64 most_elements_ = 0;
  std::string out_;
};

}  // namespace

std::string format_place(const DataTypes& types, const Place& place, u64 most_elements) {
  const ir::DataType& type = types[place.type];
  if (!type.is_block) return PlaceEncoder(types, place).printed(most_elements);
  std::string lines;
  for (size_t i = 0; i < type.members.size(); ++i) {
    Place member = place.member(types, i);
    if (type.members.size() == 1 && !place.name.empty()) member.name = place.name;
    lines += PlaceEncoder(types, member).printed(most_elements);
  }
  return lines;
}

std::string encode_place(const DataTypes& types, const Place& place, const std::string& path) {
  PlaceEncoder encoder(types, place);
  if (has_extension(path, ".npy")) return encoder.npy();
  return is_text_file(path) ? encoder.text(has_extension(path, ".tsv") ? '\t' : ',') : encoder.raw();
}

}  // namespace weft::cli
