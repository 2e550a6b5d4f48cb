#include "host/render/whole_screen.h"

#include <algorithm>

#include "base/fail.h"
#include "glsl/compile.h"
#include "ir/interface.h"
#include "ir/rewriter.h"
#include "opt/passes.h"
#include "spirv/reader.h"

namespace weft::host {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// SPIR-V's numbers.
constexpr u32 kBuiltInDecoration = 11;
constexpr u32 kPixelCenterInteger = 6;
constexpr u32 kOriginLowerLeft = 8;

// Starting glslang would take longer than most pictures.
constexpr std::string_view kPassThrough = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint Vertex %main "main" %corner %position
  OpDecorate %corner Location 0
  OpDecorate %position BuiltIn Position
  %void = OpTypeVoid
  %function = OpTypeFunction %void
  %float = OpTypeFloat 32
  %vec4 = OpTypeVector %float 4
  %input = OpTypePointer Input %vec4
  %output = OpTypePointer Output %vec4
  %corner = OpVariable %input Input
  %position = OpVariable %output Output
  %main = OpFunction %void None %function
  %start = OpLabel
  %value = OpLoad %vec4 %corner
  OpStore %position %value
  OpReturn
  OpFunctionEnd)";

constexpr float kCorners[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};

graphics::State triangle_state() { return {.rasterization = {.front_face = graphics::FrontFace::Clockwise}}; }

graphics::VertexInput corner_input() {
  graphics::VertexInput input;
  input.attributes[0].format = image::find_format("rgba32f");
  return input;
}

std::vector<graphics::Shader> with_vertex_shader(graphics::Shader fragment) {
  std::vector<graphics::Shader> shaders;
  shaders.push_back({spirv::read(glsl::assemble(kPassThrough))});
  shaders.push_back(std::move(fragment));
  return shaders;
}

void check_drawable(const ir::Module& module) {
  for (const ir::Variable& variable : module.variables) {
    const ir::DataType* type = &module.types[variable.type];
    while (type->element) type = &module.types[type->element];
    if ((variable.storage == ir::Storage::Buffer || type->is_storage) && !variable.is_readonly)
      fail_unsupported("a rendered shader may write only its colour, but '{}' is writable", variable.name);
  }
  if (find_mode(module, kPixelCenterInteger) || find_mode(module, kOriginLowerLeft))
    fail_unsupported("the module has OpenGL's origin or pixel centres: compile it for Vulkan, or give its GLSL");
  const std::vector<ir::Port> outputs = ports_of(module, ir::Storage::Output);
  const auto is_red = [](const ir::Port& port) { return port.slot == ir::Slot(); };
  const auto red = std::find_if(outputs.begin(), outputs.end(), is_red);
  if (red == outputs.end()) fail_invalid("the shader writes no colour: it has no output at location 0");
  if (!is_float(red->type))
    fail_unsupported("the output '{}' must be a float or a vector of floats", module.variables[red->variable].name);
}

ir::VariableId frag_coord_of(ir::Module& module) {
  const ir::Decoration built_in{kBuiltInDecoration, static_cast<u32>(ir::BuiltIn::FragCoord)};
  for (const ir::VariableId id : module.variables.ids())
    if (ir::find_decoration(module.variables[id].decorations, built_in[0]) == built_in[1]) return id;
  const ir::DataTypeId scalar = module.types.add({.scalar = Type::F32});
  const ir::DataTypeId vector =
      module.types.add({.kind = ir::DataType::Kind::Vector, .element = scalar, .length = module.literal(4)});
  return module.variables.add({.storage = ir::Storage::Input, .type = vector, .decorations = {built_in}});
}

/// The inputs become private variables that are set first. A division is exact where interpolating is not, and serves
/// flat inputs too.
class InputFeeder final : public ir::Rewriter {
 public:
  InputFeeder(const ir::Module& module, ir::Builder& builder) : Rewriter(module.main(), builder), module_(module) {}

  void feed(std::span<const ir::Port> ports, ir::VariableId frag_coord, const image::Extent& size) {
    std::array place{Value(), Value(), b.real(Type::F32, 0), b.real(Type::F32, 1)};
    for (u32 axis = 0; axis < 2; ++axis) {
      const Value centre = b.emit(Op::Load, Type::F32, {scalar_at({.variable = frag_coord, .path = {axis}}).ref});
      place[axis] = b.emit(Op::Fdiv, Type::F32, {centre, b.real(Type::F32, size[axis])}, 0, ir::kPrecise);
    }
    for (const ir::Port& port : ports) {
      if (!is_float(port.type)) continue;
      const auto [ref, component] = scalar_at(port);
      const Value value = place[component % place.size()];
      b.emit(Op::Store, Type::Void, {ref, port.type == Type::F32 ? value : b.alu(Op::F2f, port.type, {value})});
    }
  }

 private:
  struct Scalar {
    Value ref;
    u32 component = 0;
  };

