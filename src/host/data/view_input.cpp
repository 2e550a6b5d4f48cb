// Sets a view from each kind of source.
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <random>

#include "base/fail.h"
#include "glsl/files.h"
#include "host/data/npy.h"
#include "host/data/raw_bytes.h"
#include "host/data/table.h"
#include "host/data/view.h"
#include "ir/abi.h"

namespace weft::host {
namespace {

constexpr ScalarType kCounterType{ir::Type::I64};

class ViewFiller {
 public:
  ViewFiller(const DataTypes& types, const View& view) : types_(types), view_(view), tail_(types.tail(view.type)) {}

  void fill(const std::string& source) {
    const std::string kind = source.substr(0, source.find(':'));
    if (kind == "zeros" || kind == "ones" || kind == "range" || kind == "random")
      return generate(kind, std::string_view(source).substr(kind.size()));
    if (is_list(source)) return from_text(source, "the list");
    from_file(source);
  }

  /// As check_lines(), and also that a record's fields are in the shader's order.
  void check_rows(const NpyArray& array, std::string_view source) const {
    const ir::DataTypeId row = row_type();
    const std::vector<ir::Member>& members = types_[row].members;
    for (size_t i = 0; i < std::min(array.fields.size(), members.size()); ++i) {
      const auto is_this = [&](const ir::Member& member) { return member.name == array.fields[i]; };
      if (!is_this(members[i]) && std::any_of(members.begin(), members.end(), is_this))
        fail("{} has its field '{}' in another place than the shader has", source, array.fields[i]);
    }
    const u64 wanted = types_.scalar_count(row, 0);
    if (array.shape.size() < 2 || array.item.size() > 1 || wanted == 0 || types_.tail(row)) return;
    if (array.scalar_count == wanted && (!tail_ || array.shape[0] == 1)) return;
    // The last axes make up one row, unless there is only one that counts.
    u64 width = array.item[0].count;
    const auto long_axes = std::count_if(array.shape.begin(), array.shape.end(), [](u64 size) { return size != 1; });
    for (size_t axis = array.shape.size(); axis-- > 1 && width < wanted;) width *= array.shape[axis];
    if (long_axes > 1 && !suits_rows_of(width))
      fail("each element takes {} values, but {} has the shape {}: reshape it to (-1, {}) if its rows are not elements",
           wanted, source, npy_shape(array.shape), wanted);
  }

  void from_npy(const NpyArray& array, std::string_view source) const {
    check_rows(array, source);
    NpyArray::Cursor cursor(array);
    u64 taken = 0;
    write(length_for_scalars(array.scalar_count, source), [&](ScalarType type) {
      const auto [bits, stored_type] = cursor.next();
      const std::optional<u64> converted = convert_scalar(bits, stored_type, type);
      if (!converted)
        fail("value {} of {} is {}, which is not a value of {}", taken, source, format_scalar(bits, stored_type),
             name_of(type));
      ++taken;
      return *converted;
    });
    view_.block->shape = array.shape;
  }

  bool borrow(const NpyArray& array, std::span<std::byte> memory, std::string_view source) const {
    check_rows(array, source);
    const u64 length = length_for_scalars(array.scalar_count, source);
    if (memory.empty() || memory.size() != types_.byte_size(view_.type, length)) return false;
    if (memory.size() > abi::kMaxBufferBytes) fail_too_large();
    // Both layouts repeat, so they agree if they do for as long as it takes both to start again.
    u64 period = 1;
    for (const NpyArray::Run& run : array.item) period += run.count;
    NpyArray::StoredCursor cursor(array);
    bool agrees = true;
    types_.for_each_scalar(view_.type, 0, std::min(length, period),
                           [&](ScalarType type, u64 offset) { agrees &= cursor.next() == std::pair(offset, type); });
    if (!agrees) return false;
    view_.block->lent = memory;
    view_.block->given.push_back({0, ~u64{0}});
    return true;
  }

 private:
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_invalid("`{}` is {}: {}", view_.name, types_.describe(view_.type),
                 fmt::vformat(format, fmt::make_format_args(args...)));
  }

  [[noreturn]] void fail_too_large() const {
    fail_limit("`{}` would be past the limit of {} GiB for a buffer", view_.name, abi::kMaxBufferBytes >> 30);
  }

