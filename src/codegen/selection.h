// The part of instruction selection that every CPU shares: it turns constructs into blocks. A target adds the patterns.
//
//   %r = if %c { exit %a } else { exit %b }        b0: test %c; branch b1, b2
//                                                  b1: jump b3(%a)
//                                                  b2: jump b3(%b)
//                                                  b3(%r):
#pragma once

#include "codegen/machine.h"
#include "ir/function.h"

namespace weft::codegen {

class Selection {
 public:
  virtual ~Selection() = default;
  MachineCode run();

 protected:
  /// Takes vectorised SSA.
  Selection(const Architecture& architecture, const ir::Function& function);

  /// Any instruction but a construct, a terminator or `cold`.
  virtual void select(ir::Value value) = 0;
  /// Sets the flags from a scalar bool, and returns the condition under which it is true.
  virtual Condition test(ir::Value condition) = 0;
  /// New registers for the params of a loop or the function, or the results of a construct.
  virtual std::vector<Operand> make_params(ir::ValueRange values) = 0;
  /// What a jump passes for those.
  virtual std::vector<Reg> make_args(std::span<const ir::Value> values, ir::ValueRange receivers) = 0;

  Reg new_reg(Bank bank) { return code_.regs.add({bank}); }
  Instr& append(Opcode opcode, std::initializer_list<Reg> sources);
  Reg add_constant(std::span<const u32> lanes);
  void reserve_call_block(u32 bytes);

  struct InsertionPoint {
    BlockId block;
    ir::Region region;
  };
  /// Where to compute something that depends on `value` alone: in front of the hot loops that it is invariant in.
  InsertionPoint hoisted(ir::Value value) const;

  const ir::Function& in_;
  MachineCode code_;
  BlockId block_;  ///< Where append() adds.
  ir::Region region_;
  bool is_cold_ = false;

 private:
  struct OpenConstruct {
    ir::Value construct;
    BlockId entry;  // the block before it
    std::vector<BlockId> exits;
  };

  void begin_block();
  void select_region(ir::Region region);
  void select_construct(ir::Value construct);
  void select_jump(ir::Value value);

  std::vector<OpenConstruct> open_;  // by depth
  bool leaves_loop_ = false;
};

}  // namespace weft::codegen
