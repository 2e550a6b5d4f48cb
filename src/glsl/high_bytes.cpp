#include "glsl/high_bytes.h"

#include <cstring>
#include <spirv/unified1/spirv.hpp>

namespace weft::glsl {
namespace {

// A hidden byte is this mark, and then a letter for each half of it.
constexpr char kMark = 0x7f;
constexpr size_t kSpelledLength = 3;

/// Takes from `text` all but a hidden byte that is cut short.
std::string take_restored(std::string& text) {
  std::string restored;
  size_t at = 0;
  while (at < text.size() && (text[at] != kMark || at + kSpelledLength <= text.size())) {
    const bool is_hidden = text[at] == kMark;
    restored += is_hidden ? static_cast<char>(16 * (text[at + 1] - 'a') + text[at + 2] - 'a') : text[at];
    at += is_hidden ? kSpelledLength : 1;
  }
  text.erase(0, at);
  return restored;
}

/// The word at which the instruction's text starts, or 0 for one that has none.
u32 start_of_text(u32 opcode) {
  return opcode == spv::OpSource ? 4 : opcode == spv::OpString ? 2 : opcode == spv::OpSourceContinued ? 1 : 0;
}

}  // namespace

std::string hide_high_bytes(std::string_view text) {
  std::string hidden;
  for (const char c : text) {
    const auto byte = static_cast<u8>(c);
    if (byte < kMark) {
      hidden += c;
    } else {
      hidden += {kMark, static_cast<char>('a' + byte / 16), static_cast<char>('a' + byte % 16)};
    }
  }
  return hidden;
}

std::string restore_high_bytes(std::string_view text) {
  std::string left(text);
  return take_restored(left);
}

std::vector<u32> restore_high_bytes(std::span<const u32> words) {
  constexpr size_t kHeaderWords = 5;
  std::vector<u32> out(words.begin(), words.begin() + kHeaderWords);
  std::string left;  // a long source is cut into several instructions, at any byte
  for (words = words.subspan(kHeaderWords); !words.empty(); words = words.subspan(words[0] >> spv::WordCountShift)) {
    const u32 opcode = words[0] & spv::OpCodeMask, count = words[0] >> spv::WordCountShift;
    const u32 start = start_of_text(opcode);
    const bool has_text = start != 0 && start < count;
    const size_t first = out.size();
    out.insert(out.end(), words.begin(), words.begin() + (has_text ? start : count));
    if (!has_text) continue;

    if (opcode != spv::OpSourceContinued) left.clear();
    const std::string text = take_restored(left += reinterpret_cast<const char*>(&words[start]));
    out.resize(out.size() + text.size() / 4 + 1);
    std::memcpy(&out[first + start], text.data(), text.size());
    out[first] = static_cast<u32>(out.size() - first) << spv::WordCountShift | opcode;
  }
  return out;
}

}  // namespace weft::glsl
