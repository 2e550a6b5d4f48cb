// Any bytes are a block of every compressed format. Its buffers are no larger than they must be, for the sanitizer.
#include <algorithm>
#include <vector>

#include "image/blocks/block.h"
#include "target.h"

void weft::take(std::string_view input) {
  for (const image::Format& format : image::all_formats()) {
    if (!format.is_compressed()) continue;
    std::vector<std::byte> block(format.bytes);
    std::copy_n(reinterpret_cast<const std::byte*>(input.data()), std::min(input.size(), block.size()), block.begin());
    const size_t size = size_t{format.block[0]} * format.block[1] * format.decoded().bytes;
    std::vector<std::byte> over_zeros(size), over_ones(size, std::byte{0xff});
    decode_block(format, block.data(), over_zeros.data());
    decode_block(format, block.data(), over_ones.data());
    if (over_zeros != over_ones) fail_internal("a block of {} leaves texels unwritten", format.name);
  }
}
