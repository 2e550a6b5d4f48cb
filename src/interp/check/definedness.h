// Follows undefined bits from where they arise, through values and through shared and private memory, and reports
// them only when they reach a buffer, an image, an output, an address or a branch.
#pragma once

#include "check/sampled_gaps.h"

namespace weft::check {

class Definedness {
 public:
  explicit Definedness(Findings& findings);

  void start_workgroup();
  void before(const interp::Action& action);

 private:
  /// An instruction that gives undefined bits.
  struct Cause {
    const ir::Inst* inst = nullptr;
    ir::VariableId variable;
    const char* why = nullptr;  ///< For a read of a buffer or an image, how it came to be unwritten.
    Kind kind() const;
    auto operator<=>(const Cause&) const = default;
  };
  struct Origin {
    u32 cause : 22 = 0;  ///< 0 for an `undef`, and in memory for what nothing has written.
    u32 lane : 10 = 0;
    u32 detail = 0;  ///< The byte offset, the shift's count or the lane that was read.
  };
  struct Doubt {
    u64 bits = 0;
    Origin origin;
  };

  Doubt* doubts(interp::Row row) { return &rows_[size_t{row.index} * invocations_]; }
  Doubt doubt(interp::Row row, u32 lane) { return may_doubt_[row] != 0 ? doubts(row)[lane] : Doubt(); }
  void clear(interp::Row row);
  bool has_doubt(interp::Row row);
  bool has_doubtful_operand(const interp::Action& action);
  template <class Compute>
  void set_result(const interp::Action& action, Compute compute);
  Origin origin_at(Cause cause, u32 lane, u32 detail);

  void follow_copy(const interp::Action& action);
  void follow_alu(const interp::Action& action);
  bool may_be_undefined(const interp::Action& action) const;
  void follow_subgroup_op(const interp::Action& action);
  Doubt doubt_in_subgroup(const interp::Action& action, u32 lane);
  void follow_other(const interp::Action& action);
  void follow_output(const interp::Action& store);

  // In definedness_device.cpp.
  std::span<std::byte> marks_of(const std::byte* at, u32 bytes);
  const std::byte* address_in(const interp::Action& action, u32 lane) const;
  Origin origin_of_gap(const interp::Action& action, u32 lane, const std::byte* at);
  void follow_device_access(const interp::Action& action);
  void follow_sampling(const interp::Action& action);

  // In definedness_memory.cpp.
  void set_memory(const std::byte* at, size_t bytes, bool is_defined);
  void follow_temporary(const interp::Action& action);
  bool follow_defined_words(const interp::Action& action);
  void follow_access(const interp::Action& action);
  Doubt read(const interp::Action& action, size_t offset, u32 lane);
  void write(size_t offset, u32 bytes, Doubt doubt);
  Doubt update(const interp::Action& action, size_t offset, u32 lane);

  // In definedness_reports.cpp.
  void require(const interp::Action& action, u32 operand, const char* use);
  void report(Origin origin, const interp::Action& action, u32 lane, const char* use);
  Description describe(const Cause& cause, u32 detail, const char* use) const;

  Findings& findings_;
  interp::Machine& machine_;
  const u32 invocations_;
  std::vector<Doubt> rows_;
  Table<interp::Row, u8> may_doubt_;    // where it is 0, the row's doubts are stale and count as none
  std::vector<u8> memory_bits_;         // for each byte of scratch memory, and slack to read 8 at once
  std::vector<Origin> memory_origins_;  // for each word
  std::vector<Cause> causes_{1};
  std::map<Cause, u32> cause_numbers_;
  std::array<WrittenMemory::Region, 8> recent_regions_;
  std::optional<SampledGaps> sampled_gaps_;
};

/// Sets the doubt in a new value to `compute(lane)` in each active lane.
template <class Compute>
void Definedness::set_result(const interp::Action& action, Compute compute) {
  Doubt* results = doubts(action.result);
  u64 any = 0;
  machine_.active().for_each([&](u32 lane) { any |= (results[lane] = compute(lane)).bits; });
  if (any == 0) return clear(action.result);
  may_doubt_[action.result] = 1;
}

}  // namespace weft::check
