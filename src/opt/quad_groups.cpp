// A subgroup is a run of local indices, and a quad is four of them. A compute shader may ask instead that each quad be
// a square of its workgroup, so its ids are worked out afresh from where each invocation really runs:
//
//   runs as   0 1 4 5        and is told that it is   0 1 2 3
//             2 3 6 7                                 4 5 6 7
#include <algorithm>
#include <array>

#include "base/fail.h"
#include "opt/rebuild.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kDerivativeGroupQuads = 5289;  // SPIR-V's execution mode

class QuadGrouper : public Rewriter {
 public:
  QuadGrouper(const Function& source, Builder& builder, std::array<u32, 3> size)
      : Rewriter(source, builder), size_(size) {}

 private:
  void rewrite(Value value) override {
    const auto axis = static_cast<u32>(in[value].imm);
    switch (in[value].op) {
      case Op::LocalId: return bind(value, local_id(axis));
      case Op::LocalIndex: return bind(value, join(join(local_id(2), size_[1], local_id(1)), size_[0], local_id(0)));
      case Op::GlobalId:
        return bind(value, join(b.emit(Op::GroupId, Type::I32, {}, axis), size_[axis], local_id(axis)));
      default: return copy(value);
    }
  }

  Value local_id(u32 axis) {
    const Value index = b.emit(Op::LocalIndex, Type::I32);
    if (axis == 0) return join(digit(index, 4, size_[0] / 2), 2, digit(index, 1, 2));
    if (axis == 1) return join(digit(index, 2 * size_[0], size_[1] / 2), 2, digit(index, 2, 2));
    return digit(index, size_[0] * size_[1], size_[2]);
  }

  Value digit(Value number, u32 unit, u32 base) {
    return b.alu(Op::Umod, {b.alu(Op::Udiv, {number, b.word(unit)}), b.word(base)});
  }
  Value join(Value high, u32 base, Value low) { return b.alu(Op::Iadd, {b.alu(Op::Imul, {high, b.word(base)}), low}); }

  std::array<u32, 3> size_;
};

}  // namespace

void group_in_quads(Module& module) {
  const auto asks = [](const Decoration& mode) { return mode[0] == kDerivativeGroupQuads; };
  if (module.stage != Stage::Compute || std::erase_if(module.preamble.execution_modes, asks) == 0) return;
  const std::array<u32, 3> size = module.local_size();
  if (size[0] % 2 != 0 || size[1] % 2 != 0)
    fail_invalid("the workgroup, {} x {} x {}, cannot be divided into the 2 x 2 quads that the shader asks for",
                 size[0], size[1], size[2]);
  for (Function& function : module.functions) rebuild<QuadGrouper>(function, {}, size);
}

}  // namespace weft::opt
