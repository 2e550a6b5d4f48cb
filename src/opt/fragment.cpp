#include "opt/fragment.h"

#include "ir/fail.h"
#include "ir/rewriter.h"
#include "opt/passes.h"

namespace weft::opt {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// SPIR-V's numbers.
constexpr u32 kBuiltInDecoration = 11;
constexpr u32 kLocationDecoration = 30;
constexpr u32 kFragCoord = 15;
constexpr u32 kFrontFacing = 17;
constexpr u32 kSamplePosition = 19;
constexpr u32 kHelperInvocation = 23;

constexpr u32 kTargetSet = ~0U;  // One that no shader uses.

bool takes_derivatives(const ir::Inst& inst) {
  if (inst.op == Op::ImageSample) return (inst.as<ir::ImageOp>().operands & (ir::kImageLod | ir::kImageGrad)) == 0;
  return inst.op == Op::Ddx || inst.op == Op::Ddy || inst.op == Op::ImageLod;
}

/// Copies the shader's body, with a flag in place of discarding.
class FragmentBody : public ir::Rewriter {
 public:
  FragmentBody(const ir::Function& source, ir::Builder& builder, Value is_helper)
      : Rewriter(source, builder), is_helper_(is_helper) {
    for (const Value value : in.values())
      if (takes_derivatives(in[value])) last_derivative_ = value;
  }

  void copy_all() {
    // Shaders written for WebGL count on variables that start as zero.
    for (const Value value : in.values())
      if (in[value].op == Op::Undef && in.type(value) != Type::Ref) bind(value, b.constant(in.type(value), 0));
    whole_ = b.begin_block();
    run_inline({});
    b.end();
  }

 private:
  void rewrite(Value value) override {
    switch (in[value].op) {
      case Op::IsHelper: return bind(value, b.get(is_helper_));
      case Op::Demote: return b.set(is_helper_, b.boolean(true));
      case Op::Kill:
        return rewrite_kill(value);
        // A kill needs a construct to exit, even where the condition is constant.
      case Op::If: return is_kill_survived(value) ? copy_whole(value, map(in[value].args)) : copy(value);
      default: return copy(value);
    }
  }

  // SPIR-V leaves derivatives undefined after a kill, yet shaders take them. So `if (c) discard;` carries on as a
  // helper where a derivative follows. Not in a loop, which may have no other way out.
  bool is_kill_survived(Value branch) const {
    return branch < last_derivative_ && in[branch].exit_count != 0 && in[in[branch].region].loop_depth == 0;
  }

  void rewrite_kill(Value kill) {
    b.set(is_helper_, b.boolean(true));
    const Value owner = in[in[kill].region].owner;
    if (in[owner].op != Op::If || !is_kill_survived(owner)) return b.exit(whole_);
    std::vector<Value> zeros;
    for (const Value result : in[owner].results) zeros.push_back(b.constant(in.type(result), 0));
    b.exit(map(owner), zeros);
  }

  Value is_helper_;
  Value whole_;
  Value last_derivative_{0};
};

/// Writes the compute shader: inputs, the body, then the pixel.
class TileShader {
 public:
  explicit TileShader(ir::Module& module) : module_(module), b_({}, module.main().size() + 128) {}

  ir::Function build(ir::VariableId target) {
    const Value image = b_.emit(Op::Variable, Type::Ref, {}, target.index);
    const std::array<Type, 2> words{Type::I32, Type::I32};
    const ir::ValueRange size = b_.emit_with_results({.op = Op::ImageSize, .imm = kTarget, .args = {&image, 1}}, words);
    Value is_outside = b_.boolean(false);
    for (u32 axis = 0; axis < 2; ++axis) {
      pixel_[axis] = pixel_along(axis);
      centre_[axis] = b_.alu(Op::Fadd, {b_.alu(Op::U2f, Type::F32, {pixel_[axis]}), real(0.5)});
      place_[axis] = b_.alu(Op::Fdiv, {centre_[axis], b_.alu(Op::U2f, Type::F32, {size[axis]})});
      is_outside = b_.alu(Op::Ior, {is_outside, b_.alu(Op::Uge, {pixel_[axis], size[axis]})});
    }
    for (const ir::VariableId id : module_.variables.ids())
      if (module_.variables[id].storage == ir::Storage::Input) set_input(id, is_outside);

    const Value is_helper = b_.local(is_outside);
    FragmentBody(module_.main(), b_, is_helper).copy_all();
    b_.begin_if(b_.alu(Op::Inot, {b_.get(is_helper)}));
    const std::array<Value, 4> color = load_color();
    b_.emit(Op::ImageStore, Type::Void, {image, pixel_[0], pixel_[1], color[0], color[1], color[2], color[3]}, kTarget);
    b_.end();
    b_.function().name = module_.main().name;
    return b_.finish();
  }

 private:
  Value real(double value) { return b_.real(Type::F32, value); }

