#include "graphics/routines/sample_tests.h"

namespace weft::graphics {
namespace {

constexpr i32 kLargestStencil = 0xff;

constexpr u32 largest_code(DepthFormat format) { return format == DepthFormat::Unorm16 ? 0xffff : 0xffffff; }

template <class V>
Bool holds(Compare compare, const V& value, const V& stored) {
  switch (compare) {
    case Compare::Never: return false;
    case Compare::Less: return value < stored;
    case Compare::Equal: return value == stored;
    case Compare::LessOrEqual: return value <= stored;
    case Compare::Greater: return value > stored;
    case Compare::NotEqual: return value != stored;
    case Compare::GreaterOrEqual: return value >= stored;
    default: return true;
  }
}

/// Bits past the eighth are left for the write mask to drop.
Int after(StencilOp op, const Int& stored, const Int& reference) {
  switch (op) {
    case StencilOp::Zero: return 0;
    case StencilOp::Replace: return reference;
    case StencilOp::IncrementClamp: return min(stored + 1, kLargestStencil);
    case StencilOp::DecrementClamp: return max(stored - 1, 0);
    case StencilOp::Invert: return ~stored;
    case StencilOp::IncrementWrap: return stored + 1;
    case StencilOp::DecrementWrap: return stored - 1;
    default: return stored;
  }
}

}  // namespace

SampleTests::SampleTests(const TestModes& modes, const HostStruct<TestWork>& work, const Int& faces_back)
    : modes_(modes),
      work_(work),
      faces_back_(faces_back),
      face_(HostStruct<TestWork::Face>::at(work.address_of(work->faces) +
                                           convert<u64>(bit_cast<u32>(faces_back) & sizeof(TestWork::Face)))) {}

template <class Make>
Int SampleTests::by_face(Make make) const {
  const Int front = make(modes_.stencil[0]);
  return front ^ ((front ^ make(modes_.stencil[1])) & faces_back_);
}

UInt SampleTests::encode(const Float& depth) const {
  // The bounds have no sign, so integers order them as floats would, and a NaN goes to one of them.
  const auto bits = [](const Float& value) { return bit_cast<i32>(value); };
  const Float clamped =
      bit_cast<float>(clamp(bits(depth), bits(work_(work_->min_depth)), bits(work_(work_->max_depth))));
  switch (modes_.format) {
    // Adding 2^23 rounds to an integer, and leaves that in the low bits.
    case DepthFormat::Unorm16: return bit_cast<u32>(fma(clamped, 0xffff, 0x1p23)) & 0xffff;
    case DepthFormat::Unorm24: return bit_cast<u32>(convert<i32>(round_even(clamped * 0xffffff)));
    default: return bit_cast<u32>(clamped);
  }
}

Bool SampleTests::compare_depths(const UInt& depth, const UInt& stored) const {
  if (modes_.format == DepthFormat::Float32)
    return holds(modes_.compare, bit_cast<float>(depth), bit_cast<float>(stored));
  return holds(modes_.compare, bit_cast<i32>(depth), bit_cast<i32>(stored));
}

Bool SampleTests::is_within_bounds(const UInt& stored) const {
  const Float depth = modes_.format == DepthFormat::Float32
                          ? bit_cast<float>(stored)
                          : convert<float>(bit_cast<i32>(stored)) / largest_code(modes_.format);
  return depth >= work_(work_->min_bound) && depth <= work_(work_->max_bound);
}

Bool SampleTests::apply(const UInt& stamp_offset, u32 sample, const Bool& is_covered, const Float& depth,
                        const std::optional<UInt>& reference) const {
  const ULong depths = work_(work_->depth) + convert<u64>(stamp_offset);
  const ULong stencils = work_(work_->stencil) + convert<u64>(stamp_offset);
  const u32 offset = sample * kPlanePitch;
  UInt stored_depth = modes_.uses_depth() ? load_stamp<UInt>(depths, offset) : UInt(0);
  if (modes_.format == DepthFormat::Unorm24) stored_depth &= largest_code(modes_.format);
  const UInt own_depth = encode(depth);
  const Bool is_tested = modes_.tests_bounds ? is_covered && is_within_bounds(stored_depth) : is_covered;
  const Bool passes_depth = compare_depths(own_depth, stored_depth);
  Bool passes = is_tested && passes_depth;

  if (modes_.uses_stencil()) {
    const Int stored = load_stamp<Int>(stencils, offset), mask = face_(face_->compare_mask);
    const Int own = reference ? bit_cast<i32>(*reference) : face_(face_->reference);
    const Bool passes_stencil =
        by_face([&](const StencilModes& face) {
          return bit_cast<i32>(
              holds(face.compare, reference ? own & mask : face_(face_->compared_reference), stored & mask));
        }) != 0;
    passes &= passes_stencil;
    if (modes_.writes_stencil()) {
      const auto outcome = [&](StencilOp StencilModes::*op) {
        return by_face([&](const StencilModes& face) { return after(face.*op, stored, own); });
      };
      const Int unless_failed =
          select(passes_depth, outcome(&StencilModes::on_pass), outcome(&StencilModes::on_depth_fail));
      const Int updated = select(passes_stencil, unless_failed, outcome(&StencilModes::on_fail));
      const Int changed = bit_cast<i32>(is_tested) & face_(face_->write_mask);
      store_stamp(stencils, offset, stored ^ ((stored ^ updated) & changed));
    }
  }
  if (modes_.writes_depth) store_stamp(depths, offset, select(passes, own_depth, stored_depth));
  return passes;
}

}  // namespace weft::graphics
