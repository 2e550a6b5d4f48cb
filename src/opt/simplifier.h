// The walk behind simplify(). A local maps to the value that it holds, and each jump passes on the locals
// that its target carries. The unroller is the same walk with another answer to trips_to_peel().
#pragma once

#include "opt/carried_locals.h"
#include "opt/rebuild.h"

namespace weft::opt {

class Simplifier : public ir::Rewriter {
 public:
  Simplifier(const ir::Function& source, RuleBuilder& builder);

 protected:
  /// How many copies of the body to lay in a row. If the last can still repeat, the loop itself follows.
  virtual u32 trips_to_peel(ir::Value loop) { return jumps.repeats(loop).empty() ? 1 : 0; }

  const Jumps jumps;

 private:
  using Values = std::vector<ir::Value>;

  /// Where the exits, or the repeats, of one construct go.
  struct Landing {
    ir::Value target;  // none where the only jump is last, and control can just fall through
    u32 arrivals = 0;
    Values values;  // what every jump gave, or none where they differ
  };

  void rewrite(ir::Value value) override;
  void rewrite_region(ir::Region region) override;
  void rewrite_block(ir::Value construct, ir::Region region);
  void rewrite_if(ir::Value construct);
  void rewrite_loop(ir::Value loop);
  void rewrite_exit(const ir::Inst& exit);
  void rewrite_repeat(const ir::Inst& repeat);

  Values peel(ir::Value loop, const Values& first);
  void keep_loop(ir::Value loop, const Values& first, bool follows_copies);
  bool never_changes(ir::Value loop, u32 param) const;

  Landing& exits_of(ir::Value construct) { return exits_[in[construct].body()]; }
  Landing& repeats_of(ir::Value loop) { return repeats_[in[loop].body()]; }
  Values& gather(ir::Args args, ir::Args locals);
  void scatter(const Values& values, ir::ValueRange projections, ir::Args locals);
  void land(Landing& landing, const Values& values);
  const Values& close(Landing& landing);
  void finish(ir::Value construct);

  void assign(ir::Value value, ir::Value replacement);
  void assume(ir::Value condition, bool holds, u32 depth = 0);
  void use_known_conditions(ir::Args args);

  const CarriedLocals carried_;
  rules::Matcher* matcher_;
  Table<ir::Value, u32> use_counts_;
  Table<ir::Region, Landing> exits_, repeats_;
  Table<ir::Region, std::vector<u32>> kept_params_;
  Values gathered_;

  // Both logs are undone as each region ends.
  std::vector<std::pair<ir::Value, ir::Value>> assigned_;  // an old value, and what stood for it before
  Values assumed_;
  Table<ir::Value, ir::Value> truths_;  // the constant that a new condition is known to be
};

}  // namespace weft::opt
