#include "vulkan/present/saved_frames.h"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <filesystem>

#include "base/output_file.h"
#include "image/png/png.h"

namespace weft::vulkan {

void save_frame(const std::string& folder, const image::Surface& frame, bool is_opaque) {
  static std::atomic<u32> saved = 0;
  // A display shows the codes as they are, whether or not the format calls them sRGB.
  const image::HostImage picture({.format = image::find_format("rgba8"), .extent = {frame.width, frame.height, 1}});
  std::byte* out = picture.data;
  for (u32 y = 0; y < frame.height; ++y) {
    for (u32 x = 0; x < frame.width; ++x) {
      const u32 word = *reinterpret_cast<const u32*>(frame.texel(x, y));
      for (const image::Field field : frame.format->fields)
        *out++ = static_cast<std::byte>((word >> field.offset & field.mask()) * 255 / field.mask());
      if (is_opaque) out[-1] = std::byte{255};
    }
  }
  std::error_code told_by_the_file;
  std::filesystem::create_directories(folder, told_by_the_file);
  OutputFile(fmt::format("{}/{}-{:05}.png", folder, program_invocation_short_name, ++saved)).write(encode_png(picture));
}

}  // namespace weft::vulkan
