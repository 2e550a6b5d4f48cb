#include "spirv/binary.h"

#include "spirv/reader.h"

namespace weft::spirv {

Binary::Binary(std::span<const u32> words) : words_(words) {
  constexpr u32 kMaxIdBound = 0x3fffff;  // SPIR-V's own limit
  if (words.size() < kHeaderWords) fail_invalid("invalid SPIR-V: {} words are too few for a header", words.size());
  if (words.size() > kMaxWords) fail_limit("the module has {} words, past the limit of {}", words.size(), kMaxWords);
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (const u32 word : words) swapped_.push_back(__builtin_bswap32(word));
    words_ = swapped_;
  }
  if (words_[0] != spv::MagicNumber) fail_invalid("invalid SPIR-V: it does not start with the magic number");
  if (version() < 0x10000 || version() > 0x10600)
    fail_unsupported("SPIR-V {}.{} is not supported; 1.0 to 1.6 are", version() >> 16, version() >> 8 & 0xff);
  if (id_bound() > kMaxIdBound) fail_limit("the id bound is {}, past the limit of {}", id_bound(), kMaxIdBound);
}

void Binary::fail_length(u32 offset) const {
  const u32 length = words_[offset] >> spv::WordCountShift;
  fail_invalid("the instruction at word {} {}", offset, length == 0 ? "has no length" : "runs past the module's end");
}

}  // namespace weft::spirv
