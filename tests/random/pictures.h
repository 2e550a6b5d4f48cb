// The images of a random program. All about one follows from a seed in its variable's name, so that the program's text
// is enough to run it.
#pragma once

#include "image/image.h"
#include "ir/module.h"

namespace weft::test {

struct Picture {
  ir::ImageOp type;
  image::Image shape;  ///< With no data.
  abi::Sampler sampler;
};

/// Pictures of one seed have one type, and may share an array.
Picture sampled_picture(u32 seed, u32 element);
/// Has a texel for each of `owners` in reading order, but for some at the end.
Picture storage_picture(u32 seed, u32 owners);

std::string picture_name(u32 seed);
/// One for each of a resource variable's descriptors.
std::vector<Picture> pictures_of(const ir::Module& module, const ir::Variable& variable, u32 owners);

}  // namespace weft::test
