#include "check/sampled_gaps.h"

#include <cmath>

#include "builtins/images/routine.h"
#include "interp/calls.h"

namespace weft::check {
namespace {

constexpr u32 kFirstArgument = 2;  // after the routine and the mask

/// A GPU keeps only 8 bits of a weight.
bool differ(ir::Type type, u64 on_marks, u64 on_all) {
  if (type != ir::Type::F32) return static_cast<u32>(on_marks) != static_cast<u32>(on_all);
  const double all = ir::float_value(type, on_all);
  return std::abs(ir::float_value(type, on_marks) - all) > std::abs(all) / 256;
}

}  // namespace

const SampledGaps::Twins* SampledGaps::twins_of(const abi::Descriptor& image, const abi::Descriptor& sampler) {
  const auto [entry, is_new] = twins_.try_emplace({image.image, sampler.sampler});
  if (!is_new) return entry->second.get();
  const WrittenMemory::StandIns texels = written_.stand_ins_for(*image.image);
  if (texels.marks == nullptr) return nullptr;
  Twins& twins = *(entry->second = std::make_unique<Twins>(Twins{texels, *sampler.sampler}));
  twins.sampler.compare = abi::Compare::NotEqual;  // with zero
  for (u32 i = 0; i < 2; ++i) {
    twins.views[i] = *image.image;
    twins.views[i].data = i == 0 ? texels.marks : texels.all_written->data();
    twins.descriptors[i] = {.image = &twins.views[i], .sampler = &twins.sampler};
  }
  return &twins;
}

/// Gives a row for each result.
std::vector<u64> SampledGaps::sample(const interp::Action& call, std::span<const Twins* const> twins, u32 which) const {
  const interp::Machine& machine = findings_.machine;
  const u32 count = twins.size();
  std::vector<u64> descriptors(count), results(call.results.size() * count);
  for (u32 lane = 0; lane < count; ++lane)
    if (twins[lane] != nullptr) descriptors[lane] = reinterpret_cast<u64>(&twins[lane]->descriptors[which]);
  std::vector<const u64*> arguments;
  for (const interp::Row row : std::span(call.args).subspan(kFirstArgument)) arguments.push_back(machine.row(row));
  arguments[builtins::kImageDescriptor] = arguments[builtins::kSamplerDescriptor] = descriptors.data();
  if (const Mark mark = findings_.marked.mark_of(*call.inst); mark.compares)
    arguments[builtins::kFirstImageOperand + mark.coordinate_count] = machine.row(interp::Plan::kZero);

  for (u32 first = 0; first < count; first += interp::kCallLanes) {
    interp::CallLanes lanes{call.inst->as<ir::RoutineCall>(), std::min(interp::kCallLanes, count - first),
                            machine.row(call.args[0]) + first};
    for (const u64* argument : arguments) lanes.arguments.push_back(argument + first);
    for (size_t i = 0; i < call.results.size(); ++i) lanes.results.push_back(&results[i * count + first]);
    u32 wanted = 0;
    for (u32 lane = 0; lane < lanes.count; ++lane) wanted |= u32{twins[first + lane] != nullptr} << lane;
    lanes.serve(wanted);
  }
  return results;
}

std::vector<SampledGaps::Gap> SampledGaps::find(const interp::Action& call) {
  const interp::Machine& machine = findings_.machine;
  const u32 count = findings_.plan.invocations;
  const auto descriptor = [&](u32 argument, u32 lane) -> const abi::Descriptor& {
    return *reinterpret_cast<const abi::Descriptor*>(machine.row(call.args[kFirstArgument + argument])[lane]);
  };
  std::vector<const Twins*> twins;
  machine.active().for_each([&](u32 lane) {
    const Twins* own =
        twins_of(descriptor(builtins::kImageDescriptor, lane), descriptor(builtins::kSamplerDescriptor, lane));
    if (own == nullptr) return;
    twins.resize(count);
    twins[lane] = own;
  });
  if (twins.empty()) return {};

  const std::vector<u64> on_marks = sample(call, twins, 0), on_all = sample(call, twins, 1);
  std::vector<Gap> gaps(count);
  for (u32 lane = 0; lane < count; ++lane) {
    if (twins[lane] == nullptr) continue;
    gaps[lane].near = twins[lane]->texels.first_gap;
    for (u32 i = 0; i < call.results.size(); ++i)
      if (differ(call.function->type(call.inst->results[i]), on_marks[i * count + lane], on_all[i * count + lane]))
        gaps[lane].results |= 1U << i;
  }
  return gaps;
}

}  // namespace weft::check
