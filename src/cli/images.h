// The images and samplers of one run: their flag, their memory and their output.
#pragma once

#include <deque>

#include "binding/descriptors.h"
#include "cli/command.h"
#include "host/images/texture.h"

namespace weft::cli {

using host::Texture;

class Images {
 public:
  void declare(Arguments& arguments);
  /// Reads the inputs, and takes out of `outputs` each "NAME=FILE" that names an image.
  void bind(binding::Descriptors& descriptors, std::vector<std::string>& outputs);
  bool has_outputs() const { return !outputs_.empty(); }
  /// Of the first image that is written out, or with none a single texel.
  image::Extent output_extent() const { return has_outputs() ? outputs_[0].first->sizes() : image::Extent{1, 1, 1}; }
  void write_outputs() const;

 private:
  const Texture& add(binding::Descriptors& descriptors, binding::Descriptors::Slot slot, std::string_view text);

  std::vector<std::string> inputs_;
  std::deque<Texture> textures_;
  std::vector<std::pair<const Texture*, std::string>> outputs_;
};

}  // namespace weft::cli
