#include "graphics/pipeline.h"

#include <utility>

#include "base/fail.h"
#include "base/float_mode.h"
#include "graphics/linked.h"
#include "runtime/threads/pool.h"
#include "stages/vertex.h"

namespace weft::graphics {
namespace {

using ir::BuiltIn;
using ir::Stage;

bool comes_from_vertices(BuiltIn built_in) {
  return built_in == BuiltIn::None || built_in == BuiltIn::ClipDistance || built_in == BuiltIn::CullDistance ||
         built_in == BuiltIn::PrimitiveId || built_in == BuiltIn::Layer;
}

u32 push_bytes_of(const ir::Module& module) {
  u64 bytes = 0;
  for (const ir::Variable& variable : module.variables)
    if (variable.storage == ir::Storage::Push) bytes = std::max(bytes, module.layouts()[variable.type].size);
  return static_cast<u32>(std::min<u64>(bytes, abi::kMaxPushBytes));
}

}  // namespace

Pipeline::Linked::Linked(std::vector<Shader> given, runtime::Engine engine, const Probe* probe)
    : engine(engine), probe(probe) {
  const FloatMode mode;  // Folding computes on this CPU.
  add_shaders(std::move(given));
  if (const stages::Shader* fragment = shader(Stage::Fragment)) traits = stages::FragmentTraits(*fragment);
  for (u32 stage = 0; stage < ir::kStageCount; ++stage)
    if (shaders_[stage]) push_bytes[stage] = push_bytes_of(shaders_[stage]->module);
  const stages::Shader& producer = *last_of({Stage::Vertex, Stage::TessEvaluation, Stage::Geometry});
  lay_out_vertices(producer);
  feedback = FeedbackLayout(producer, layout);
  link_amplifiers();
}

void Pipeline::Linked::add_shaders(std::vector<Shader> given) {
  std::array<Shader*, ir::kStageCount> by_stage{};
  for (Shader& each : given)
    if (std::exchange(by_stage[static_cast<u32>(each.module.stage)], &each) != nullptr)
      fail_invalid("the pipeline has two shaders of one stage");
  const auto [compute, vertex, control, evaluation, emitter, fragment] = by_stage;
  if (compute != nullptr) fail_invalid("a graphics pipeline cannot take a compute shader");
  if (vertex == nullptr) fail_invalid("the pipeline has no vertex shader");
  if ((control == nullptr) != (evaluation == nullptr))
    fail_invalid("the pipeline has only one of the two tessellation shaders");

  const auto add = [&](Shader& each, u32 lanes) {
    identities_[static_cast<u32>(each.module.stage)] = std::move(each.identity);
    stages::Shader& added =
        shaders_[static_cast<u32>(each.module.stage)].emplace(std::move(each.module), std::move(each.options), lanes);
    if (probe != nullptr) probe->prepare(added);
  };
  const auto add_for_primitives = [&](Shader& each, u32 invocations) {
    add(each, stages::lanes_for_primitives(invocations, each.options.subgroup_size));
  };
  add(*vertex, kVertexLanes);
  if (control != nullptr) {
    add_for_primitives(*control, output_patch_size(control->module, evaluation->module));
    add(*evaluation, stages::PointRun::kLanes);
  }
  if (emitter != nullptr) add_for_primitives(*emitter, stages::GeometryModes(emitter->module).invocations);
  if (fragment != nullptr) add(*fragment, kFragmentLanes);
}

const stages::Shader* Pipeline::Linked::last_of(std::initializer_list<Stage> candidates) const {
  const stages::Shader* last = nullptr;
  for (const Stage stage : candidates)
    if (shader(stage) != nullptr) last = shader(stage);
  return last;
}

// From the rasteriser backwards, each stage says what the one before it must give.
void Pipeline::Linked::link_amplifiers() {
  stages::VertexLayout wanted = layout;
  if (const stages::Shader* emitter = shader(Stage::Geometry)) {
    wanted = layout_between(*last_of({Stage::Vertex, Stage::TessEvaluation}), *emitter);
    geometry.emplace(*emitter, wanted, layout, maker());
  }
  if (const stages::Shader* control = shader(Stage::TessControl)) {
    stages::VertexLayout outputs = std::exchange(wanted, layout_between(*shader(Stage::Vertex), *control));
    tessellation.emplace(*control, *shader(Stage::TessEvaluation), wanted, std::move(outputs), maker());
  }
  first_layout = std::move(wanted);
}

// An output that nothing reads gets no word, and so is never computed.
void Pipeline::Linked::lay_out_vertices(const stages::Shader& producer) {
  if (const stages::Shader* fragment = shader(Stage::Fragment)) {
    for (const ir::Port& port : fragment->inputs) {
      if (!comes_from_vertices(port.slot.built_in)) continue;
      layout.add(port);
      words.is_read_by_fragments = true;
      words.has_flat |= port.interpolation == ir::Interpolation::Flat;
      if (port.interpolation == ir::Interpolation::Linear) words.linear.push_back(layout.add(port.slot));
    }
  }
  if (probe != nullptr && probe->inspection.pixel) {  // A pixel's history names primitives.
    layout.add(ir::Slot{BuiltIn::PrimitiveId});
    words.is_read_by_fragments = words.has_flat = true;
  }
  if (producer.module.stage != Stage::TessEvaluation && !producer.writes(BuiltIn::PrimitiveId))
    words.primitive_id = layout.find({BuiltIn::PrimitiveId});
  for (const ir::Port& port : producer.outputs) {
    if (!stages::is_written(producer, port)) continue;
    switch (port.slot.built_in) {
      case BuiltIn::PointSize: words.point_size = layout.add(port.slot); break;
      case BuiltIn::Layer: words.layer = layout.add(port.slot); break;
      case BuiltIn::ViewportIndex: words.viewport = layout.add(port.slot); break;
      case BuiltIn::ClipDistance: words.clip_distances.push_back(layout.add(port.slot)); break;
      case BuiltIn::CullDistance: words.cull_distances.push_back(layout.add(port.slot)); break;
      default: break;
    }
  }
}

const stages::Shader* Pipeline::Linked::shader(Stage stage) const {
  const std::optional<stages::Shader>& found = shaders_[static_cast<u32>(stage)];
  return found ? &*found : nullptr;
}

KernelKey Pipeline::Linked::key_of(Stage stage, const stages::VertexLayout& records) const {
  KernelKey key(identities_[static_cast<u32>(stage)]);
  key.add(stage).add(engine).add(records.slots().size());
  for (const ir::Slot& slot : records.slots()) key.add(slot);
  return key;
}

const Kernel& Pipeline::Linked::vertex_kernel(const VertexInput& input) const {
  const stages::Shader& vertex = *shader(Stage::Vertex);
  return vertex_kernels_.find(input, [&] {
    KernelKey key = key_of(Stage::Vertex, first_layout);
    for (const ir::Port& port : vertex.inputs) {
      if (port.slot.built_in != BuiltIn::None || port.slot.location() >= input.attributes.size()) continue;
      const stages::VertexAttribute& attribute = input.attributes[port.slot.location()];
      key.add(attribute).add(input.rates[attribute.buffer].is_per_instance).add(input.rates[attribute.buffer].divisor);
    }
    const FloatMode mode;
    return key.find(
        [&] { return maker()(vertex, stages::vertex_kernel(vertex, input, first_layout), {first_layout.bytes()}); });
  });
}

const Kernel& Pipeline::Linked::fragment_kernel(const stages::FragmentVariant& variant) const {
  const stages::Shader& fragment = *shader(Stage::Fragment);
  return fragment_kernels_.find(variant, [&] {
    KernelKey key = key_of(Stage::Fragment, layout);
    key.add(variant.samples)
        .add(variant.shades_each_sample)
        .add(variant.alpha_to_coverage)
        .add(variant.alpha_to_one)
        .add(variant.corners);
    const FloatMode mode;
    return key.find([&] { return maker()(fragment, stages::fragment_kernel(fragment, variant, layout)); });
  });
}

u32 Pipeline::Linked::corners_of(Topology topology) const {
  if (geometry) return geometry->modes.corner_count;
  if (tessellation) return tessellation->mode.corner_count();
  switch (topology) {
    case Topology::Points: return 1;
    case Topology::Lines:
    case Topology::LineStrip:
    case Topology::LinesWithAdjacency:
    case Topology::LineStripWithAdjacency: return 2;
    default: return 3;
  }
}

stages::FragmentVariant Pipeline::Linked::variant_for(const State& state) const {
  const Multisampling& multisampling = state.multisampling;
  const bool is_asked = multisampling.shades_each_sample || traits.shades_each_sample;
  return {multisampling.samples, is_asked && multisampling.samples > 1, multisampling.alpha_to_coverage,
          multisampling.alpha_to_one, corners_of(state.assembly.topology)};
}

Pipeline::Pipeline(std::vector<Shader> shaders, runtime::Engine engine, const Inspection& inspection,
                   std::string shader_names)
    : shader_names(std::move(shader_names)),
      probe_(Probe::make(shaders, inspection)),
      linked_(std::make_unique<Linked>(std::move(shaders), engine, probe_.get())) {}

Pipeline::~Pipeline() = default;

void Pipeline::prepare(const State& state, const VertexInput& vertex_input, runtime::Pool& pool) const {
  runtime::Cost unknown;
  pool.for_each(2, unknown, [&](u64 first, u64 end) {
    if (first == 0 && interface(Stage::Fragment) != nullptr) linked_->fragment_kernel(linked_->variant_for(state));
    if (end == 2) linked_->vertex_kernel(vertex_input);
  });
}

u32 Pipeline::push_bytes() const { return std::ranges::max(linked_->push_bytes); }

const ir::Module* Pipeline::interface(Stage stage) const {
  const stages::Shader* shader = linked_->shader(stage);
  return shader != nullptr ? &shader->module : nullptr;
}

}  // namespace weft::graphics
