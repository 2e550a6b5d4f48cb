#include "ir/interface.h"

#include "base/fail.h"

namespace weft::ir {
namespace {

// SPIR-V's numbers.
enum class Decorated : u32 {
  BuiltIn = 11,
  NoPerspective = 13,
  Flat = 14,
  Patch = 15,
  Centroid = 16,
  Sample = 17,
  Stream = 29,
  Location = 30,
  Component = 31,
  Index = 32,
  Offset = 35,
  XfbBuffer = 36,
  XfbStride = 37,
};

constexpr u32 kMaxPorts = 1024;

/// Walks a variable's type, and hands out locations as Vulkan's "Location Assignment" says.
class PortLister {
 public:
  PortLister(const Module& module, std::vector<Port>& ports) : module_(module), ports_(ports) {}

  void list(VariableId id) {
    const Variable& variable = module_.variables[id];
    Port port{.variable = id};
    location_ = component_ = 0;
    capture_ = {};
    is_captured_ = false;
    decorate(port, variable.decorations);
    port.is_per_vertex = is_per_vertex(variable, port);
    walk(port.is_per_vertex ? module_.types[variable.type].element : variable.type, port);
  }

 private:
  bool is_per_vertex(const Variable& variable, const Port& port) const {
    const bool is_input = variable.storage == Storage::Input;
    const Stage stage = module_.stage;
    if (stage != Stage::TessControl && (!is_input || (stage != Stage::TessEvaluation && stage != Stage::Geometry)))
      return false;
    if (module_.types[variable.type].kind != DataType::Kind::Array || port.is_per_patch) return false;
    const DataType* inner = &module_.types[variable.type];
    while (inner->kind == DataType::Kind::Array) inner = &module_.types[inner->element];
    if (!inner->members.empty() && find_decoration(inner->members[0].decorations, static_cast<u32>(Decorated::Patch)))
      return false;
    return port.slot.built_in != BuiltIn::TessLevelOuter && port.slot.built_in != BuiltIn::TessLevelInner;
  }

  void decorate(Port& port, std::span<const Decoration> decorations) {
    for (const Decoration& decoration : decorations) {
      const u32 literal = decoration.size() > 1 ? decoration[1] : 0;
      switch (static_cast<Decorated>(decoration[0])) {
        case Decorated::BuiltIn: port.slot.built_in = static_cast<BuiltIn>(literal), built_in_scalars_ = 0; break;
        case Decorated::NoPerspective: port.interpolation = Interpolation::Linear; break;
        case Decorated::Flat: port.interpolation = Interpolation::Flat; break;
        case Decorated::Patch: port.is_per_patch = true; break;
        case Decorated::Centroid: port.point = InterpolationPoint::Centroid; break;
        case Decorated::Sample: port.point = InterpolationPoint::Sample; break;
        case Decorated::Stream: port.stream = literal; break;
        case Decorated::Location: location_ = literal; break;
        case Decorated::Component: component_ = literal; break;
        case Decorated::Index: port.blend_source = literal; break;
        case Decorated::Offset: capture_.offset = literal, is_captured_ = true; break;
        case Decorated::XfbBuffer: capture_.buffer = literal; break;
        case Decorated::XfbStride: capture_.stride = literal; break;
        default: break;
      }
    }
  }

  void walk(DataTypeId id, const Port& outer) {
    const DataType& type = module_.types[id];
    const auto step = [&](u32 index) {
      Port inner = outer;
      inner.path.push_back(index);
      return inner;
    };
    if (type.kind == DataType::Kind::Struct) {
      const bool is_all_captured = is_captured_;
      for (u32 i = 0; i < type.members.size(); ++i) {
        Port member = step(i);
        component_ = 0;
        decorate(member, type.members[i].decorations);
        walk(type.members[i].type, member);
        is_captured_ = is_all_captured;
      }
    } else if (type.kind == DataType::Kind::Array || type.kind == DataType::Kind::Matrix) {
      // Each element of an array of blocks is captured into a buffer of its own.
      const u32 first_buffer = capture_.buffer;
      for (u32 i = 0; i < module_.value_of(type.length); ++i) {
        if (module_.types[type.element].is_block) capture_.buffer = first_buffer + i;
        walk(type.element, step(i));
      }
    } else {
      u32 number = 4 * location_ + component_;
      if (type.kind != DataType::Kind::Vector) add(type, outer, number);
      for (u32 i = 0; type.kind == DataType::Kind::Vector && i < module_.value_of(type.length); ++i)
        add(module_.types[type.element], step(i), number);
      location_ = (number + 3) / 4;
    }
  }

  void add(const DataType& scalar, Port port, u32& number) {
    const std::string& name = module_.variables[port.variable].name;
    if (scalar.scalar == Type::Void) fail_invalid("'{}' has a type that cannot pass between stages", name);
    if (ports_.size() == kMaxPorts) fail_limit("'{}' takes a stage's interface past {} scalars", name, kMaxPorts);
    const u32 bytes = byte_size(scalar.scalar);
    port.type = scalar.scalar;
    port.is_signed = scalar.is_signed;
    if (port.type != Type::F32 && port.type != Type::F16) port.interpolation = Interpolation::Flat;
    if (port.slot.built_in != BuiltIn::None) {
      port.slot.number = built_in_scalars_++;
    } else {
      port.slot.number = std::exchange(number, number + (bytes + 3) / 4);
    }
    if (is_captured_) {
      capture_.offset += -capture_.offset % bytes;
      port.capture = capture_;
      capture_.offset += bytes;
    }
    ports_.push_back(std::move(port));
  }

  const Module& module_;
  std::vector<Port>& ports_;
  u32 location_ = 0;
  u32 component_ = 0;
  u32 built_in_scalars_ = 0;
  Capture capture_;
  bool is_captured_ = false;
};

}  // namespace

std::vector<Port> ports_of(const Module& module, Storage storage) {
  std::vector<Port> ports;
  PortLister lister(module, ports);
  for (const VariableId id : module.variables.ids())
    if (module.variables[id].storage == storage) lister.list(id);
  return ports;
}

}  // namespace weft::ir
