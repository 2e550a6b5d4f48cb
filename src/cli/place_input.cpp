// Sets a place from each kind of source.
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <random>

#include "cli/files.h"
#include "cli/npy.h"
#include "cli/place.h"
#include "ir/abi.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

constexpr ScalarType kCounterType{ir::Type::I64};
constexpr ScalarType kRealType{ir::Type::F64};

bool is_number(std::string_view word) { return parse_scalar(word, kRealType).has_value(); }

bool is_raw_file(std::string_view path) { return has_extension(path, ".bin") || has_extension(path, ".raw"); }

bool looks_like_numbers(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 256);
  return start.find_first_not_of("0123456789+-.eE[],; \t\r\n") == std::string_view::npos &&
         start.find_first_of("0123456789") != std::string_view::npos &&
         start.find_first_of(",; \t\r\n") != std::string_view::npos;
}

/// Where a text has both semicolons and commas, a comma may mark a fraction or thousands, so the semicolons stay to
/// be refused.
std::vector<std::string_view> split_cells(std::string_view text) {
  std::vector<std::string_view> cells = split_values(text, text.find(',') == std::string_view::npos ? ';' : ',');
  for (std::string_view& cell : cells)
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) cell = cell.substr(1, cell.size() - 2);
  return cells;
}

/// What to do about a word of a text that is not a number.
std::string_view advice_on(std::string_view word, bool is_first) {
  if (word.empty()) return ": every cell needs a value";
  if (word.find_first_of(";\"") != std::string_view::npos) return ": write no comma within a number";
  return is_first ? ": leave out any header" : "";
}

class PlaceFiller {
 public:
  PlaceFiller(const DataTypes& types, const Place& place)
      : types_(types), place_(place), tail_(types.tail(place.type)) {}

  void fill(const std::string& source) {
    const std::string kind = source.substr(0, source.find(':'));
    if (kind == "zeros" || kind == "ones" || kind == "range" || kind == "random")
      return generate(kind, std::string_view(source).substr(kind.size()));
    if (is_list(source)) return from_text(source, "the list");
    from_file(source);
  }

