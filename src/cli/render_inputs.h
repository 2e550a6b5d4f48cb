// What a rendered shader reads: its uniforms, which are found by their names, and its textures.
#pragma once

#include <deque>

#include "binding/descriptors.h"
#include "cli/command.h"
#include "cli/place.h"
#include "cli/texture.h"

namespace weft::cli {

struct FrameClock {
  double time = 0;
  double rate = 30;  ///< Frames in a second.
  u32 frame = 0;
};

class RenderInputs {
 public:
  void declare(Arguments& arguments);
  /// Reads the textures and the values that were given. `descriptors` outlives this object's use.
  void bind(binding::Descriptors& descriptors, const ir::Extent& size, bool is_shadertoy);
  /// Sets the uniforms that tell the time, and copies the push constants.
  void start_frame(const FrameClock& clock, abi::Launch& launch);

 private:
  void bind_channels(bool is_flipped);
  void bind_block(ir::VariableId id);
  void apply_settings();
  /// Sets each uniform that has one of `names`, unless the user has. Numbers that are left out are zero.
  void offer(std::initializer_list<std::string_view> names, const std::vector<double>& numbers);

  std::array<std::string, 4> channels_;
  std::vector<std::string> settings_;
  std::string mouse_;

  binding::Descriptors* descriptors_ = nullptr;
  std::deque<Texture> textures_;
  std::vector<double> channel_sizes_ = std::vector<double>(4 * 3);
  std::deque<Block> blocks_;
  const Block* push_ = nullptr;
  struct Uniform {
    Place place;
    bool is_given = false;
    bool is_offered = false;
  };
  std::vector<Uniform> uniforms_;
};

}  // namespace weft::cli
