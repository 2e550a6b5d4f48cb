#include "host/workgroups.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "host/growth.h"
#include "image/image.h"
#include "opt/passes.h"

namespace weft::host {
namespace {

/// One array, image or comparison that says how far the ids must go.
struct Evidence {
  enum class Kind { Read, Written, Compared, Guard };

  Kind kind;
  std::string what;
  u32 axes;
  double count;
  std::optional<double> groups;  ///< None where it is not known which elements each workgroup takes.
};

class EvidenceFinder {
 public:
  EvidenceFinder(const ir::Module& module, const GrowthAnalysis& growths)
      : function_(module.main()), growths_(growths), size_(module.local_size()) {
    for (const ir::Value value : function_.values()) {
      const ir::Inst& inst = function_[value];
      if (inst.op == ir::Op::Load) look_at_path(inst.args[0], Evidence::Kind::Read);
      if (inst.op == ir::Op::Store || inst.op == ir::Op::Atomic) look_at_path(inst.args[0], Evidence::Kind::Written);
      if (inst.op == ir::Op::ImageLoad || inst.op == ir::Op::ImageFetch || inst.op == ir::Op::ImageSample)
        look_at_image(inst, Evidence::Kind::Read);
      if (inst.op == ir::Op::ImageStore || inst.op == ir::Op::Texel) look_at_image(inst, Evidence::Kind::Written);
      if (has(inst.op, ir::kEffect) && !has(inst.op, ir::kTerminator)) last_effect_ = value;
      look_at_comparison(inst, Evidence::Kind::Compared);
    }
    for (const ir::Value value : function_.values())
      if (function_[value].op == ir::Op::If && is_guard(value))
        look_at_comparison(function_[function_[value].args[0]], Evidence::Kind::Guard);
  }

  std::vector<Evidence> found;

 private:
  void add(Evidence::Kind kind, std::string what, const Growth& index, double count) {
    if (index.axes == 0 || index.strides_over_all) return;
    const double share = std::abs(index.per_group);
    // An unknown term is taken to stay within the workgroup's share, if that has room for one.
    const bool is_plain =
        index.is_linear && share > 0 && (!index.has_unknown || share > size_[std::countr_zero(index.axes)]);
    const double skipped = index.per_group > 0 ? std::max(index.start, 0.0) : 0;
    found.push_back(
        {kind, std::move(what), index.axes, count, is_plain ? std::optional((count - skipped) / share) : std::nullopt});
  }

  void look_at_path(ir::Value ref, Evidence::Kind kind) {
    for (; function_[ref].op == ir::Op::Element || function_[ref].op == ir::Op::Member; ref = function_[ref].args[0]) {
      const ir::Inst& step = function_[ref];
      const Referent& array = growths_.referent(step.args[0]);
      if (step.op != ir::Op::Element || !array.is_users) continue;
      if (const std::optional<u64> length = growths_.length(step.args[0], step.as<ir::Step>().parent))
        add(kind, fmt::format("`{}` has {} elements", array.name.empty() ? "an array" : array.name, *length),
            growths_[step.args[1]], static_cast<double>(*length));
    }
  }

  void look_at_image(const ir::Inst& inst, Evidence::Kind kind) {
    const Referent& image = growths_.referent(inst.args[0]);
    if (image.descriptors.empty()) return;
    const std::array<u32, 3>& extent = image.descriptors[0].image->extent;
    const ir::Dim dim = inst.as<ir::ImageOp>().dim;
    const u32 rank = dim == ir::Dim::D3 ? 3 : dim == ir::Dim::D1 || dim == ir::Dim::Buffer ? 1 : 2;
    for (u32 axis = 0; axis < rank; ++axis)
      add(kind, fmt::format("`{}` has {} texels along {}", image.name, extent[axis], "xyz"[axis]),
          growths_[inst.args[axis + (inst.op == ir::Op::ImageSample ? 2 : 1)]], extent[axis]);
  }

  static bool is_less(ir::Op op) { return op == ir::Op::Ult || op == ir::Op::Ilt; }
  static bool is_order(ir::Op op) { return is_less(op) || op == ir::Op::Uge || op == ir::Op::Ige; }

  void look_at_comparison(const ir::Inst& inst, Evidence::Kind kind) {
    for (u32 side = 0; side < 2 && is_order(inst.op); ++side) {
      const Growth &id = growths_[inst.args[side]], &bound = growths_[inst.args[1 - side]];
      if (bound.is_known && id.is_linear && id.per_group > 0 && bound.start > 0 &&
          (bound.is_loaded || kind == Evidence::Kind::Guard))
        add(kind, fmt::format("an id is compared with {}", bound.start), id, bound.start + side);
    }
  }

