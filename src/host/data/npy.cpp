#include "host/data/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/fail.h"

namespace weft::host {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr u64 kMaxNpyCount = u64{1} << 40;
constexpr size_t kMaxNpyRuns = 1 << 16;
constexpr u32 kMaxNpyNesting = 32;
constexpr size_t kMaxNpyAxes = 64;

/// An item as the file has it.
struct StoredItem {
  struct Run : NpyArray::Run {
    bool is_swapped = false;
  };
  std::vector<Run> runs;
  std::vector<std::string> fields;
  u64 size = 0;
  bool is_boolean = false;
};

/// Reads the Python literal that describes the array.
class NpyHeader {
 public:
  NpyHeader(std::string_view text, std::string_view name) : rest_(text), name_(name) {
    u32 keys_seen = 0;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        item = dtype(0);
      } else if (key == "shape") {
        shape = tuple();
      } else if (key == "fortran_order") {
        is_fortran = accept("True");
        if (!is_fortran) expect("False");
      } else {
        fail_invalid("{}: the .npy header has the unknown key '{}'", name_, key);
      }
      keys_seen |= key == "descr" ? 1 : key == "shape" ? 2 : 4;
    });
    if (keys_seen != 7) fail_invalid("{}: the .npy header lacks 'descr', 'shape' or 'fortran_order'", name_);
  }

  u64 product(u64 a, u64 b) const {
    if (b != 0 && a > kMaxNpyCount / b) fail_limit("{}: the .npy header describes over 2^40 bytes", name_);
    return a * b;
  }

  u64 product(std::span<const u64> sizes) const {
    u64 count = 1;
    for (const u64 size : sizes) count = product(count, size);
    return count;
  }

  StoredItem item;
  std::vector<u64> shape;
  bool is_fortran = false;

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    fail_invalid("{}: the .npy header is damaged: expected {}", name_, expected);
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("`{}`", token));
  }

  void items_until(std::string_view close, auto read_item) {
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  std::vector<u64> tuple() {
    std::vector<u64> sizes;
    expect("(");
    items_until(")", [&] {
      if (sizes.size() == kMaxNpyAxes) fail_limit("{}: the array has over {} axes", name_, kMaxNpyAxes);
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), sizes.emplace_back());
      if (error != std::errc()) fail("a size");
      rest_ = {end, rest_.end()};
      accept("L");  // Python 2's long integers
    });
    return sizes;
  }

  StoredItem plain_dtype(std::string_view text, bool may_be_padding) const {
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0);
    u32 size = 0;
    const bool has_size = code.size() > 1 && std::from_chars(code.begin() + 1, code.end(), size).ptr == code.end();
    const char kind = has_size ? code[0] : '?';
    if (kind == 'V' && may_be_padding) return {.size = size};
    const u32 count = kind == 'c' ? 2 : 1;
    const bool is_real = kind == 'f' || kind == 'c';
    const ir::Type type = is_real ? ir::float_type(size / count * 8) : ir::int_type(size * 8);
    if ((!is_real && kind != 'i' && kind != 'u' && kind != 'b') || ir::byte_size(type) * count != size)
      fail_unsupported("{}: a shader has no type for the dtype '{}': use integers or floats of up to 64 bits", name_,
                       text);
    return {.runs = {{{{type, kind == 'i'}, count}, text[0] == '>'}}, .size = size, .is_boolean = kind == 'b'};
  }

  void append_field(StoredItem& record, const StoredItem& field, u64 count) const {
    const bool is_dense =
        field.runs.size() == 1 && field.runs[0].count * byte_size(field.runs[0].type.type) == field.size;
    const u64 copies = field.runs.empty() ? 0 : is_dense ? std::min<u64>(count, 1) : count;
    const u64 size = product(1, record.size + product(field.size, count));
    if (record.runs.size() + product(copies, field.runs.size()) > kMaxNpyRuns)
      fail_limit("{}: the dtype has over {} fields", name_, kMaxNpyRuns);
    for (u64 copy = 0; copy < copies; ++copy) {
      for (StoredItem::Run run : field.runs) {
        run.offset += record.size + copy * field.size;
        if (is_dense) run.count *= count;
        record.runs.push_back(run);
      }
    }
    record.size = size;
  }

  StoredItem dtype(u32 depth, bool may_be_padding = false) {
    if (!accept("[")) return plain_dtype(string(), may_be_padding);
    if (depth == kMaxNpyNesting) fail_limit("{}: the dtype nests deeper than {}", name_, kMaxNpyNesting);
    StoredItem record;
    items_until("]", [&] {
      expect("(");
      const std::string_view field_name = string();
      if (!field_name.empty()) record.fields.emplace_back(field_name);
      expect(",");
      const StoredItem field = dtype(depth + 1, field_name.empty());
      append_field(record, field, accept(",") ? product(tuple()) : 1);
      expect(")");
    });
    return record;
  }

  std::string_view rest_, name_;
};