 private:
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_invalid("`{}` is {}: {}", place_.name, types_.describe(place_.type),
                 fmt::vformat(format, fmt::make_format_args(args...)));
  }

  /// A list with a slip in it is still a list, so that the message can point at the slip.
  static bool is_list(const std::string& source) {
    const std::vector<std::string_view> words = split_values(source);
    if (std::all_of(words.begin(), words.end(), is_number)) return true;
    std::error_code missing;
    const bool names_file = has_extension(source, ".npy") || is_text_file(source) || is_raw_file(source) ||
                            std::filesystem::exists(source, missing);
    return !names_file && std::any_of(words.begin(), words.end(), is_number);
  }

  void from_file(const std::string& path) const {
    if (has_extension(path, ".npz")) fail("{} is an archive: save each array in it with numpy.save", path);
    if (has_extension(path, ".xlsx") || has_extension(path, ".ods")) fail("{} is a workbook: save it as .csv", path);
    // A .npy file of doubles may be twice the size of its buffer.
    const std::string bytes = read_file(path, 2 * abi::kMaxBufferBytes + (1 << 20));
    if (bytes.empty()) fail("{} is empty", path);
    if (has_extension(path, ".npy") || has_npy_magic(bytes)) return from_npy(parse_npy(bytes, path), path);
    if (is_text_file(path)) return from_text(utf8_text(bytes, path), path);
    if (!is_raw_file(path) && looks_like_numbers(bytes))
      fail("{} looks like numbers in text: name it *.txt to read them, or *.bin to take its bytes", path);
    from_bytes(bytes, path);
  }

  /// Makes room for the place, with `length` elements in its runtime array.
  void claim(u64 length) const {
    Block& block = *place_.block;
    const bool is_too_long = tail_ && length > abi::kMaxBufferBytes / tail_->stride;
    const u64 end = place_.offset + types_.byte_size(place_.type, length);
    if (is_too_long || end > abi::kMaxBufferBytes)
      fail_limit("`{}` would be past the limit of {} GiB for a buffer", place_.name, abi::kMaxBufferBytes >> 30);
    if (tail_ || block.bytes.size() < end) block.bytes.resize(end);
    block.given.push_back({place_.offset, tail_ ? ~u64{0} : end});
  }

  /// Writes `next(type)` to each scalar.
  void write(u64 length, auto next) const {
    claim(length);
    char* bytes = place_.block->bytes.data();
    types_.for_each_scalar(place_.type, place_.offset, length, [&](ScalarType type, u64 offset) {
      const u64 bits = next(type);
      std::memcpy(bytes + offset, &bits, ir::byte_size(type.type));
    });
  }

  /// The length at which the place takes `count` of `unit`, when it takes `fixed`, and `each` an element.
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
    return length_for(count, types_.scalar_count(place_.type, 0), each, "value", source);
  }

  void generate(std::string_view kind, std::string_view suffix) const {
    if (!tail_ && !suffix.empty()) fail("its size is fixed, so write `{}` alone", kind);
    const std::optional<u64> length = !tail_ ? 0 : parse_scalar(suffix.substr(!suffix.empty()), kCounterType);
    if (!length) fail("say how many elements it has, as in {}:1024", kind);
    const bool is_random = kind == "random";
    const u64 step = kind == "range";
    u64 counter = kind == "ones";
    std::seed_seq seed(place_.name.begin(), place_.name.end());
    std::mt19937_64 random(seed);
    write(*length, [&](ScalarType type) {
      if (is_random && !ir::is_float(type.type)) return random() & ir::all_ones(type.type);
      if (is_random) return ir::float_bits(type.type, static_cast<double>(random() >> 40) * 0x1p-24);
      const u64 value = std::exchange(counter, counter + step);
      return ir::is_float(type.type) ? ir::float_bits(type.type, static_cast<double>(value)) : value;
    });
  }

  // The count of values can be right by chance: six rows of four also make eight vec3s.
  void check_lines(std::string_view text, std::string_view source) const {
    const u64 wanted = types_.scalar_count(row_type(), 0);
    u64 first_width = 0;
    for (u64 number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      const u64 width = split_cells(line).size();
      if (width == 0 || width == first_width) continue;
      if (first_width != 0)
        fail("the rows of {} have {} values, but line {} has {}", source, first_width, number, width);
      if (wanted != 0 && width % wanted != 0 && wanted % width != 0)
        fail("each element takes {} values, but the rows of {} have {}", wanted, source, width);
      first_width = width;
    }
  }

  void from_text(std::string_view text, std::string_view source) const {
    const std::vector<std::string_view> words = split_cells(text);
    const bool has_lines = text.find('\n') != std::string_view::npos;
    const auto refuse = [&](std::string_view word, std::string_view wanted) {
      const auto line = 1 + std::count(text.data(), word.data(), '\n');
      fail("`{}` in {}{} is not {}", word.substr(0, 80), source, has_lines ? fmt::format(", line {},", line) : "",
           wanted);
    };
    for (const std::string_view word : words)
      if (!is_number(word)) refuse(word, fmt::format("a number{}", advice_on(word, has_lines && word == words[0])));
    if (is_table_file(source) && !types_.tail(row_type())) check_lines(text, source);
    size_t taken = 0;
    write(length_for_scalars(words.size(), source), [&](ScalarType type) {
      const std::optional<u64> bits = parse_scalar(words[taken], type);
      if (!bits) refuse(words[taken], "a value of " + name_of(type));
      ++taken;
      return *bits;
    });
  }

  void from_bytes(std::string_view bytes, std::string_view source) const {
    u64 length = 0;
    const u64 size = types_.byte_size(place_.type, 0);
    if (tail_) {
      length = length_for(bytes.size(), tail_->offset, tail_->stride, "byte", source);
    } else if (bytes.size() < size || bytes.size() > (size + 15) / 16 * 16) {  // A host's structure may end in padding.
      length_for(bytes.size(), size, 0, "byte", source);
    }
    claim(length);
    bytes.copy(place_.block->bytes.data() + place_.offset, types_.byte_size(place_.type, length));
  }

  /// The array's element if the place is one array, and otherwise the place's type.
  ir::DataTypeId row_type() const {
    ir::DataTypeId id = place_.type;
    while (types_[id].members.size() == 1) id = types_[id].members[0].type;
    const bool is_array = types_[id].kind == DataTypes::Kind::Array || types_[id].kind == DataTypes::Kind::RuntimeArray;
    return is_array ? types_[id].element : id;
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
    u64 width = array.item[0].count;
    for (size_t axis = array.shape.size(); axis-- > 1 && width < wanted;) width *= array.shape[axis];
    if (width % wanted != 0 && array.scalar_count != wanted)
      fail("each element takes {} values, but {} has the shape {}", wanted, source, npy_shape(array.shape));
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
    place_.block->shape = array.shape;
  }

  const DataTypes& types_;
  const Place& place_;
  std::optional<DataTypes::Tail> tail_;
};

}  // namespace

void fill_place(const DataTypes& types, const Place& place, const std::string& source) {
  PlaceFiller(types, place).fill(source);
}

}  // namespace weft::cli
