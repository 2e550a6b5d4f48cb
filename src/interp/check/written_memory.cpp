#include "check/written_memory.h"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace weft::check {
namespace {

uintptr_t number_of(const std::byte* at) { return reinterpret_cast<uintptr_t>(at); }

/// The bytes from a view's first texel to its last.
u64 span_of(const abi::ImageView& view) {
  const abi::ViewLevel& last = view.level_shapes[view.levels - 1];
  return (u64{view.layers - 1} * view.layer_pitch + view.level_offsets[view.levels - 1] +
          u64{last.last[2]} * last.slice_pitch + u64{last.last[1]} * last.row_pitch + last.last[0] + 1) *
         view.texel.bytes;
}

/// Rows may be padded, and other levels may lie between a view's layers.
const std::byte* find_gap(const abi::ImageView& view, const WrittenMemory::Region& region) {
  for (u64 layer = 0; layer < view.layers; ++layer) {
    for (u32 level = 0; level < view.levels; ++level) {
      const abi::ViewLevel& shape = view.level_shapes[level];
      const u64 first = layer * view.layer_pitch + view.level_offsets[level];
      for (u64 row = 0; row < u64{shape.last[1] + 1} * (shape.last[2] + 1); ++row) {
        const std::byte* texels = view.data + (first + row * shape.row_pitch) * view.texel.bytes;
        const std::span marks = region.marks_of(texels, u64{shape.last[0] + 1} * view.texel.bytes);
        if (WrittenMemory::has_gap(marks)) return texels + (std::ranges::find(marks, std::byte{}) - marks.begin());
      }
    }
  }
  return nullptr;
}

}  // namespace

std::span<std::byte> WrittenMemory::Region::marks_of(const std::byte* at, u64 bytes) const {
  if (marks == nullptr || !holds(at)) return {};
  return {marks + (number_of(at) - start), std::min(bytes, end - number_of(at))};
}

void WrittenMemory::track(std::span<const std::byte> allocation) {
  Allocation added{allocation.size()};
  added.marks.reset(std::calloc(allocation.size() + 1, 1));
  if (!added.marks) throw std::bad_alloc();
  ++forgettings_;
  const std::lock_guard lock(mutex_);
  allocations_[number_of(allocation.data())] = std::move(added);
}

// Its marks stay, since a queue may be using them.
void WrittenMemory::trust(const std::byte* allocation) {
  const std::lock_guard lock(mutex_);
  if (const auto found = allocations_.find(number_of(allocation)); found != allocations_.end())
    found->second.is_trusted = true;
}

void WrittenMemory::release(const std::byte* allocation) {
  const std::lock_guard lock(mutex_);
  allocations_.erase(number_of(allocation));
  surveys_.clear();
}

WrittenMemory::Region WrittenMemory::region_of(const std::byte* at) const {
  const std::shared_lock lock(mutex_);
  const auto next = allocations_.upper_bound(number_of(at));
  Region between{.end = next != allocations_.end() ? next->first : UINTPTR_MAX};
  if (next == allocations_.begin()) return between;
  const auto& [start, allocation] = *std::prev(next);
  between.start = start + allocation.size;
  if (between.holds(at)) return between;
  return {start, between.start, allocation.is_trusted ? nullptr : static_cast<std::byte*>(allocation.marks.get())};
}

bool WrittenMemory::has_gap(std::span<const std::byte> marks) {
  return !marks.empty() && std::memchr(marks.data(), 0, marks.size()) != nullptr;
}

void WrittenMemory::write(const std::byte* at, u64 bytes) const {
  if (const std::span marks = marks_of(at, bytes); !marks.empty())
    std::memset(marks.data(), static_cast<int>(kWritten), marks.size());
}

void WrittenMemory::forget(const std::byte* at, u64 bytes) {
  if (const std::span marks = marks_of(at, bytes); !marks.empty()) std::memset(marks.data(), 0, marks.size());
  ++forgettings_;
}

bool WrittenMemory::copy(const std::byte* to, const std::byte* from, u64 bytes) {
  const std::span source = marks_of(from, bytes), target = marks_of(to, bytes);
  if (target.empty()) return false;
  if (!has_gap(source)) return write(to, bytes), false;
  std::memmove(target.data(), source.data(), std::min(source.size(), target.size()));
  ++forgettings_;
  return true;
}

bool WrittenMemory::merge(const std::byte* to, const std::byte* from, u64 bytes, bool is_first) {
  if (is_first) return copy(to, from, bytes);
  const std::span source = marks_of(from, bytes), target = marks_of(to, bytes);
  if (target.empty() || !has_gap(source)) return false;
  for (size_t i = 0; i < std::min(source.size(), target.size()); ++i) target[i] &= source[i];
  ++forgettings_;
  return true;
}

const WrittenMemory::Allocation* WrittenMemory::allocation_of(const std::byte* at) const {
  const auto next = allocations_.upper_bound(number_of(at));
  if (next == allocations_.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(next);
  return number_of(at) - start < allocation.size ? &allocation : nullptr;
}

void WrittenMemory::explain(const std::byte* at, u64 bytes, const char* why) {
  constexpr size_t kMostKept = 1024;
  const std::lock_guard lock(mutex_);
  auto* allocation = const_cast<Allocation*>(allocation_of(at));
  if (allocation == nullptr) return;
  std::vector<Explanation>& all = allocation->explanations;
  std::erase_if(all, [&](const Explanation& old) { return old.at >= at && old.at + old.bytes <= at + bytes; });
  if (all.size() == kMostKept) all.erase(all.begin());
  all.push_back({at, bytes, why});
}

const char* WrittenMemory::explanation_of(const std::byte* at) const {
  const std::shared_lock lock(mutex_);
  const char* why = "was never written";
  if (const Allocation* allocation = allocation_of(at))
    for (const Explanation& each : allocation->explanations)
      if (at >= each.at && at < each.at + each.bytes) why = each.why;
  return why;
}

WrittenMemory::StandIns WrittenMemory::stand_ins_for(const abi::ImageView& view) {
  const Region region = region_of(view.data);
  if (region.marks == nullptr || view.levels == 0 || view.layers == 0) return {};
  const u64 bytes = span_of(view);
  if (region.marks_of(view.data, bytes).size() != bytes) return {};

  const std::lock_guard lock(mutex_);
  Survey& survey =
      surveys_[{number_of(view.data), view.extent[0], view.extent[1], view.extent[2], view.levels, view.layers, bytes}];
  const bool is_stale =
      survey.first_gap != nullptr ? !has_gap(region.marks_of(survey.first_gap, 1)) : survey.forgettings != forgettings_;
  if (is_stale) survey = {forgettings_, find_gap(view, region)};
  if (survey.first_gap == nullptr) return {};
  if (!all_written_ || all_written_->size() < bytes)
    all_written_ = std::make_shared<const std::vector<std::byte>>(bytes, kWritten);
  return {region.marks_of(view.data, bytes).data(), all_written_, survey.first_gap};
}

}  // namespace weft::check