/// Calls `visit` with where each item is in the file, taking the items in C order.
void for_each_stored_index(const NpyHeader& header, u64 count, auto visit) {
  std::vector<u64> at(header.shape.size()), strides{1};
  for (const u64 size : header.shape) strides.push_back(strides.back() * size);
  u64 index = 0;
  for (u64 i = 0; i < count; ++i) {
    visit(header.is_fortran ? index : i);
    for (size_t axis = at.size(); header.is_fortran && axis-- > 0;) {
      index += strides[axis];
      if (++at[axis] < header.shape[axis]) break;
      index -= strides[axis + 1];
      at[axis] = 0;
    }
  }
}

std::string packed_data(const NpyHeader& header, u64 count, std::string_view stored) {
  std::string data(stored.size(), '\0');
  char* next = data.data();
  for_each_stored_index(header, count, [&](u64 index) {
    for (const StoredItem::Run& run : header.item.runs) {
      const u32 size = ir::byte_size(run.type.type);
      const char* from = stored.data() + index * header.item.size + run.offset;
      for (u64 i = 0; i < run.count; ++i, from += size)
        next = run.is_swapped ? std::reverse_copy(from, from + size, next) : std::copy_n(from, size, next);
    }
  });
  data.resize(next - data.data());
  return data;
}

NpyArray described(const NpyHeader& header, std::string_view name) {
  if (header.item.runs.empty()) fail_invalid("{}: the dtype has no numbers", name);
  NpyArray array{.shape = header.shape,
                 .item = {header.item.runs.begin(), header.item.runs.end()},
                 .fields = header.item.fields,
                 .is_boolean = header.item.is_boolean,
                 .stored_item_bytes = header.item.size};
  for (const NpyArray::Run& run : array.item) array.scalar_count += header.product(header.shape) * run.count;
  return array;
}

}  // namespace

std::pair<u64, ScalarType> NpyArray::StoredCursor::next() {
  const Run& run = array_.item[run_];
  const u64 offset = item_ * array_.stored_item_bytes + run.offset + taken_ * ir::byte_size(run.type.type);
  if (++taken_ == run.count) {
    taken_ = 0;
    run_ = (run_ + 1) % array_.item.size();
    item_ += run_ == 0;
  }
  return {offset, run.type};
}

std::pair<u64, ScalarType> NpyArray::Cursor::next() {
  const Run& run = array_.item[run_];
  u64 bits = 0;
  std::memcpy(&bits, array_.data.data() + offset_, ir::byte_size(run.type.type));
  offset_ += ir::byte_size(run.type.type);
  if (++taken_ == run.count) {
    taken_ = 0;
    run_ = run_ + 1 == array_.item.size() ? 0 : run_ + 1;
  }
  return {bits, run.type};
}

bool has_npy_magic(std::string_view bytes) { return bytes.starts_with(kNpyMagic); }

NpyArray parse_npy(std::string_view bytes, std::string_view name) {
  if (!has_npy_magic(bytes)) fail_invalid("{} is not a .npy file: it does not start with the magic string", name);
  const auto take = [&](size_t size) {
    if (size > bytes.size()) fail_invalid("{} ends within its .npy header", name);
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  };
  const u32 version = static_cast<u8>(take(kNpyMagic.size() + 2)[kNpyMagic.size()]);
  if (version < 1 || version > 3) fail_unsupported("{} is .npy version {}; Weft reads 1 to 3", name, version);
  u32 header_size = 0;
  const std::string_view size_bytes = take(version == 1 ? 2 : 4);
  std::memcpy(&header_size, size_bytes.data(), size_bytes.size());

  const std::string_view header = take(header_size);
  return unpack_npy(header, bytes, name);
}

NpyArray describe_npy(std::string_view header, std::string_view name) {
  return described(NpyHeader(header, name), name);
}

NpyArray unpack_npy(std::string_view header, std::string_view stored, std::string_view name) {
  const NpyHeader parsed(header, name);
  NpyArray array = described(parsed, name);
  const u64 count = parsed.product(parsed.shape);
  if (const u64 size = parsed.product(count, parsed.item.size); size != stored.size())
    fail_invalid("{} has {} bytes of data, but its shape {} needs {}", name, stored.size(), npy_shape(parsed.shape),
                 size);
  array.data = packed_data(parsed, count, stored);
  return array;
}

std::string npy_dtype(ScalarType type) {
  const u32 size = ir::byte_size(type.type);
  const char integer = type.is_signed ? 'i' : 'u';
  return fmt::format("'{}{}{}'", size == 1 ? '|' : '<', ir::is_float(type.type) ? 'f' : integer, size);
}

std::string npy_shape(std::span<const u64> shape) {
  std::string text;
  for (const u64 size : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return fmt::format("({}{})", text, shape.size() == 1 ? "," : "");
}

std::string npy_header(std::string_view dtype, std::span<const u64> shape) {
  constexpr size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", dtype, npy_shape(shape));
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; });
  const char version = is_ascii && text.size() + kAlignment <= 0xffff ? 1 : 3;
  std::string header = std::string(kNpyMagic) + version + '\0';
  const size_t size_bytes = version == 1 ? 2 : 4;
  text.append(kAlignment - 1 - (header.size() + size_bytes + text.size()) % kAlignment, ' ') += '\n';
  for (size_t i = 0; i < size_bytes; ++i) header += static_cast<char>(text.size() >> 8 * i);
  return header + text;
}

}  // namespace weft::host
