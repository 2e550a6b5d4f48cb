// The statements that sample images, and that reach an invocation's own texel of a storage image.
#include "generator.h"
#include "ir/image_shape.h"
#include "pictures.h"

namespace weft::test {

/// Declares it on first use. A third of the sampled ones are arrays, and give any of their elements.
Generator::Value Generator::picture_ref(u32 seed, const ir::ImageOp& type, bool is_storage) {
  using Kind = ir::DataType::Kind;
  const bool is_array = !is_storage && seed % 3 == 0;
  const auto [entry, is_new] = pictures_.try_emplace(seed);
  if (is_new) {
    ir::DataTypeId whole = module.types.add({.kind = Kind::Image, .image = type, .is_storage = is_storage});
    if (!is_storage) whole = module.types.add({.kind = Kind::SampledImage, .element = whole});
    if (is_array)
      whole = module.types.add({.kind = Kind::Array, .element = whole, .length = module.literal(kDescriptorCount)});
    entry->second = module.variables.add(
        {.name = picture_name(seed), .storage = ir::Storage::Resource, .type = whole, .binding = next_binding_number_});
    next_binding_number_ += is_array ? kDescriptorCount : 1;
  }
  const Value ref = b.emit(Op::Variable, Type::Ref, {}, entry->second.index);
  if (!is_array) return ref;
  const Value which = index_below(pick_index(random_.one_in(2)), kDescriptorCount).value;
  return b.emit(Op::Element, Type::Ref, {ref, which}, ir::to_imm(ir::Step{module.variables[entry->second].type}),
                ir::kNonUniform);
}

/// Mostly one that moves a little from lane to lane, which is what routines have their quick ways for.
Generator::Value Generator::coordinate() {
  if (random_.one_in(5)) return pick(Type::F32, random_.one_in(3)).value;
  const Value index = b.alu(Op::I2f, Type::F32, {pick_index(random_.one_in(4)).value});
  const double step = random_.pick(std::array{0.001, 1.0 / 16, 0.125, -0.03, 0.7});
  const double start = random_.pick(std::array{0.0, 1.0 / 32, 0.0625, 0.4, -1.0});
  return b.alu(Op::Ffma, {index, b.real(Type::F32, step), b.real(Type::F32, start)});
}

void Generator::define_some(Op op, const ir::ImageOp& image, const Values& args, Type type, u32 count) {
  const std::vector<Type> types(count, type);
  const Values results = b.emit_with_results({.op = op, .imm = ir::to_imm(image), .args = args}, types).to_vector();
  const u32 kept = random_.below(count);
  for (u32 i = 0; i < count; ++i)
    if (i == kept || random_.one_in(2)) define({results[i]});
}

void Generator::add_sample() {
  if (recipe_.setting.is_portable) return;
  const u32 seed = 2 * static_cast<u32>(Random(recipe_.seed + random_.below(3)).bits() >> 40);
  ir::ImageOp image = sampled_picture(seed, 0).type;
  const bool is_cube = image.dim == ir::Dim::Cube;
  Op op = random_.pick(std::array{Op::ImageSample, Op::ImageSample, Op::ImageSample, Op::ImageGather, Op::ImageFetch,
                                  Op::ImageFetch, Op::ImageSize});
  if ((op == Op::ImageGather && image.dim != ir::Dim::D2 && !is_cube) || (op == Op::ImageFetch && is_cube))
    op = Op::ImageSample;
  const bool is_filtered = op == Op::ImageSample || op == Op::ImageGather;

  Values args(is_filtered ? 2 : 1, picture_ref(seed, image, false));
  const auto add_operands = [&](u16 operand, u32 count, const std::function<Value()>& make) {
    image.operands |= operand;
    for (u32 i = 0; i < count; ++i) args.push_back(make());
  };
  const auto real = [&] { return coordinate(); };
  const auto whole = [&] {
    const Known index = pick_index(random_.one_in(3));
    return random_.one_in(4) ? index.value : index_below(index, 1 + random_.below(8)).value;
  };
  if (op == Op::ImageSize) {
    add_operands(ir::kImageLod, 1, whole);
    return define_some(op, image, args, Type::I32, size_count(image));
  }
  const u32 axes = axis_count(image.dim);
  is_filtered ? add_operands(0, coordinate_count(op, image), real)
              : add_operands(0, coordinate_count(op, image), whole);
  if (is_filtered && image.texel == Type::F32 && image.dim != ir::Dim::D3 && random_.one_in(5))
    add_operands(ir::kImageCompare, 1, real);
  if (op == Op::ImageFetch) add_operands(ir::kImageLod, 1, whole);
  if (op == Op::ImageSample)
    random_.one_in(2) ? add_operands(ir::kImageLod, 1, real) : add_operands(ir::kImageGrad, 2 * axes, real);
  if (op == Op::ImageGather && image.operands == 0) image.component = random_.below(4);
  if (!is_cube && random_.one_in(4))
    add_operands(ir::kImageOffset, axes, [&] { return b.word(random_.below(16) - 8); });
  define_some(op, image, args, image.texel, 4);
}

void Generator::add_own_texel() {
  if (recipe_.setting.is_portable) return;
  const u32 seed = 2 * static_cast<u32>(Random(~recipe_.seed + random_.below(2)).bits() >> 40) + 1;
  const Picture picture = storage_picture(seed, 1);
  Random layout(seed);
  const Value owner = owner_in({.use = Use::OwnBuffer}, layout);
  const u32 width = picture.shape.extent[0];
  const Values place{picture_ref(seed, picture.type, true), with(Op::Umod, owner, width), with(Op::Udiv, owner, width)};
  const Type type = picture.type.texel;
  const bool takes_atomics = type == Type::I32 && picture.shape.format->qualifier.starts_with("r32");

  for (u32 count = 1 + random_.below(3); count > 0; --count) {
    const u32 way = random_.below(takes_atomics ? 3 : 2);
    if (way == 0) {
      define_some(Op::ImageLoad, picture.type, place, type, 4);
    } else if (way == 1) {
      Values args = place;
      for (int i = 0; i < 4; ++i) args.push_back(without_nan(type == Type::F32 ? coordinate() : pick(type).value));
      b.emit(Op::ImageStore, Type::Void, args, ir::to_imm(picture.type));
    } else {
      const Value texel = b.emit(Op::Texel, Type::Ref, place, ir::to_imm(picture.type));
      define({update(random_.one_in(2) ? ir::AtomicKind::Add : ir::AtomicKind::Umax, texel, pick(type).value)});
    }
  }
}

}  // namespace weft::test