  // Pixels in Morton order: quads come whole, and a vector of any width covers a compact patch.
  Value pixel_along(u32 axis) {
    const Value index = b_.emit(Op::LocalIndex, Type::I32);
    Value pixel = b_.alu(Op::Imul, {b_.emit(Op::GroupId, Type::I32, {}, axis), b_.word(kTileSize)});
    for (u32 bit = 0; 1U << bit < kTileSize; ++bit) {
      const Value moved = b_.alu(Op::Ushr, {index, b_.word(bit + axis)});
      pixel = b_.alu(Op::Ior, {pixel, b_.alu(Op::Iand, {moved, b_.word(1 << bit)})});
    }
    return pixel;
  }

  /// A ref to each component of a scalar or vector of `type`, and none for any other variable.
  std::vector<Value> components(ir::VariableId id, Type type) {
    const ir::DataTypeId type_id = module_.variables[id].type;
    const ir::DataType& whole = module_.types[type_id];
    const Value ref = b_.emit(Op::Variable, Type::Ref, {}, id.index);
    if (whole.kind == ir::DataType::Kind::Scalar && whole.scalar == type) return {ref};
    std::vector<Value> refs;
    if (whole.kind == ir::DataType::Kind::Vector && module_.types[whole.element].scalar == type)
      for (u32 i = 0; i < std::min<u64>(module_.value_of(whole.length), 4); ++i)
        refs.push_back(b_.emit(Op::Element, Type::Ref, {ref, b_.word(i)}, to_imm(ir::Step{type_id})));
    return refs;
  }

  void store(ir::VariableId id, const std::array<Value, 4>& values) {
    const std::vector<Value> refs = components(id, b_.type(values[0]));
    for (u32 i = 0; i < refs.size(); ++i) b_.emit(Op::Store, Type::Void, {refs[i], values[values[i] ? i : 0]});
  }

  // Any other input stays zero.
  void set_input(ir::VariableId id, Value is_outside) {
    const std::optional<u32> built_in = ir::find_decoration(module_.variables[id].decorations, kBuiltInDecoration);
    if (!built_in) store(id, {place_[0], place_[1], real(0), real(1)});
    if (built_in == kFragCoord) store(id, {centre_[0], centre_[1], real(0), real(1)});
    if (built_in == kSamplePosition) store(id, {real(0.5)});
    if (built_in == kFrontFacing) store(id, {b_.boolean(true)});
    if (built_in == kHelperInvocation) store(id, {is_outside});
  }

  std::array<Value, 4> load_color() {
    for (const ir::VariableId id : module_.variables.ids()) {
      const ir::Variable& variable = module_.variables[id];
      if (variable.storage != ir::Storage::Output ||
          ir::find_decoration(variable.decorations, kLocationDecoration) != 0U)
        continue;
      const std::vector<Value> refs = components(id, Type::F32);
      if (refs.empty()) fail_unsupported("the output '{}' must be a float or a vector of floats", variable.name);
      std::array color{real(0), real(0), real(0), real(1)};
      for (u32 i = 0; i < refs.size(); ++i) color[i] = b_.emit(Op::Load, Type::F32, {refs[i]});
      return color;
    }
    fail_invalid("the shader writes no colour: it has no output at location 0");
  }

  static constexpr u64 kTarget = std::bit_cast<u64>(ir::ImageOp{});

  ir::Module& module_;
  ir::Builder b_;
  std::array<Value, 2> pixel_, centre_, place_;
};

// Helpers run all of the shader, which is harmless only while it writes nothing but its colour.
void refuse_side_effects(const ir::Module& module) {
  for (const ir::Variable& variable : module.variables) {
    const ir::DataType* type = &module.types[variable.type];
    while (type->element) type = &module.types[type->element];
    if ((variable.storage == ir::Storage::Buffer || type->is_storage) && !variable.is_readonly)
      fail_unsupported("a rendered shader may write only its colour, but '{}' is writable", variable.name);
  }
}

}  // namespace

ir::VariableId fragment_to_compute(ir::Module& module) {
  if (module.stage != ir::Stage::Fragment) fail_invalid("only a fragment shader can be rendered");
  refuse_side_effects(module);
  inline_calls(module, Inlining::Everything);

  const ir::DataTypeId image = module.types.add({.kind = ir::DataType::Kind::Image, .is_storage = true});
  const ir::VariableId target = module.variables.add(
      {.name = "target", .storage = ir::Storage::Resource, .type = image, .set = kTargetSet, .is_writeonly = true});
  module.main() = TileShader(module).build(target);

  for (ir::Variable& variable : module.variables) {
    if (variable.storage == ir::Storage::Input || variable.storage == ir::Storage::Output)
      variable.storage = ir::Storage::Private;
    if (variable.storage == ir::Storage::Private || variable.storage == ir::Storage::Temporary)
      variable.is_zeroed = variable.table.empty();
  }
  module.stage = ir::Stage::Compute;
  module.workgroup_size = {module.literal(kTileSize * kTileSize), module.literal(1), module.literal(1)};
  return target;
}

}  // namespace weft::opt