  /// A list with a slip in it is still a list, so that the message can point at the slip.
  static bool is_list(const std::string& source) {
    const std::vector<std::string_view> words = split_values(source);
    if (std::all_of(words.begin(), words.end(), is_number)) return true;
    std::error_code missing;
    const bool names_file = glsl::has_extension(source, ".npy") || is_text_file(source) || is_raw_file(source) ||
                            std::filesystem::exists(source, missing);
    return !names_file && std::any_of(words.begin(), words.end(), is_number);
  }

  void from_file(const std::string& path) const {
    if (glsl::has_extension(path, ".npz")) fail("{} is an archive: save each array in it with numpy.save", path);
    if (glsl::has_extension(path, ".xlsx") || glsl::has_extension(path, ".ods"))
      fail("{} is a workbook: save it as .csv", path);
    // A .npy file of doubles may be twice the size of its buffer.
    const std::string bytes = glsl::read_file(path, 2 * abi::kMaxBufferBytes + (1 << 20));
    if (bytes.empty()) fail("{} is empty", path);
    if (glsl::has_extension(path, ".npy") || has_npy_magic(bytes)) return from_npy(parse_npy(bytes, path), path);
    if (is_text_file(path)) return from_text(glsl::utf8_text(bytes, path), path);
    check_raw_bytes(bytes, path, holds_floats(view_.type));
    from_bytes(bytes, path);
  }

  /// Makes room for the view, with `length` elements in its runtime array.
  void claim(u64 length) const {
    Block& block = *view_.block;
    const bool is_too_long = tail_ && length > abi::kMaxBufferBytes / tail_->stride;
    const u64 end = view_.offset + types_.byte_size(view_.type, length);
    if (is_too_long || end > abi::kMaxBufferBytes) fail_too_large();
    if (tail_ || block.bytes.size() < end) block.bytes.resize(end);
    block.given.push_back({view_.offset, tail_ ? ~u64{0} : end});
  }

  /// Writes `next(type)` to each scalar.
  void write(u64 length, auto next) const {
    claim(length);
    char* bytes = view_.block->bytes.data();
    types_.for_each_scalar(view_.type, view_.offset, length, [&](ScalarType type, u64 offset) {
      const u64 bits = next(type);
      std::memcpy(bytes + offset, &bits, ir::byte_size(type.type));
    });
  }

  /// The length at which the view takes `count` of `unit`, when it takes `fixed`, and `each` an element.
  u64 length_for(u64 count, u64 fixed, u64 each, std::string_view unit, std::string_view source) const {
    if (each == 0 ? count == fixed : count >= fixed && (count - fixed) % each == 0)
      return each == 0 ? 0 : (count - fixed) / each;
    const std::string wanted = each == 0    ? std::to_string(fixed)
                               : fixed == 0 ? fmt::format("a multiple of {}", each)
                                            : fmt::format("{} plus a multiple of {}", fixed, each);
    fail("it takes {} {}{}, but {} has {}", wanted, unit, wanted == "1" ? "" : "s", source, count);
  }

  u64 length_for_scalars(u64 count, std::string_view source) const {
    const u64 each = tail_ ? types_.scalar_count(tail_->element, 0) : 0;
    return length_for(count, types_.scalar_count(view_.type, 0), each, "value", source);
  }

  void generate(std::string_view kind, std::string_view suffix) const {
    if (!tail_ && !suffix.empty()) fail("its size is fixed, so write `{}` alone", kind);
    const std::optional<u64> length = !tail_ ? 0 : parse_scalar(suffix.substr(!suffix.empty()), kCounterType);
    if (!length) fail("say how many elements it has, as in {}:1024", kind);
    const bool is_random = kind == "random";
    const u64 step = kind == "range";
    u64 counter = kind == "ones";
    std::seed_seq seed(view_.name.begin(), view_.name.end());
    std::mt19937_64 random(seed);
    write(*length, [&](ScalarType type) {
      if (is_random && !ir::is_float(type.type)) return random() & ir::all_ones(type.type);
      if (is_random) return ir::float_bits(type.type, static_cast<double>(random() >> 40) * 0x1p-24);
      const u64 value = std::exchange(counter, counter + step);
      return ir::is_float(type.type) ? ir::float_bits(type.type, static_cast<double>(value)) : value;
    });
  }

