#include "check/marks.h"

#include <map>

#include "check/checker.h"
#include "check/scalars.h"
#include "compiler/pipeline.h"
#include "opt/paths.h"
#include "opt/rebuild.h"

namespace weft::check {
namespace {

constexpr std::string_view kDiscardMarker = "discard marker";  // No shader's function has a space in its name.

class DiscardMarker : public ir::Rewriter {
 public:
  DiscardMarker(const ir::Function& source, ir::Builder& builder, ir::FunctionId marker)
      : Rewriter(source, builder), marker_(marker) {}

 private:
  void rewrite(ir::Value value) override {
    if (in[value].op == ir::Op::Kill || in[value].op == ir::Op::Demote)
      b.emit_with_results({.op = ir::Op::Call, .imm = marker_.index}, {});
    copy(value);
  }

  const ir::FunctionId marker_;
};

class Marker : public ir::Rewriter {
 public:
  Marker(const ir::Function& source, ir::Builder& builder, MarkedModule& marked)
      : Rewriter(source, builder), marked_(marked), scalars_(marked.module, source) {}

 private:
  void rewrite(ir::Value value) override {
    using ir::Op;
    const ir::Inst& inst = in[value];
    if (scalars_.place_of(value)) return inst.op == Op::Temporary ? make_locals(value) : void();
    if (const auto place = inst.args.empty() ? std::nullopt : scalars_.place_of(inst.args[0]))
      return access_local(value, *place);
    if (inst.op == Op::ImageLoad || inst.op == Op::ImageStore || inst.op == Op::ImageFetch) {
      mark_texel(inst);
    } else if (inst.op == Op::Atomic && in[inst.args[0]].op == Op::Texel) {
      mark_texel(in[inst.args[0]]);
    } else if (inst.op == Op::ImageSample || inst.op == Op::ImageGather) {
      const auto image = inst.as<ir::ImageOp>();
      mark({Mark::Was::Sampling, axes_of(image) + image.is_arrayed, (image.operands & ir::kImageCompare) != 0,
            image_of(inst)});
    } else if (inst.op == Op::Ddx || inst.op == Op::Ddy) {
      mark({Mark::Was::Derivative});
    } else if (has(inst.op, ir::kExpanded)) {
      mark({Mark::Was::BuiltIn});
    }
    copy(value);
  }

  void mark(Mark mark) {
    Table<ir::Location, ir::SourceLine>& locations = marked_.module.locations;
    b.location = locations.add(b.location ? locations[b.location] : ir::SourceLine());
    marked_.marks.grow_to(b.location) = mark;
  }

  void make_locals(ir::Value temporary) {
    const bool is_zeroed = marked_.module.variables[ir::VariableId(in[temporary].imm)].is_zeroed;
    for (const auto& [offset, type] : scalars_.accessed(temporary))
      locals_[{temporary, offset}] = b.local(is_zeroed ? b.constant(type, 0) : b.undef(type));
  }

  void access_local(ir::Value access, Scalars::Scalar place) {
    if (in[access].op == ir::Op::Store) return b.set(locals_.at(place), map(in[access].args[1]));
    mark({.was = Mark::Was::Load, .variable = ir::VariableId(in[place.temporary].imm), .offset = place.offset});
    bind(access, b.get(locals_.at(place)));
  }

  static u32 axes_of(const ir::ImageOp& image) {
    return image.dim == ir::Dim::D2 ? 2 : image.dim == ir::Dim::D3 || image.dim == ir::Dim::Cube ? 3 : 1;
  }

  ir::VariableId image_of(const ir::Inst& access) const {
    const ir::Inst& root = in[opt::root_of(in, access.ref())];
    return root.op == ir::Op::Variable ? ir::VariableId(root.imm) : ir::VariableId();
  }

  void mark_texel(const ir::Inst& access) {
    const auto image = access.as<ir::ImageOp>();
    const u32 count = std::min(axes_of(image) + image.is_arrayed, 3U);
    mark({.was = Mark::Was::TexelAccess, .coordinate_count = count, .variable = image_of(access)});
    std::array<ir::Value, 4> args;
    for (u32 i = 0; i < args.size(); ++i) args[i] = i <= count ? map(access.args[i]) : b.word(0);
    b.emit_with_results({.op = ir::Op::Call, .imm = marked_.texel_marker.index, .args = args}, {});
  }

  MarkedModule& marked_;
  const Scalars scalars_;
  std::map<Scalars::Scalar, ir::Value> locals_;
};

}  // namespace

void mark_discards(ir::Module& shader) {
  const ir::FunctionId marker = shader.functions.add(ir::Builder().finish());
  shader.functions[marker].name = kDiscardMarker;
  opt::rebuild<DiscardMarker>(shader.main(), {}, marker);
}

MarkedModule::MarkedModule(ir::Module given, const opt::Options& options) : module(std::move(given)) {
  using ir::Type;
  opt::specialise(module, options);
  for (const ir::FunctionId id : module.functions.ids())
    if (module.functions[id].name == kDiscardMarker) discard_marker = id;
  if (!discard_marker) opt::inline_calls(module, opt::Inlining::Everything);
  texel_marker = module.functions.add(ir::Builder(std::array{Type::Ref, Type::I32, Type::I32, Type::I32}).finish());
  ir::Builder builder = ir::Rewriter::builder_like(module.main());
  module.main() = Marker(module.main(), builder, *this).run();
  compiler::prepare_for_interpreter(module, options);
}

}  // namespace weft::check
