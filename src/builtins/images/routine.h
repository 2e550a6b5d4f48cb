// The shared routines that sample, gather and fetch: one for each kind of instruction, class of view and class of
// sampler. docs/sampling.md has the whole picture.
#pragma once

#include "image/image.h"
#include "ir/routine.h"

namespace weft::builtins {

/// A routine's first arguments, which are uniform addresses. The instruction's other operands follow.
enum RoutineArgument : u8 { kRoutineTable, kImageDescriptor, kSamplerDescriptor, kFirstImageOperand };
/// What follows those in a batch's routine. The last two are rows of each lane's descriptors, where those differ.
enum BatchArgument : u8 { kBatchRows = kFirstImageOperand, kBatchCount, kLaneImages, kLaneSamplers };

/// What is known of an instruction when its kernel is compiled.
struct RoutineKind {
  ir::Op op = ir::Op::ImageSample;
  ir::ImageOp image;
  u16 float_operands = 0;  ///< A bit for each; the others are integers.
  u8 operand_count = 0;
  u8 results = 0xf;  ///< A bit for each that is wanted. The routine gives only those.
  bool serves_batch = false;
  bool has_lane_descriptors = false;  ///< In a batch. They are of one class, and one pair serves a quad that is used.

  bool is_float_operand(u32 i) const { return (float_operands >> i & 1) != 0; }
  bool compares() const { return (image.operands & ir::kImageCompare) != 0; }
  bool gives_one_value() const { return op == ir::Op::ImageSample && compares(); }
  ir::Type result_type() const { return op == ir::Op::ImageLod ? ir::Type::F32 : image.texel; }
  /// Whether lanes that lie side by side read from one image, so that they can share loads.
  bool shares_loads() const { return serves_batch && !has_lane_descriptors; }
  bool uses_quads() const {
    return op == ir::Op::ImageLod ||
           (op == ir::Op::ImageSample && (image.operands & (ir::kImageLod | ir::kImageGrad)) == 0);
  }
  ir::RoutineCall call() const;
  RoutineKind batch_twin(bool by_lane) const {
    return {op, image, float_operands, operand_count, results, true, by_lane};
  }
  /// Those of the op's results that the routine gives.
  template <class Values>
  Values wanted_of(const Values& all) const {
    Values wanted;
    for (u32 i = 0; i < all.size(); ++i)
      if ((results >> i & 1) != 0) wanted.push_back(all[i]);
    return wanted;
  }
};

struct RoutineClass {
  RoutineKind kind;
  abi::TexelClass view;
  bool has_levels = false;  ///< More than one.
  abi::Sampler sampler;     ///< Only its modes count.

  /// With each mode that makes no difference here at its default, so that more descriptors share a routine.
  RoutineClass canonical() const;

  const image::Format& format() const { return image::all_formats()[view.format]; }
  /// Whether it may blend neighbouring texels.
  bool is_ever_linear() const {
    return kind.op == ir::Op::ImageSample &&
           (sampler.magnify == abi::Filter::Linear || sampler.minify == abi::Filter::Linear);
  }
};

ir::Function build_routine(const RoutineClass& routine);

}  // namespace weft::builtins
