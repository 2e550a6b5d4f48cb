#include "pictures.h"

#include "recipe.h"
#include "support/values.h"

namespace weft::test {
namespace {

constexpr std::string_view kPicturePrefix = "picture";

ir::ImageOp random_texel_type(Random& random) {
  const bool is_integer = random.one_in(4);
  return {.texel = is_integer ? ir::Type::I32 : ir::Type::F32, .is_signed = is_integer && random.one_in(2)};
}

/// Half are the formats that have code of their own.
const image::Format& random_format(Random& random, const ir::ImageOp& type, bool is_storage) {
  const bool is_integer = type.texel == ir::Type::I32;
  if (random.one_in(2))
    return *image::find_format(!is_integer           ? random.pick(std::array{"rgba8", "rgba8", "rgba32f"})
                               : type.is_signed != 0 ? "r32i"
                                                     : "r32ui");
  while (true) {
    const image::Format& format = random.pick(image::formats());
    if (format.is_integer() == is_integer && (format.encoding == image::Encoding::Sint) == (type.is_signed != 0) &&
        (format.is_storable() || !is_storage))
      return format;
  }
}

abi::Sampler random_sampler(Random& random) {
  abi::Sampler sampler{.magnify = static_cast<abi::Filter>(random.below(2)),
                       .minify = static_cast<abi::Filter>(random.below(2)),
                       .mipmap = static_cast<abi::Filter>(random.below(2)),
                       .border = static_cast<abi::Border>(random.below(3)),
                       .compare = static_cast<abi::Compare>(random.below(8)),
                       .reduction = static_cast<abi::Reduction>(random.one_in(4) ? 1 + random.below(2) : 0),
                       .is_seamless = !random.one_in(4),
                       .anisotropy = static_cast<u8>(random.one_in(4) ? 1 + random.below(abi::kMaxAnisotropy) : 1),
                       .lod_bias = random.pick(std::array{0.0F, 0.0F, -0.75F, 1.5F}),
                       .max_lod = random.pick(std::array{1000.0F, 1000.0F, 0.0F, 1.25F})};
  for (abi::Wrap& wrap : sampler.wrap) wrap = static_cast<abi::Wrap>(random.below(5));
  return sampler;
}

}  // namespace

Picture sampled_picture(u32 seed, u32 element) {
  using enum ir::Dim;
  Random random(seed);
  ir::ImageOp type = random_texel_type(random);
  type.dim = random.pick(std::array{D1, D2, D2, D2, D2, D3, Cube});
  type.is_arrayed = type.dim != D3 && random.one_in(4);

  random = Random(random.bits() + element);
  const auto side = [&] { return random.pick(std::array{1U, 2U, 5U, 8U, 16U, 19U}); };
  image::Image shape{.format = &random_format(random, type, false), .extent = {side(), 1, 1}};
  if (type.dim != D1) shape.extent[1] = type.dim == Cube ? shape.extent[0] : side();
  if (type.dim == D3) shape.extent[2] = 1 + random.below(5);
  shape.levels = 1 + random.below(shape.full_level_count());
  shape.layers = (type.is_arrayed != 0 ? 1 + random.below(3) : 1) * (type.dim == Cube ? 6 : 1);
  return {type, shape, random_sampler(random)};
}

Picture storage_picture(u32 seed, u32 owners) {
  Random random(seed);
  ir::ImageOp type = random_texel_type(random);
  const image::Format& format = random_format(random, type, true);
  if (!random.one_in(3) || format.qualifier.starts_with("r32")) type.format = format.spirv;
  const u32 width = random.pick(std::array{1, 8, 13, 32, 64}), rows = (owners + width - 1) / width;
  return {type, {.format = &format, .extent = {width, rows - (rows > 1 && random.one_in(3) ? 1 : 0), 1}}};
}

std::string picture_name(u32 seed) { return std::string(kPicturePrefix) + std::to_string(seed); }

std::vector<Picture> pictures_of(const ir::Module& module, const ir::Variable& variable, u32 owners) {
  const u32 seed = std::stoul(variable.name.substr(kPicturePrefix.size()));
  const ir::DataType& type = module.types[variable.type];
  if (type.is_storage) return {storage_picture(seed, owners)};
  std::vector<Picture> pictures(type.kind == ir::DataType::Kind::Array ? kDescriptorCount : 1);
  for (u32 i = 0; i < pictures.size(); ++i) pictures[i] = sampled_picture(seed, i);
  return pictures;
}

}  // namespace weft::test
