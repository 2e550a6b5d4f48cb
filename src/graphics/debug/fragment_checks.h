// Finds the faults of the steps around a fragment shader: tests and blends that read what nothing has written, and NaNs
// that reach a colour attachment.
#pragma once

#include <map>

#include "graphics/debug/attachment_marks.h"
#include "graphics/debug/stepped_work.h"
#include "graphics/plan.h"

namespace weft::graphics {

/// For one draw in one tile. Stamps must come in the order in which they are drawn.
class FragmentChecks {
 public:
  /// Tells `work` which outputs count. Without `marks`, all memory counts as written.
  FragmentChecks(const Pass& pass, const Plan& plan, const AttachmentMarks* marks, SteppedWork& work);

  void before_tests(std::span<const Stamp> covered);
  void after_depth_writes(std::span<const Stamp> passed) const;
  /// The stamps that the work's shader ran on, with the samples that are left.
  void before_blending(std::span<const Stamp> passed);

  std::vector<check::Report> take_reports();

 private:
  /// Calls `visit(stamp, invocation, place)`.
  template <class Visit>
  void for_each_sample(std::span<const Stamp> stamps, Visit visit) const;
  bool has_gaps(u32 number) const { return marks_ != nullptr && marks_->has_gaps(number); }
  void check_read(u32 number, const SamplePlace& place, u32 components);
  void check_blend(u32 number, u32 invocation, const SamplePlace& place);
  void check_nans(std::span<const Stamp> passed);

  const Pass& pass_;
  const Plan& plan_;
  const AttachmentMarks* const marks_;
  SteppedWork& work_;
  std::map<u32, check::Report> gaps_;                                // by attachment
  std::map<std::tuple<u32, std::string, u32>, check::Report> nans_;  // by attachment, file and line
};

}  // namespace weft::graphics
