#include "graphics/debug/fragment_checks.h"

#include <fmt/core.h>

#include <bitset>

#include "graphics/debug/invocations.h"

namespace weft::graphics {
namespace {

using stages::kStampLanes;

bool is_blended(const Blending& blending, u32 number, const image::Format& format) {
  return blending.targets[number].is_enabled && !blending.uses_logic_op && !format.is_integer();
}

bool is_one_of(BlendFactor factor, std::initializer_list<BlendFactor> factors) {
  return std::ranges::count(factors, factor) != 0;
}

u32 written_components(const TargetBlend& target, const image::Format& format) {
  return target.write_mask & ((1U << format.component_count()) - 1);
}

u32 used_components(const Blending& blending, u32 number, const image::Format& format) {
  using enum BlendFactor;
  const TargetBlend& target = blending.targets[number];
  const u32 written = written_components(target, format);
  const auto takes_alpha = [](BlendFactor f) { return is_one_of(f, {SrcAlpha, OneMinusSrcAlpha, SrcAlphaSaturate}); };
  const bool weighs_by_alpha = is_blended(blending, number, format) && (written & 7) != 0 &&
                               (takes_alpha(target.color.source) || takes_alpha(target.color.destination));
  return weighs_by_alpha ? written | 8 : written;
}

/// Whether what is stored has a bearing on component `i`. It has none under an opaque source, as in most of a UI.
bool blend_reads(const BlendEquation& equation, const std::array<float, 4>& source, const std::array<float, 4>& second,
                 const std::array<float, 4>& constants, u32 i) {
  using enum BlendFactor;
  if (equation.op == BlendOp::Min || equation.op == BlendOp::Max) return true;
  if (is_one_of(equation.source, {DstColor, OneMinusDstColor, DstAlpha, OneMinusDstAlpha, SrcAlphaSaturate}))
    return true;
  // An interpolated 1 may be a little less.
  constexpr float kSlight = 1.0F / 512;
  switch (equation.destination) {
    case Zero: return false;
    case SrcColor: return source[i] > kSlight;
    case OneMinusSrcColor: return 1 - source[i] > kSlight;
    case SrcAlpha: return source[3] > kSlight;
    case OneMinusSrcAlpha: return 1 - source[3] > kSlight;
    case ConstantColor: return constants[i] > kSlight;
    case OneMinusConstantColor: return 1 - constants[i] > kSlight;
    case ConstantAlpha: return constants[3] > kSlight;
    case OneMinusConstantAlpha: return 1 - constants[3] > kSlight;
    case Src1Color: return second[i] > kSlight;
    case OneMinusSrc1Color: return 1 - second[i] > kSlight;
    case Src1Alpha: return second[3] > kSlight;
    case OneMinusSrc1Alpha: return 1 - second[3] > kSlight;
    default: return true;
  }
}

bool depends_on_stored(Compare compare) { return compare != Compare::Always && compare != Compare::Never; }

std::array<float, 4> color_of(const FragmentOutputs::Color& color, u32 invocation) {
  std::array<float, 4> components{};
  for (u32 i = 0; i < 4; ++i) components[i] = std::bit_cast<float>(color[i].lanes[invocation]);
  return components;
}

}  // namespace

FragmentChecks::FragmentChecks(const Pass& pass, const Plan& plan, const AttachmentMarks* marks, SteppedWork& work)
    : pass_(pass), plan_(plan), marks_(marks), work_(work) {
  for (u32 i = 0; i < kMaxColorTargets; ++i) {
    if (plan.blends[i] == nullptr) continue;
    const image::Format& format = *pass.colors[i].surface.format;
    work.used_components[i] = used_components(plan.state.blending, i, format);
    work.real_targets |= u32{!format.is_integer()} << i;
  }
}

template <class Visit>
void FragmentChecks::for_each_sample(std::span<const Stamp> stamps, Visit visit) const {
  for (u32 i = 0; i < stamps.size(); ++i) {
    for (u64 left = stamps[i].coverage; left != 0; left &= left - 1) {
      const u32 lane = std::countr_zero(left) % kStampLanes, sample = std::countr_zero(left) / kStampLanes;
      visit(stamps[i], i * kStampLanes + lane,
            SamplePlace{pixel_of(stamps[i], lane, work_.tile_x, work_.tile_y), work_.layer, sample});
    }
  }
}

void FragmentChecks::check_read(u32 number, const SamplePlace& place, u32 components) {
  const char* why = marks_->gap_at(number, place, components);
  if (why == nullptr) return;
  check::Report& report = gaps_[number];
  if (report.count++ != 0) return;
  const std::string subject = number == kDepthNumber     ? "the depth attachment"
                              : number == kStencilNumber ? "the stencil attachment"
                                                         : fmt::format("colour attachment {}", number);
  const char* reader = number == kDepthNumber     ? "the depth test"
                       : number == kStencilNumber ? "the stencil test"
                                                  : "a blend";
  report.kind = check::Kind::Unwritten;
  report.message = fmt::format("{} {}, and reaches {}", subject, why, reader);
  report.place = fmt::format("attachment-{}", number);
  Invocation::of(place.pixel, place.layer).describe(report.sites.emplace_back(check::Site{"read"}));
}

void FragmentChecks::before_tests(std::span<const Stamp> covered) {
  const TestModes& tests = plan_.tests;
  if (has_gaps(kDepthNumber) && (depends_on_stored(tests.compare) || tests.tests_bounds))
    for_each_sample(covered, [&](const Stamp&, u32, const SamplePlace& place) { check_read(kDepthNumber, place, 1); });
  if (!has_gaps(kStencilNumber) || !tests.uses_stencil()) return;
  for_each_sample(covered, [&](const Stamp& stamp, u32, const SamplePlace& place) {
    const bool faces_back = stamp.triangle_in(work_.block).faces_back();
    const DepthStencil& state = plan_.state.depth_stencil;
    const StencilModes& face = tests.stencil[faces_back];
    if (depends_on_stored(face.compare) && ((faces_back ? state.back : state.front).compare_mask & 0xff) != 0)
      check_read(kStencilNumber, place, 1);
    if (face.writes()) marks_->write(kStencilNumber, place);
  });
}

void FragmentChecks::after_depth_writes(std::span<const Stamp> passed) const {
  if (has_gaps(kDepthNumber))
    for_each_sample(passed, [&](const Stamp&, u32, const SamplePlace& place) { marks_->write(kDepthNumber, place); });
}

// Few look at a target's alpha, so one that is blended from a gap is not a fault, but stays a gap.
void FragmentChecks::check_blend(u32 number, u32 invocation, const SamplePlace& place) {
  const Blending& blending = plan_.state.blending;
  const TargetBlend& target = blending.targets[number];
  const image::Format& format = *pass_.colors[number].surface.format;
  u32 read = 0;
  if (is_blended(blending, number, format)) {
    const std::array source = color_of(work_.outputs->colors[number], invocation),
                     second = color_of(work_.outputs->second_color, invocation);
    for (u32 i = 0; i < 4; ++i)
      read |= u32{blend_reads(i < 3 ? target.color : target.alpha, source, second, blending.constants, i)} << i;
  } else if (blending.uses_logic_op && (format.is_integer() || format.encoding == image::Encoding::Unorm)) {
    // An op's number is its truth table, in which neighbouring bits differ by what is stored.
    const auto table = static_cast<u32>(blending.logic_op);
    if (((table ^ table >> 1) & 0b0101) != 0) read = 0xf;
  }
  check_read(number, place, read & target.write_mask & 7);
  marks_->write(number, place, target.write_mask & ~(read & 8));
}

void FragmentChecks::check_nans(std::span<const Stamp> passed) {
  std::array<std::bitset<FragmentOutputs::kStamps * kStampLanes>, kMaxColorTargets> is_counted;
  for (const SteppedWork::Nan& nan : std::exchange(work_.nans, {})) {
    const u32 index = nan.invocation / kStampLanes, lane = nan.invocation % kStampLanes;
    if (index >= passed.size() || !passed[index].touches(lane)) continue;
    if (is_counted[nan.target][nan.invocation]) continue;
    is_counted[nan.target][nan.invocation] = true;
    check::Report& report = nans_[{nan.target, nan.origin.file, nan.origin.line}];
    if (report.count++ != 0) continue;
    report.kind = check::Kind::Nan;
    report.message = fmt::format("a NaN is written to colour attachment {}", nan.target);
    report.place = fmt::format("nan-{}-{}:{}", nan.target, nan.origin.file, nan.origin.line);
    Invocation::of(pixel_of(passed[index], lane, work_.tile_x, work_.tile_y), work_.layer)
        .describe(report.sites.emplace_back(nan.origin));
  }
}

void FragmentChecks::before_blending(std::span<const Stamp> passed) {
  if (!work_.nans.empty()) check_nans(passed);
  for (u32 i = 0; i < kMaxColorTargets; ++i)
    if (plan_.blends[i] != nullptr && has_gaps(i))
      for_each_sample(
          passed, [&](const Stamp&, u32 invocation, const SamplePlace& place) { check_blend(i, invocation, place); });
}

std::vector<check::Report> FragmentChecks::take_reports() {
  std::vector<check::Report> reports;
  for (auto& [number, report] : std::exchange(gaps_, {})) reports.push_back(std::move(report));
  for (auto& [place, report] : std::exchange(nans_, {})) reports.push_back(std::move(report));
  return reports;
}

}  // namespace weft::graphics