  /// Whether invocations whose id is too large do nothing more: `if (i >= n) return;`, or `if (i < n) { all }`.
  bool is_guard(ir::Value branch) const {
    const ir::Inst &inst = function_[branch], &test = function_[inst.args[0]];
    if (!is_order(test.op)) return false;
    for (ir::Region region = inst.region; region != ir::Function::kBody; region = function_[region].parent)
      if (function_[function_[region].owner].op != ir::Op::Block) return false;
    const bool is_true_past_end = is_less(test.op) == (growths_[test.args[0]].axes == 0);
    const ir::Inst& first = function_[function_[is_true_past_end ? inst.body() : inst.else_body()].first];
    if (first.op != ir::Op::Exit) return false;
    const ir::Value after = function_[first.target()].next;
    return !after || !last_effect_ || last_effect_ < after;
  }

  const ir::Function& function_;
  const GrowthAnalysis& growths_;
  std::array<u32, 3> size_;
  ir::Value last_effect_;
};

u32 whole_groups(double groups) { return static_cast<u32>(std::clamp(std::ceil(groups - 1e-9), 1.0, 4294967295.0)); }

[[noreturn]] void fail_to_count(std::span<const Evidence> evidence, const std::array<u32, 3>& size,
                                const CountSyntax& syntax) {
  constexpr size_t kMostLines = 6;
  std::vector<std::string_view> lines;
  std::array<double, 3> invocations{};
  u32 axes = 0;
  for (const Evidence& each : evidence) {
    if (lines.size() < kMostLines && std::find(lines.begin(), lines.end(), each.what) == lines.end())
      lines.push_back(each.what);
    axes |= each.axes;
    const int axis = std::countr_zero(each.axes);
    if (std::has_single_bit(each.axes))
      invocations[axis] = std::max(invocations[axis], each.groups ? *each.groups * size[axis] : each.count);
  }
  std::string reasons, count;
  for (const std::string_view line : lines) reasons.append("\n  ").append(line);
  constexpr const char* kNames[] = {"WIDTH", "HEIGHT", "DEPTH"};
  for (u32 axis = 0; axes >> axis != 0; ++axis)
    count += (axis == 0 ? "" : ",") + (invocations[axis] > 0 ? fmt::format("{}", std::ceil(invocations[axis]))
                                       : axes >> axis & 1    ? kNames[axis]
                                                             : "1");
  fail_invalid("say how many invocations to run, as in {}{}, or {} for one workgroup of {}. The data does not tell:{}",
               syntax.invocations, count, syntax.one_group, size[0] * size[1] * size[2], reasons);
}

std::optional<std::array<u32, 3>> agreed_count(std::span<const Evidence> evidence, const std::array<u32, 3>& size) {
  std::array<u32, 3> groups{1, 1, 1};
  u32 guarded = 0, counted = 0, bounded = 0;  // bits of axes
  for (const Evidence& each : evidence)
    if (each.groups && each.kind == Evidence::Kind::Guard) {
      u32& count = groups[std::countr_zero(each.axes)];
      count = guarded & each.axes ? std::min(count, whole_groups(*each.groups)) : whole_groups(*each.groups);
      guarded |= each.axes;
    }
  for (const Evidence& each : evidence) {
    if (!each.groups || (guarded & each.axes) != 0) continue;
    u32& count = groups[std::countr_zero(each.axes)];
    if ((counted & each.axes) != 0 && count != whole_groups(*each.groups)) return std::nullopt;
    count = whole_groups(*each.groups);
    counted |= each.axes;
    if (each.kind == Evidence::Kind::Compared) bounded |= each.axes;
  }
  double invocations = 1;
  for (u32 axis = 0; axis < 3; ++axis) invocations *= static_cast<double>(groups[axis]) * size[axis];
  for (const Evidence& each : evidence) {
    const u32 settled = guarded | (each.kind == Evidence::Kind::Read ? counted : bounded);
    if (!each.groups && (each.axes & ~settled) != 0 && each.count > invocations) return std::nullopt;
  }
  return groups;
}

}  // namespace

std::array<u32, 3> workgroups_covering(std::array<u32, 3> invocations, const std::array<u32, 3>& size) {
  for (u32 axis = 0; axis < 3; ++axis) invocations[axis] = (u64{invocations[axis]} + size[axis] - 1) / size[axis];
  return invocations;
}

std::array<u32, 3> workgroups_needed(ir::Module module, const opt::Options& options, const abi::Launch& launch,
                                     std::span<const std::span<std::byte>> addressable, const CountSyntax& syntax) {
  opt::specialise(module, options);
  opt::inline_calls(module, opt::Inlining::Everything);
  opt::split_variables(module);
  module.main() = opt::simplify(module.main());
  const GrowthAnalysis growths(module, launch, addressable);
  const std::vector<Evidence> evidence = EvidenceFinder(module, growths).found;
  if (const auto groups = agreed_count(evidence, module.local_size())) return *groups;
  fail_to_count(evidence, module.local_size(), syntax);
}

}  // namespace weft::host
