#include "check/accesses.h"

#include <fmt/format.h>

#include <algorithm>

namespace weft::check {
namespace {

using interp::Action;
using interp::Ref;
using ir::Op;

constexpr const char* kUseNames[] = {"read", "written", "read atomically", "written atomically"};

Use use_by(Op op, ir::AtomicKind kind) {
  if (op == Op::Load || op == Op::LoadAt) return Use::Read;
  if (op == Op::Store || op == Op::StoreAt) return Use::Write;
  return kind == ir::AtomicKind::Load ? Use::AtomicRead : Use::AtomicWrite;
}

}  // namespace

Accesses::Accesses(Findings& findings, const abi::Launch& launch)
    : findings_(findings),
      machine_(findings.machine),
      launch_(launch),
      ordering_(findings.plan.invocations, findings.plan.module.subgroup_size),
      shared_(ordering_, true),
      buffers_(ordering_, false),
      texels_(findings.plan.invocations) {
  const ir::Module& module = findings.plan.module;
  for (const ir::DataType& type : module.types) has_addresses_ |= type.kind == ir::DataType::Kind::Address;
  for (const ir::VariableId id : module.variables.ids()) {
    if (module.variables[id].storage != ir::Storage::Buffer || module.variables[id].is_readonly) continue;
    for (const abi::Descriptor& descriptor :
         std::span(launch.bindings[id.index].descriptors, launch.bindings[id.index].count))
      writable_.emplace_back(descriptor.data, descriptor.size);
  }
}

void Accesses::synchronise(const Action& action) {
  ordering_.synchronise(action.inst->as<ir::Fence>(), action.op == Op::Barrier, machine_.active());
}

Stamp Accesses::stamp_for(const Action& action, Use use) {
  const auto [number, is_new] = site_numbers_.try_emplace(action.inst, sites_.size());
  if (is_new) sites_.push_back(action.inst);
  return {.time = ordering_.now(), .site = number->second << 2 | static_cast<u32>(use)};
}

// Private memory needs none, nor does memory that nothing writes.
History* Accesses::history_of(Ref ref) {
  if (ref.is_address()) return &buffers_;
  const ir::Storage storage = findings_.plan.module.variables[variable_of(ref)].storage;
  if (!has_descriptor(storage)) return storage == ir::Storage::Shared ? &shared_ : nullptr;
  if (has_addresses_) return &buffers_;
  std::optional<bool>& known = may_be_written_.grow_to(ref.object());
  if (!known) {
    const interp::Object& object = machine_.memory()[ref.object()];
    known = std::any_of(writable_.begin(), writable_.end(), [&](std::span<const std::byte> buffer) {
      return std::less()(buffer.data(), object.data + object.size) &&
             std::less()(object.data, buffer.data() + buffer.size());
    });
  }
  return *known ? &buffers_ : nullptr;
}

void Accesses::access(const Action& action) {
  const auto atomic = action.inst->as<ir::Atomic>();
  if (action.op == Op::Atomic && atomic.semantics != 0)
    ordering_.synchronise({.memory = atomic.scope, .semantics = atomic.semantics}, false, machine_.active());
  const u64* refs = machine_.row(action.args[0]);
  History* const common = machine_.common_target() ? history_of(Ref::to(machine_.common_target())) : nullptr;
  if (machine_.common_target() && common == nullptr) return;

  std::byte* const* targets = machine_.targets();
  const u32 bytes = action.bytes();
  Stamp stamp = stamp_for(action, use_by(action.op, atomic.kind));
  if (common != nullptr && action.op == Op::Load && common->try_settled_reads(machine_.active(), targets, bytes, stamp))
    return;
  machine_.active().for_each([&](u32 lane) {
    const Ref ref{refs[lane]};
    stamp.lane = lane;
    if (targets[lane] == nullptr) return report_bounds(action, stamp, ref);
    History* history = common != nullptr ? common : history_of(ref);
    if (history == nullptr) return;
    if (const Stamp rival = history->access(targets[lane], bytes, stamp); rival.time != 0)
      report_race(rival, stamp, ref, [&] { return name_of_ref(ref); });
    if (action.op == Op::Atomic) ordering_.pass_through(targets[lane], history == &shared_, atomic.kind, lane);
  });
}

void Accesses::note_texels(const Action& marker) {
  machine_.active().for_each([&](u32 lane) {
    texels_[lane] = {.image = {machine_.row(marker.args[0])[lane]}};
    for (u32 axis = 0; axis < 3; ++axis) texels_[lane].coordinates[axis] = machine_.row(marker.args[1 + axis])[lane];
  });
}

void Accesses::access_texels(const Action& action) {
  const auto access = action.inst->as<ir::Access>();
  if (!access.object) return;  // of the descriptor
  const u64 *bases = machine_.row(action.args[0]), *offsets = machine_.row(action.args[1]),
            *is_inside = machine_.row(action.args[2]);
  Stamp stamp = stamp_for(action, use_by(action.op, access.atomic));
  machine_.active().for_each([&](u32 lane) {
    const Ref image = texels_[lane].image;
    stamp.lane = lane;
    if (is_inside[lane] == 0) {
      // A texel may take several accesses, but is one fault.
      if (std::exchange(texels_[lane].is_reported, true)) return;
      return findings_.add(Kind::OutOfBounds, variable_of(image), event_of(stamp), {}, [&] {
        const Name name = name_of_texel(action, lane);
        return Description{fmt::format("`{}` is outside the image", name.path), name};
      });
    }
    if (access.space == ir::Space::Constant) return;
    const auto* at = reinterpret_cast<const std::byte*>(bases[lane] + static_cast<i32>(offsets[lane]));
    if (const Stamp rival = buffers_.access(at, access.bytes, stamp);
        rival.time != 0 && !std::exchange(texels_[lane].is_reported, true))
      report_race(rival, stamp, image, [&] { return name_of_texel(action, lane); });
    if (action.op == Op::AtomicAt) ordering_.pass_through(at, false, access.atomic, lane);
  });
}

ir::VariableId Accesses::variable_of(Ref ref) const {
  if (ref.is_stray()) return machine_.memory().stray_of(ref).variable;
  return ref.is_address() ? ir::VariableId() : machine_.memory()[ref.object()].variable;
}

Name Accesses::name_of_ref(Ref ref) const {
  if (ref.is_address()) return {fmt::format("<device address {:#x}>", ref.address())};
  return name_at(findings_.plan, variable_of(ref), ref.offset());
}

Name Accesses::name_of_texel(const Action& action, u32 lane) const {
  const Texel& texel = texels_[lane];
  const std::span coordinates(texel.coordinates.data(), findings_.marked.mark_of(*action.inst).coordinate_count);
  return {fmt::format("{}({})", name_of(findings_.plan.module, variable_of(texel.image)), fmt::join(coordinates, ", ")),
          coordinates[0]};
}

Event Accesses::event_of(Stamp stamp) const {
  Event event{sites_[stamp.site >> 2], kUseNames[static_cast<u32>(use_of(stamp))], stamp.lane};
  u64 number = ordering_.workgroup_of(stamp);
  for (u32 axis = 0; axis < 3; ++axis) {
    event.workgroup[axis] = launch_.first_group[axis] + number % launch_.group_count[axis];
    number /= launch_.group_count[axis];
  }
  return event;
}

void Accesses::report_bounds(const Action& action, Stamp stamp, Ref ref) {
  findings_.add(Kind::OutOfBounds, variable_of(ref), event_of(stamp), {}, [&] {
    if (ref.is_stray()) {
      const interp::Stray stray = machine_.memory().stray_of(ref);
      const Name name = name_of(findings_.plan, action, stray);
      return Description{fmt::format("`{}` is outside an array of {}", name.path, stray.length), name};
    }
    const Name name = name_of_ref(ref);
    if (ref.is_address()) return Description{fmt::format("`{}` is in no buffer", name.path), name};
    return Description{
        fmt::format("`{}` is past the end of a buffer of {} bytes", name.path, machine_.memory()[ref.object()].size),
        name};
  });
}

template <class Naming>
void Accesses::report_race(Stamp earlier, Stamp later, Ref ref, Naming naming) {
  findings_.add(Kind::DataRace, variable_of(ref), event_of(earlier), event_of(later), [&] {
    const Name name = naming();
    const char* who = earlier.time >= ordering_.workgroup_start() ? "two invocations with no barrier between them"
                                                                  : "two workgroups with nothing to order them";
    if (findings_.around.stage != nullptr) who = "two invocations of a draw with nothing to order them";
    return Description{fmt::format("`{}` is used by {}", name.path, who), name};
  });
}

}  // namespace weft::check