  Scalar scalar_at(const ir::Port& port) {
    Scalar scalar{b.emit(Op::Variable, Type::Ref, {}, port.variable.index)};
    ir::DataTypeId id = module_.variables[port.variable].type;
    for (const u32 step : port.path) {
      const ir::DataType& type = module_.types[id];
      const bool is_member = type.kind == ir::DataType::Kind::Struct;
      scalar.ref = is_member ? b.emit(Op::Member, Type::Ref, {scalar.ref}, to_imm(ir::Step{id, step}))
                             : b.emit(Op::Element, Type::Ref, {scalar.ref, b.word(step)}, to_imm(ir::Step{id}));
      if (type.kind == ir::DataType::Kind::Vector) scalar.component = step;
      id = is_member ? type.members[step].type : type.element;
    }
    return scalar;
  }

  // There is one sample, and the inputs are linear.
  void rewrite(Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op != Op::AtCentroid && inst.op != Op::AtSample && inst.op != Op::AtOffset) return copy(value);
    const Value centre = b.emit(Op::Load, inst.type, {map(inst.args[0])});
    Value moved = centre;
    for (u32 axis = 0; axis < 2 && inst.op == Op::AtOffset; ++axis) {
      Value offset = map(inst.args[1 + axis]);
      if (inst.type != Type::F32) offset = b.alu(Op::F2f, inst.type, {offset});
      moved = b.alu(Op::Ffma, {b.emit(axis == 0 ? Op::Ddx : Op::Ddy, inst.type, {centre}), offset, moved});
    }
    bind(value, moved);
  }

  const ir::Module& module_;
};

class UndefZeroer final : public ir::Rewriter {
 public:
  UndefZeroer(const ir::Function& source, ir::Builder& builder) : Rewriter(source, builder) {
    for (const Value value : in.values())
      if (in[value].op == Op::Undef && in.type(value) != Type::Ref) bind(value, b.constant(in.type(value), 0));
  }
};

}  // namespace

void feed_inputs(ir::Module& fragment, const opt::Options& options, const image::Extent& size) {
  ir::Module specialised = fragment;
  opt::specialise(specialised, options);
  check_drawable(specialised);
  std::vector<ir::Port> ports = ports_of(specialised, ir::Storage::Input);
  std::erase_if(ports, [](const ir::Port& port) { return port.slot.built_in != ir::BuiltIn::None; });
  if (ports.empty()) return;

  const ir::VariableId frag_coord = frag_coord_of(fragment);
  opt::inline_calls(fragment, opt::Inlining::Everything);
  ir::Builder builder = ir::Rewriter::builder_like(fragment.main());
  InputFeeder feeder(fragment, builder);
  feeder.feed(ports, frag_coord, size);
  fragment.main() = feeder.run();
  for (const ir::Port& port : ports) {
    ir::Variable& input = fragment.variables[port.variable];
    input = {.name = input.name, .storage = ir::Storage::Private, .type = input.type, .is_zeroed = true};
  }
}

void zero_variables(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    ir::Builder builder = ir::Rewriter::builder_like(function);
    function = UndefZeroer(function, builder).run();
  }
  for (ir::Variable& variable : module.variables)
    if (variable.storage == ir::Storage::Private || variable.storage == ir::Storage::Temporary)
      variable.is_zeroed = variable.table.empty();
}

WholeScreenPipeline::WholeScreenPipeline(graphics::Shader fragment, runtime::Engine engine,
                                         const graphics::Inspection& inspection, runtime::Pool& pool)
    : pipeline_(with_vertex_shader(std::move(fragment)), engine, inspection) {
  pipeline_.prepare(triangle_state(), corner_input(), pool);
}

void WholeScreenPipeline::draw(graphics::Inspector& renderer, const graphics::Attachment& target, bool writes_alpha,
                               const abi::Binding* bindings, const graphics::PushConstants& push) const {
  const graphics::Rect area{0, 0, target.surface.width, target.surface.height};
  graphics::State state = triangle_state();
  state.blending.targets[0].write_mask = writes_alpha ? 0xf : 0x7;
  const graphics::Viewport viewport{.width = static_cast<float>(area.width), .height = static_cast<float>(area.height)};
  const graphics::VertexInput input = corner_input();
  const graphics::VertexBuffer corners{reinterpret_cast<const std::byte*>(kCorners), sizeof kCorners,
                                       sizeof kCorners[0]};
  graphics::Draw triangle{.pipeline = &pipeline_,
                          .state = &state,
                          .vertex_input = &input,
                          .viewports = {&viewport, 1},
                          .scissors = &area,
                          .vertex_buffers = &corners,
                          .push = push.data(),
                          .count = 3};
  triangle.bindings[static_cast<u32>(ir::Stage::Fragment)] = bindings;
  renderer.begin({.area = area, .colors = {target}});
  renderer.draw(triangle);
  renderer.end();
}

}  // namespace weft::host