  /// Whether rows of this many values are the elements, or else their columns or like parts. The count of all values
  /// can be right by chance: six rows of four also make eight vec3s.
  bool suits_rows_of(u64 width) const {
    if (width == 1 || types_.scalar_count(row_type(), 0) == 1) return true;
    for (ir::DataTypeId id = row_type();;) {
      const ir::DataType& type = types_[id];
      if (types_.scalar_count(id, 0) == width) return true;
      const auto is_like_first = [&](const ir::Member& member) {
        return types_.scalar_count(member.type, 0) == types_.scalar_count(type.members[0].type, 0);
      };
      if (types_.has_elements(id)) {
        id = type.element;
      } else if (!type.members.empty() && std::all_of(type.members.begin(), type.members.end(), is_like_first)) {
        id = type.members[0].type;
      } else {
        return false;
      }
    }
  }

  void check_lines(const TextTable& table, std::string_view source) const {
    const u64 wanted = types_.scalar_count(row_type(), 0);
    if (table.has_empty_last_column && !table.rows.empty() && table.rows[0].width + 1 == wanted)
      fail("`` in {}, line {}, is not a number: every cell needs a value", source, table.rows[0].line);
    if (table.rows.size() < 2 || wanted == 0 || types_.tail(row_type())) return;
    if (table.ragged_row() == nullptr) {
      if (!suits_rows_of(table.rows[0].width) && (tail_ || table.cells.size() != wanted))
        fail("each element takes {} values, but the rows of {} have {}", wanted, source, table.rows[0].width);
      return;
    }
    // Free text may give several elements a line, or an element several lines, but not both at once.
    u64 begun = 0;
    for (const TextTable::Row& row : table.rows) {
      if (begun + row.width > wanted && (begun != 0 || row.width % wanted != 0))
        fail("each element takes {} values, but line {} of {} has {}", wanted, row.line, source, row.width);
      begun = (begun + row.width) % wanted;
    }
  }

  TextTable table_of(std::string_view text, std::string_view source) const {
    try {
      return parse_table(text, source);
    } catch (const Error& error) {
      fail("{}", error.what());
    }
  }

  void from_text(std::string_view text, std::string_view source) const {
    const TextTable table = table_of(text, source);
    check_lines(table, source);
    size_t taken = 0;
    write(length_for_scalars(table.cells.size(), source), [&](ScalarType type) {
      const std::optional<u64> bits = parse_scalar(table.cells[taken], type);
      if (!bits)
        fail("`{}` in {}{} is not a value of {}", table.cells[taken].substr(0, 80), source,
             table.rows.size() > 1 ? fmt::format(", line {},", table.line_of(taken)) : "", name_of(type));
      ++taken;
      return *bits;
    });
  }

  bool holds_floats(ir::DataTypeId id) const {
    if (types_.has_elements(id)) return holds_floats(types_[id].element);
    const std::vector<ir::Member>& members = types_[id].members;
    return is_float(types_[id].scalar) ||
           std::any_of(members.begin(), members.end(), [&](const ir::Member& m) { return holds_floats(m.type); });
  }

  void from_bytes(std::string_view bytes, std::string_view source) const {
    u64 length = 0;
    const u64 size = types_.byte_size(view_.type, 0);
    if (tail_) {
      length = length_for(bytes.size(), tail_->offset, tail_->stride, "byte", source);
    } else if (bytes.size() < size || bytes.size() > (size + 15) / 16 * 16) {  // A host's structure may end in padding.
      length_for(bytes.size(), size, 0, "byte", source);
    }
    claim(length);
    bytes.copy(view_.block->bytes.data() + view_.offset, types_.byte_size(view_.type, length));
  }

  /// The array's element if the view is one array, and otherwise the view's type.
  ir::DataTypeId row_type() const {
    ir::DataTypeId id = view_.type;
    while (types_[id].members.size() == 1) id = types_[id].members[0].type;
    const bool is_array = types_[id].kind == DataTypes::Kind::Array || types_[id].kind == DataTypes::Kind::RuntimeArray;
    return is_array ? types_[id].element : id;
  }

  const DataTypes& types_;
  const View& view_;
  std::optional<DataTypes::Tail> tail_;
};

}  // namespace

void fill_view(const DataTypes& types, const View& view, const std::string& source) {
  ViewFiller(types, view).fill(source);
}

void fill_view(const DataTypes& types, const View& view, const NpyArray& array, std::string_view source) {
  ViewFiller(types, view).from_npy(array, source);
}

bool lend_to_view(const DataTypes& types, const View& view, const NpyArray& array, std::span<std::byte> memory,
                  std::string_view source) {
  return ViewFiller(types, view).borrow(array, memory, source);
}

}  // namespace weft::host
