// A helper invocation is a lane with no coverage: it runs the shader, but none of its side effects.
#include "stages/fragment.h"

#include <algorithm>

#include "builtins/images/routine.h"
#include "stages/fragment_inputs.h"

namespace weft::stages {
namespace {

using ir::BuiltIn;
using ir::Op;

constexpr u32 kEarlyFragmentTests = 9;  // SPIR-V's number

bool is_image_op(const ir::Inst& inst) { return info(inst.op).imm == ir::Imm::Image; }
bool reads_attachment(const ir::Inst& inst) {
  return is_image_op(inst) && inst.as<ir::ImageOp>().dim == ir::Dim::Subpass;
}

bool takes_derivatives(const ir::Inst& inst) {
  if (is_image_op(inst)) return builtins::RoutineKind{inst.op, inst.as<ir::ImageOp>()}.uses_quads();
  return inst.op == Op::Ddx || inst.op == Op::Ddy;
}

class FragmentWriter final : public KernelWriter {
 public:
  FragmentWriter(const Shader& shader, const FragmentVariant& variant, const VertexLayout& layout)
      : KernelWriter(shader), variant_(variant), inputs_(variant, layout), coverage_(inputs_.coverage) {
    for (const ir::Value value : in.values()) {
      if (takes_derivatives(in[value])) last_derivative_ = value;
      if (in[value].op == Op::Loop || is_image_op(in[value])) last_costly_ = value;
      if (depends_on_subgroup(in[value]) || loads_through_pointer(shader.module, in[value])) last_revealing_ = value;
    }
  }

  ir::Module write() {
    whole_ = b.begin_block();
    run_inline({});
    b.end();
    write_outputs();
    return finish();
  }

 private:
  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (is_side_effect(shader_.module, inst)) return copy_unless_helper(value);
    if (reads_attachment(inst)) return read_attachment(inst);
    switch (inst.op) {
      case Op::IsHelper: return bind(value, lang::unwrap(coverage_ == 0));
      case Op::Demote: coverage_ = 0; return;
      case Op::Kill: return kill(value);
      // A kill needs a construct to exit, even where the condition is constant.
      case Op::If: return is_kill_survived(value) ? copy_whole(value, map(inst.args)) : copy(value);
      default: return KernelWriter::rewrite(value);
    }
  }

  ir::Value input(const ir::Port& port, const ir::Inst& read) override {
    if (port.slot.built_in == BuiltIn::HelperInvocation) return lang::unwrap(coverage_ == 0);
    const auto offset = [&](u32 axis) { return lang::wrap<Float>(map(read.args[1 + axis])); };
    switch (read.op) {
      case Op::AtCentroid: return inputs_.read_at_centroid(port);
      case Op::AtSample: return inputs_.read_at_sample(port, lang::wrap<UInt>(map(read.args[1])));
      case Op::AtOffset: return inputs_.read_at_offset(port, {offset(0), offset(1)});
      default: return inputs_.read(port);
    }
  }

  void copy_unless_helper(ir::Value value) {
    const ir::Type type = in.type(value);
    const ir::Value guard = b.begin_if(lang::unwrap(coverage_ != 0));
    copy(value);
    if (type == ir::Type::Void) return void(b.end());
    b.exit(guard, {map(value)});
    b.begin_else();
    b.exit(guard, {b.constant(type, 0)});
    bind(value, b.end()[0]);
  }

  void read_attachment(const ir::Inst& inst) {
    auto image = inst.as<ir::ImageOp>();
    image.dim = ir::Dim::D2;
    image.is_arrayed = 1;
    const ir::Args given = map(inst.args);
    std::vector<ir::Value> args(given.begin(), given.end());
    args[1] = lang::unwrap(lang::wrap<Int>(args[1]) + inputs_.pixel().x);
    args[2] = lang::unwrap(lang::wrap<Int>(args[2]) + inputs_.pixel().y);
    args.insert(args.begin() + 3, lang::unwrap(inputs_.work(inputs_.work->layer)));
    const std::vector<ir::Type> types(inst.results.size(), image.texel);
    bind(inst.results,
         b.emit_with_results({.op = Op::ImageFetch, .flags = inst.flags, .imm = to_imm(image), .args = args}, types));
  }

  // `if (c) discard;` carries on as a helper where a derivative follows: SPIR-V leaves those undefined, yet shaders
  // take them. It also does where so little follows that masks would cost more. Never in a loop, which may have no
  // other way out, nor before a subgroup op, which would count it, or a pointer, which `c` may have found to be null.
  bool is_kill_survived(ir::Value branch) const {
    return (branch < last_derivative_ || branch > last_costly_) && branch > last_revealing_ &&
           in[branch].exit_count != 0 && in[in[branch].region].loop_depth == 0;
  }

