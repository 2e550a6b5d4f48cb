#include "drawn.h"

#include "glsl/compile.h"
#include "graphics/pipeline.h"
#include "graphics/renderer.h"
#include "ir/interface.h"
#include "ir/rewriter.h"
#include "runtime/threads/pool.h"
#include "spirv/reader.h"

namespace weft::test {
namespace {

/// Odd, so that each row of quads ends in helpers.
constexpr u32 kDrawnWidth = 7;

/// Computes a compute shader's ids from the stage's own.
class Restaging final : public ir::Rewriter {
 public:
  Restaging(const ir::Module& module, const ir::Function& source, ir::Builder& builder, const Dispatch& dispatch)
      : Rewriter(source, builder), module_(module), dispatch_(dispatch) {}

  static u32 total(const ir::Module& module, const Dispatch& dispatch) {
    return module.invocation_count() * dispatch.groups[0] * dispatch.groups[1] * dispatch.groups[2];
  }

  void discard_spare_pixels() {
    const ir::Value branch = b.begin_if(with(ir::Op::Uge, serial(), total(module_, dispatch_)));
    b.emit(ir::Op::Demote, ir::Type::Void);
    b.exit(branch);
    b.end();
  }

 private:
  ir::Value with(ir::Op op, ir::Value x, u32 constant) { return b.alu(op, {x, b.word(constant)}); }

  /// From the built-in input, which is the last variable.
  ir::Value serial() {
    using ir::Op, ir::Type;
    const ir::VariableId input(module_.variables.size() - 1);
    const ir::Value ref = b.emit(Op::Variable, Type::Ref, {}, input.index);
    if (module_.stage == ir::Stage::Vertex) return b.emit(Op::Load, Type::I32, {ref});
    const auto pixel = [&](u32 axis) {
      const ir::Step step{module_.variables[input].type};
      const ir::Value part = b.emit(Op::Element, Type::Ref, {ref, b.word(axis)}, ir::to_imm(step));
      return b.alu(Op::F2u, Type::I32, {b.emit(Op::Load, Type::F32, {part})});
    };
    const ir::Value x = pixel(0);
    return b.alu(Op::Iadd, {x, with(Op::Imul, pixel(1), kDrawnWidth)});
  }

  ir::Value along(u32 axis, ir::Value index, const std::array<u32, 3>& size) {
    for (u32 i = 0; i < axis; ++i) index = with(ir::Op::Udiv, index, size[i]);
    return with(ir::Op::Umod, index, size[axis]);
  }

  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op < ir::Op::LocalIndex || inst.op > ir::Op::SubgroupLane) return copy(value);
    bind(value, compute_id(inst.op, inst.imm));
  }

  ir::Value compute_id(ir::Op op, u32 axis) {
    using ir::Op;
    const u32 volume = module_.invocation_count(), subgroup = dispatch_.options.subgroup_size;
    const std::array<u32, 3> size = module_.local_size();
    const ir::Value index = with(Op::Umin, serial(), total(module_, dispatch_) - 1);
    const ir::Value local = with(Op::Umod, index, volume), group = with(Op::Udiv, index, volume);
    const ir::Value local_id = along(axis, local, size), group_id = along(axis, group, dispatch_.groups);
    switch (op) {
      case Op::LocalIndex: return local;
      case Op::LocalId: return local_id;
      case Op::GlobalId: return b.alu(Op::Iadd, {with(Op::Imul, group_id, size[axis]), local_id});
      case Op::GroupId: return group_id;
      case Op::GroupCount: return b.word(dispatch_.groups[axis]);
      case Op::SubgroupSize: return b.word(subgroup);
      case Op::SubgroupCount: return b.word((volume + subgroup - 1) / subgroup);
      case Op::SubgroupId: return with(Op::Udiv, local, subgroup);
      default: return with(Op::Umod, local, subgroup);
    }
  }

  const ir::Module& module_;
  const Dispatch& dispatch_;
};

ir::Module restaged(ir::Module module, ir::Stage stage, const Dispatch& dispatch) {
  constexpr u32 kBuiltInDecoration = 11;
  const bool is_vertex = stage == ir::Stage::Vertex;
  module.stage = stage;
  ir::DataTypeId type = module.types.add({.scalar = is_vertex ? ir::Type::I32 : ir::Type::F32});
  if (!is_vertex)
    type = module.types.add({.kind = ir::DataType::Kind::Vector, .element = type, .length = module.literal(4)});
  const auto built_in = static_cast<u32>(is_vertex ? ir::BuiltIn::VertexIndex : ir::BuiltIn::FragCoord);
  module.variables.add(
      {.name = "place", .storage = ir::Storage::Input, .type = type, .decorations = {{kBuiltInDecoration, built_in}}});
  for (ir::Function& function : module.functions) {
    ir::Builder builder = ir::Rewriter::builder_like(function);
    Restaging restaging(module, function, builder, dispatch);
    if (!is_vertex && &function == &module.main()) restaging.discard_spare_pixels();
    function = restaging.run();
  }
  return module;
}

ir::Module covering_triangle() {
  static const std::vector<u32> words = glsl::compile(
      "#version 460\n void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); "
      "}",
      {.stage = ir::Stage::Vertex});
  return spirv::read(words);
}

Buffers run_drawn(const ir::Module& module, const Dispatch& dispatch, ir::Stage stage) {
  const bool is_vertex = stage == ir::Stage::Vertex;
  const ir::Module staged = restaged(module, stage, dispatch);
  std::vector<graphics::Shader> shaders;
  if (!is_vertex) shaders.push_back({covering_triangle()});
  shaders.push_back({staged, dispatch.options});
  const graphics::Pipeline pipeline(std::move(shaders), runtime::Engine::Jit);

  const u32 total = Restaging::total(module, dispatch), rows = (total + kDrawnWidth - 1) / kDrawnWidth;
  const graphics::Rect area{0, 0, kDrawnWidth, rows};
  const graphics::Viewport viewport{0, 0, kDrawnWidth, static_cast<float>(rows)};
  graphics::State state;
  state.assembly.topology = is_vertex ? graphics::Topology::Points : graphics::Topology::Triangles;
  state.rasterization.discards = is_vertex;
  const graphics::VertexInput no_input;
  return with_launch(staged, dispatch, [&](const abi::Launch& launch) {
    graphics::Draw draw{&pipeline, &state, &no_input, {&viewport, 1}, &area};
    draw.bindings[static_cast<u32>(stage)] = launch.bindings;
    draw.push = launch.push.data();
    draw.count = is_vertex ? total : 3;
    runtime::Pool pool(dispatch.threads);
    graphics::Renderer renderer(pool);
    renderer.begin({.area = area});
    renderer.draw(draw);
    renderer.end();
  });
}

}  // namespace

bool can_be_drawn(const ir::Module& module) {
  const auto cooperates = [](const ir::Inst& inst) {
    if (inst.op == ir::Op::Fence) return true;
    return has(inst.op, ir::kConvergent) && inst.op != ir::Op::Call && inst.op != ir::Op::ImageSample;
  };
  for (const ir::Variable& variable : module.variables)
    if (variable.storage == ir::Storage::Shared) return false;
  for (const ir::Function& function : module.functions)
    if (function.contains(cooperates)) return false;
  return true;
}

Buffers run_as_vertices(const ir::Module& module, const Dispatch& dispatch) {
  return run_drawn(module, dispatch, ir::Stage::Vertex);
}

Buffers run_as_fragments(const ir::Module& module, const Dispatch& dispatch) {
  return run_drawn(module, dispatch, ir::Stage::Fragment);
}

}  // namespace weft::test
