// Finds accesses that are out of bounds, and accesses that race.
#pragma once

#include "check/findings.h"
#include "check/history.h"

namespace weft::check {

/// For one dispatch.
class Accesses {
 public:
  Accesses(Findings& findings, const abi::Launch& launch);

  void start_workgroup() { ordering_.start_workgroup(); }
  void synchronise(const interp::Action& action);
  /// A load, store or atomic through a path.
  void access(const interp::Action& action);
  /// Takes the marker's operands for the texel accesses that follow.
  void note_texels(const interp::Action& marker);
  void access_texels(const interp::Action& action);

 private:
  struct Texel {
    interp::Ref image;
    std::array<i32, 3> coordinates;
    bool is_reported;
  };

  Stamp stamp_for(const interp::Action& action, Use use);
  History* history_of(interp::Ref ref);
  Name name_of_texel(const interp::Action& action, u32 lane) const;
  Name name_of_ref(interp::Ref ref) const;
  ir::VariableId variable_of(interp::Ref ref) const;
  void report_bounds(const interp::Action& action, Stamp stamp, interp::Ref ref);
  template <class Naming>
  void report_race(Stamp earlier, Stamp later, interp::Ref ref, Naming naming);
  Event event_of(Stamp stamp) const;

  Findings& findings_;
  interp::Machine& machine_;
  const abi::Launch& launch_;
  Ordering ordering_;
  History shared_, buffers_;
  std::vector<std::span<const std::byte>> writable_;  // the buffers that the shader may write
  bool has_addresses_ = false;
  Table<interp::ObjectId, std::optional<bool>> may_be_written_;
  std::vector<const ir::Inst*> sites_;
  std::unordered_map<const ir::Inst*, u32> site_numbers_;
  std::vector<Texel> texels_;
};

}  // namespace weft::check
