#include "check/marks.h"

#include <map>

#include "check/scalars.h"
#include "ir/rewriter.h"
#include "opt/passes.h"
#include "opt/pipeline.h"

namespace weft::check {
namespace {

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

  void access_local(ir::Value access, Scalars::Place place) {
    if (in[access].op == ir::Op::Store) return b.set(locals_.at(place), map(in[access].args[1]));
    mark({.was = Mark::Was::Load, .variable = ir::VariableId(in[place.temporary].imm), .offset = place.offset});
    bind(access, b.get(locals_.at(place)));
  }

  void mark_texel(const ir::Inst& access) {
    const auto image = access.as<ir::ImageOp>();
    const u32 axes = image.dim == ir::Dim::D2 ? 2 : image.dim == ir::Dim::D3 || image.dim == ir::Dim::Cube ? 3 : 1;
    const u32 count = std::min(axes + image.is_arrayed, 3U);
    mark({.was = Mark::Was::TexelAccess, .coordinate_count = count});
    std::array<ir::Value, 4> args;
    for (u32 i = 0; i < args.size(); ++i) args[i] = i <= count ? map(access.args[i]) : b.word(0);
    b.emit_with_results({.op = ir::Op::Call, .imm = marked_.texel_marker.index, .args = args}, {});
  }

  MarkedModule& marked_;
  const Scalars scalars_;
  std::map<Scalars::Place, ir::Value> locals_;
};

}  // namespace

MarkedModule::MarkedModule(ir::Module given, const opt::Options& options) : module(std::move(given)) {
  using ir::Type;
  opt::specialise(module, options);
  opt::inline_calls(module, opt::Inlining::Everything);
  texel_marker = module.functions.add(ir::Builder(std::array{Type::Ref, Type::I32, Type::I32, Type::I32}).finish());
  ir::Builder builder = ir::Rewriter::builder_like(module.main());
  module.main() = Marker(module.main(), builder, *this).run();
  opt::prepare_for_interpreter(module, options);
}

}  // namespace weft::check