  void kill(ir::Value value) {
    coverage_ = 0;
    const ir::Value owner = in[in[value].region].owner;
    if (in[owner].op != Op::If || !is_kill_survived(owner)) return b.exit(whole_);
    std::vector<ir::Value> undefined;
    for (const ir::Value result : in[owner].results)
      undefined.push_back(in.type(result) == ir::Type::Ref ? b.undef(ir::Type::Ref) : b.constant(in.type(result), 0));
    b.exit(map(owner), undefined);
  }

  void give(size_t row_offset, const UInt& word) const {
    store_at(inputs_.work(inputs_.work->outputs), inputs_.number * sizeof(u32) + row_offset, word);
  }

  void write_outputs() {
    if (!b.is_reachable()) return;
    std::array<UInts, kMaxColorTargets + 1> colors;  // the last is the second source
    std::array<bool, kMaxColorTargets + 1> is_real{};
    for (const ir::Port& port : shader_.outputs) {
      const UInt word = words_of(port, output(port))[0];
      if (port.slot.built_in == BuiltIn::FragDepth) give(offsetof(FragmentOutputs, depth), word);
      if (port.slot.built_in == BuiltIn::FragStencilRef) give(offsetof(FragmentOutputs, stencil_reference), word);
      if (port.slot == ir::Slot{BuiltIn::SampleMask}) coverage_ &= word;
      if (port.slot.built_in != BuiltIn::None || port.slot.location() >= kMaxColorTargets) continue;
      const u32 target = port.blend_source == 0 ? port.slot.location() : kMaxColorTargets;
      is_real[target] = is_float(port.type);
      if (colors[target].empty()) colors[target] = {0, 0, 0, is_real[target] ? bit_cast<u32>(Float(1)) : UInt(1)};
      colors[target][port.slot.component()] = word;
    }
    if (variant_.alpha_to_coverage && is_real[0]) coverage_ &= coverage_of_alpha(bit_cast<float>(colors[0][3]));
    for (u32 target = 0; target < colors.size(); ++target) {
      if (variant_.alpha_to_one && is_real[target]) colors[target][3] = bit_cast<u32>(Float(1));
      for (u32 i = 0; i < colors[target].size(); ++i)
        give(offsetof(FragmentOutputs, colors) + (4 * target + i) * sizeof(FragmentOutputs::Row), colors[target][i]);
    }
    if (variant_.alpha_to_coverage || FragmentTraits(shader_).changes_coverage)
      give(offsetof(FragmentOutputs, coverage), coverage_);
  }

  UInt coverage_of_alpha(const Float& alpha) const {
    UInt covered = 0;
    for (u32 sample = 0; sample < variant_.samples; ++sample)
      covered |= select(alpha >= (sample + 0.5) / variant_.samples, UInt(1U << sample), 0);
    return covered;
  }

  const FragmentVariant& variant_;
  const FragmentInputs inputs_;
  jit::Var<UInt> coverage_;
  ir::Value whole_;
  ir::Value last_derivative_{0};
  ir::Value last_costly_{0};
  ir::Value last_revealing_{0};
};

}  // namespace

FragmentTraits::FragmentTraits(const Shader& shader)
    : writes_depth(shader.writes(BuiltIn::FragDepth)),
      writes_stencil(shader.writes(BuiltIn::FragStencilRef)),
      has_side_effects(shader.has_side_effects),
      asks_for_early_tests(find_mode(shader.module, kEarlyFragmentTests).has_value()) {
  const ir::Function& main = shader.module.main();
  const auto has_op = [&](Op op) { return main.contains([op](const ir::Inst& inst) { return inst.op == op; }); };
  const auto reads_at = [&](ir::InterpolationPoint point) {
    return std::ranges::any_of(shader.inputs, [point](const ir::Port& port) { return port.point == point; });
  };
  changes_coverage = has_op(Op::Kill) || has_op(Op::Demote) || shader.writes(BuiltIn::SampleMask);
  shades_each_sample = shader.reads(BuiltIn::SampleId) || shader.reads(BuiltIn::SamplePosition) ||
                       reads_at(ir::InterpolationPoint::Sample);
  reads_coverage =
      shader.reads(BuiltIn::SampleMask) || has_op(Op::AtCentroid) || reads_at(ir::InterpolationPoint::Centroid);
  reads_attachments = main.contains(reads_attachment);
  for (const ir::Port& port : shader.outputs)
    if (port.slot.built_in == BuiltIn::None && port.slot.location() < kMaxColorTargets)
      color_targets |= 1U << port.slot.location();
}

ir::Module fragment_kernel(const Shader& shader, const FragmentVariant& variant, const VertexLayout& layout) {
  return FragmentWriter(shader, variant, layout).write();
}

}  // namespace weft::stages
