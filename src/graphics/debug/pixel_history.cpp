#include "graphics/debug/pixel_history.h"

#include <fmt/format.h>

#include <bit>

namespace weft::graphics {
namespace {

using Fate = Fragment::Fate;

std::string attachment_name(u32 number) {
  return number == kDepthNumber ? "depth" : number == kStencilNumber ? "stencil" : fmt::format("colour {}", number);
}

std::string texel_text(const image::Format& format, const image::Texel& texel, u32 components) {
  if (format.aspect == image::Format::Aspect::Depth) return fmt::format("{}", std::bit_cast<float>(texel[0]));
  if (format.aspect == image::Format::Aspect::Stencil) return std::to_string(texel[0]);
  std::vector<std::string> parts;
  for (const u32 bits : std::span(texel).first(components)) {
    if (!format.is_integer()) {
      parts.push_back(fmt::format("{:.4g}", std::bit_cast<float>(bits)));
    } else {
      parts.push_back(format.encoding == image::Encoding::Sint ? std::to_string(static_cast<i32>(bits))
                                                               : std::to_string(bits));
    }
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string texel_text(const image::Format& format, const image::Texel& texel) {
  return texel_text(format, texel, format.component_count());
}

std::string failed_comparison(Compare compare, const std::string& own, const std::string& stored) {
  constexpr const char* kFailures[] = {"",
                                       "is not less than",
                                       "is not equal to",
                                       "is greater than",
                                       "is not greater than",
                                       "is equal to",
                                       "is less than",
                                       ""};
  if (compare == Compare::Never) return "the comparison is NEVER";
  return fmt::format("{} {} the stored {}", own, kFailures[static_cast<u32>(compare)], stored);
}

std::string fate_text(const State& state, const Fragment& fragment) {
  const DepthStencil& tests = state.depth_stencil;
  const auto stored_depth = std::bit_cast<float>(fragment.before[kDepthNumber][0]);
  const StencilFace& face = fragment.faces_back ? tests.back : tests.front;
  const u32 mask = face.compare_mask & 0xff;
  switch (fragment.fate) {
    case Fate::Passed: return "passed";
    case Fate::Culled: return fmt::format("culled, as it faces {}", fragment.faces_back ? "back" : "front");
    case Fate::Scissored: return "outside the scissor";
    case Fate::Discarded:
      return state.multisampling.alpha_to_coverage ? "discarded by the shader, or by its alpha"
                                                   : "discarded by the shader";
    case Fate::FailedBounds:
      return fmt::format("failed the depth bounds test: the stored {} is not from {} to {}", stored_depth,
                         tests.min_bound, tests.max_bound);
    case Fate::FailedStencil:
      return fmt::format("failed the stencil test: {}{}",
                         failed_comparison(face.compare, std::to_string(fragment.stencil_reference & mask),
                                           std::to_string(fragment.before[kStencilNumber][0] & mask)),
                         mask == 0xff ? "" : fmt::format(", under the mask {:#x}", mask));
    case Fate::FailedDepth:
      return "failed the depth test: " +
             failed_comparison(tests.compare, fmt::format("{}", fragment.depth), fmt::format("{}", stored_depth));
  }
  return "";
}

/// Depth differs a little from sample to sample, and that alone is not worth a line.
bool are_alike(const Fragment& a, const Fragment& b) {
  const auto has_same = [&](u32 i) {
    return i == kDepthNumber || (a.before[i] == b.before[i] && a.after[i] == b.after[i]);
  };
  for (u32 i = 0; i < kAttachmentCount; ++i)
    if (!has_same(i) && (a.fate == Fate::Passed || i == kStencilNumber)) return false;
  return a.serial == b.serial && a.layer == b.layer && a.fate == b.fate && a.shaded == b.shaded;
}

}  // namespace

bool PixelHistory::holds(const Rect& rect, runtime::Pixel pixel) {
  const Box box = Box::of(rect);
  const auto [x, y] = std::array<i64, 2>{pixel[0], pixel[1]};
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

PixelHistory::PixelHistory(const Pass& pass, runtime::Pixel pixel, const std::string& title)
    : pass_(pass),
      pixel_(pixel),
      layer_(pass.view_mask != 0 ? std::countr_zero(pass.view_mask) : 0),
      text_(fmt::format("weft: pixel ({}, {}) in {}\n", pixel[0], pixel[1], title)) {
  for (u32 number = 0; number < kAttachmentCount; ++number) {
    const Attachment& attachment = attachment_of(pass, number);
    if (!attachment.surface) continue;
    is_touched_ |= attachment.load == Load::Clear || attachment.resolved;
    const std::string start = attachment.load == Load::Clear
                                  ? "is cleared to " + texel_text(*attachment.surface.format, attachment.clear_value)
                              : attachment.load == Load::Keep ? "is loaded as " + value_in(attachment.surface)
                                                              : "starts undefined, as its load op is DONT_CARE";
    text_ += fmt::format("  {} {}\n", attachment_name(number), start);
  }
}

std::string PixelHistory::value_in(const image::Surface& surface) const {
  if (pixel_[0] >= surface.width || pixel_[1] >= surface.height || layer_ >= surface.layers) return "nothing";
  std::vector<std::string> samples;
  for (u32 sample = 0; sample < surface.samples; ++sample)
    samples.push_back(texel_text(*surface.format,
                                 decode_texel(*surface.format, surface.texel(pixel_[0], pixel_[1], layer_, sample))));
  if (std::ranges::count(samples, samples[0]) == std::ssize(samples)) samples.resize(1);
  return fmt::format("{}", fmt::join(samples, " | "));
}

void PixelHistory::add_clear(const Clear& clear) {
  const u32 number = attachment_number(clear);
  const image::Surface& surface = attachment_of(pass_, number).surface;
  if (!surface || !holds(clear.rect, pixel_)) return;
  is_touched_ = true;
  text_ += fmt::format("  {} is cleared to {}{}\n", attachment_name(number), texel_text(*surface.format, clear.value),
                       clear.first_layer != 0 ? fmt::format(" from layer {}", clear.first_layer) : "");
}

void PixelHistory::add_draw(const std::string& name, const State& state, std::span<const Fragment> fragments) {
  std::vector<bool> is_told(fragments.size());
  for (size_t first = 0; first < fragments.size(); ++first) {
    if (is_told[first]) continue;
    u32 samples = 0;
    for (size_t i = first; i < std::min(first + state.multisampling.samples, fragments.size()); ++i) {
      if (!are_alike(fragments[first], fragments[i]) || (i != first && fragments[i].sample <= fragments[i - 1].sample))
        continue;
      is_told[i] = true;
      samples |= 1U << fragments[i].sample;
    }
    add_fragment(name, state, fragments[first], samples);
  }
}

void PixelHistory::add_fragment(const std::string& name, const State& state, const Fragment& fragment, u32 samples) {
  is_touched_ = true;
  text_ += "  " + name;
  if (fragment.primitive) text_ += fmt::format(", primitive {}", *fragment.primitive);
  if (fragment.layer != 0) text_ += fmt::format(", layer {}", fragment.layer);
  if (samples != (1U << state.multisampling.samples) - 1) {
    text_ += std::has_single_bit(samples) ? ", sample" : ", samples";
    for (; samples != 0; samples &= samples - 1) text_ += fmt::format(" {}", std::countr_zero(samples));
  }
  text_ += fmt::format(": {}\n", fate_text(state, fragment));

  for (u32 number = 0; number < kAttachmentCount; ++number) {
    const image::Surface& surface = attachment_of(pass_, number).surface;
    if (!surface) continue;
    if (number < kMaxColorTargets) {
      if (fragment.fate == Fate::Passed) add_color(number, state.blending.targets[number], fragment);
    } else if (fragment.before[number] != fragment.after[number]) {
      text_ += fmt::format("    {}: {} -> {}\n", attachment_name(number),
                           texel_text(*surface.format, fragment.before[number]),
                           texel_text(*surface.format, fragment.after[number]));
    }
  }
}

void PixelHistory::add_color(u32 number, const TargetBlend& target, const Fragment& fragment) {
  const image::Format& format = *pass_.colors[number].surface.format;
  const std::string before = texel_text(format, fragment.before[number]);
  if (!fragment.shaded[number]) {
    text_ += fmt::format("    colour {}: stays {}, as {}\n", number, before,
                         target.write_mask == 0 ? "its write mask is empty" : "no shader gives it");
    return;
  }
  std::string mask;
  for (u32 i = 0; i < 4; ++i)
    if ((target.write_mask >> i & 1) != 0) mask += "RGBA"[i];
  text_ += fmt::format("    colour {}: {} -> {}, {} the shader's {}{}\n", number, before,
                       texel_text(format, fragment.after[number]), target.is_enabled ? "blended with" : "from",
                       texel_text(format, *fragment.shaded[number], 4),
                       mask.size() == 4 ? "" : " under the write mask " + mask);
}

void PixelHistory::add_result() {
  for (u32 number = 0; number < kAttachmentCount; ++number)
    if (const Attachment& attachment = attachment_of(pass_, number); attachment.surface)
      text_ += fmt::format("  {} ends as {}{}\n", attachment_name(number), value_in(attachment.surface),
                           attachment.is_stored ? "" : ", and is not stored");
}

std::string PixelHistory::finish() {
  for (u32 number = 0; number < kAttachmentCount; ++number)
    if (const Attachment& attachment = attachment_of(pass_, number); attachment.surface && attachment.resolved)
      text_ += fmt::format("  {} is resolved to {}\n", attachment_name(number), value_in(attachment.resolved));
  return is_touched_ ? std::move(text_) : "";
}

}  // namespace weft::graphics
