#include <algorithm>

#include "base/fail.h"
#include "ir/rewriter.h"
#include "lower/soft_layout.h"

namespace weft::lower {
namespace {

class AccessSplitter : public ir::Rewriter {
 public:
  AccessSplitter(const ir::Function& source, ir::Builder& builder, const ir::Module& module, SoftLayout& layout,
                 SoftTypes soft)
      : Rewriter(source, builder), module_(module), layout_(layout), soft_(soft), places_(source.size()) {}

 private:
  /// What is known of a ref beside what it maps to.
  struct SoftRef {
    SoftLayout::Form form = SoftLayout::kBuffer;
    ir::Value first_word;  ///< Where it maps to a quad.
    ir::Value tail;        ///< The pair that holds a three-vector's last component,
    ir::Value is_tail;     ///< and whether that is the one meant.
  };

  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op == ir::Op::Bcsel) places_[value].form = places_[inst.if_true()].form;
    if (info(inst.op).imm == ir::Imm::Variable)
      places_[value].form = layout_.form_of(module_.variables[ir::VariableId(inst.imm)]);
    if (info(inst.op).imm == ir::Imm::Step) return rewrite_step(value);
    if (info(inst.op).imm == ir::Imm::DataType) {
      const ir::DataTypeId type = layout_.replace(ir::DataTypeId(inst.imm), SoftLayout::kBuffer);
      return bind(value, b.emit(inst.op, inst.type, map(inst.args), type.index, inst.flags));
    }
    if (inst.op == ir::Op::Load && soft_.has(inst.type))
      return bind(value, b.alu(ir::Op::Pack64, inst.type, {load_word(inst, 0), load_word(inst, 1)}));
    if (inst.op != ir::Op::Store || !soft_.has(in.type(inst.stored()))) return copy(value);
    for (const u32 word : {0, 1}) {
      const ir::Value bits = b.alu(word == 0 ? ir::Op::Unpack64X : ir::Op::Unpack64Y, {map(inst.stored())});
      b.emit(ir::Op::Store, ir::Type::Void, {word_of(inst.ref(), word), bits}, 0, inst.flags);
    }
  }

  void rewrite_step(ir::Value value) {
    const ir::Inst& inst = in[value];
    const auto step = inst.as<ir::Step>();
    const SoftLayout::Form form = places_[value].form = places_[inst.ref()].form;
    if (inst.op == ir::Op::Element && layout_.is_soft(step.parent, ir::DataType::Kind::Vector))
      return rewrite_component(value);
    // A row-major column is nowhere. The step to its component takes the row first.
    if (inst.op == ir::Op::Element && layout_.is_row_major(step.parent)) return bind(value, map(inst.ref()));

    const auto step_to = [&](u32 index) {
      const ir::Step replaced{layout_.replace(step.parent, form), index};
      return b.emit(inst.op, inst.type, map(inst.args), ir::to_imm(replaced), inst.flags);
    };
    bind(value, step_to(step.index));
    if (inst.op != ir::Op::Member) return;
    if (const std::optional<u32> tail = layout_.tail_of(step.parent, step.index, form))
      places_[value].tail = step_to(*tail);
  }

  void rewrite_component(ir::Value value) {
    const ir::Inst &inst = in[value], &column = in[inst.ref()];
    SoftRef& place = places_[value];
    ir::Value vector = map(inst.ref()), index = map(inst.index());
    const ir::DataTypeId old_type = inst.as<ir::Step>().parent;
    ir::DataTypeId type = layout_.replace(old_type, place.form);
    if (column.op == ir::Op::Element && layout_.is_row_major(column.as<ir::Step>().parent)) {
      const ir::DataTypeId rows = layout_.replace(column.as<ir::Step>().parent, place.form);
      vector = element(vector, rows, std::exchange(index, map(column.index())));
      type = module_.types[rows].element;
    } else if (layout_.old(old_type).stride > 8) {
      fail_unsupported("a variable pointer to a column of a row-major matrix cannot be kept with soft 64-bit types");
    }
    if (!place.form.has_quads) return bind(value, element(vector, type, index));

    const ir::Value upper = b.alu(ir::Op::Ushr, {index, b.word(1)});
    place.first_word = b.alu(ir::Op::Ishl, {b.alu(ir::Op::Iand, {index, b.word(1)}), b.word(1)});
    place.tail = places_[inst.ref()].tail;
    if (place.tail) place.is_tail = b.alu(ir::Op::Ine, {upper, b.word(0)});
    bind(value, type == layout_.quad || place.tail ? vector : element(vector, type, upper));
  }

  ir::Value element(ir::Value ref, ir::DataTypeId parent, ir::Value index) {
    return b.emit(ir::Op::Element, ir::Type::Ref, {ref, index}, ir::to_imm(ir::Step{parent}));
  }

  ir::Value word_of(ir::Value ref, u32 word) {
    const ir::Value first = places_[ref].first_word;
    if (!first) return element(map(ref), layout_.pair, b.word(word));
    return element(map(ref), layout_.quad, b.alu(ir::Op::Iadd, {first, b.word(word)}));
  }

  ir::Value load_word(const ir::Inst& load, u32 word) {
    const auto from = [&](ir::Value ref) { return b.emit(ir::Op::Load, ir::Type::I32, {ref}, 0, load.flags); };
    const SoftRef& place = places_[load.ref()];
    const ir::Value bits = from(word_of(load.ref(), word));
    if (!place.tail) return bits;
    return b.alu(ir::Op::Bcsel, {place.is_tail, from(element(place.tail, layout_.pair, b.word(word))), bits});
  }

  const ir::Module& module_;
  SoftLayout& layout_;
  SoftTypes soft_;
  Table<ir::Value, SoftRef> places_;
};

std::vector<ir::SpecId> table_in_words(ir::Module& module, const std::vector<ir::SpecId>& table, SoftTypes soft) {
  std::vector<ir::SpecId> words;
  for (const ir::SpecId id : table) {
    if (!soft.has(module.spec_values[id].type)) {
      words.push_back(id);
      continue;
    }
    const u64 bits = module.spec_values[id].bits;
    words.insert(words.end(), {module.literal(bits & 0xffffffff), module.literal(bits >> 32)});
  }
  return words;
}

/// Whether the variable, or a member of it, has the decoration with a literal of at least `least`.
bool is_decorated(const ir::Variable& variable, const SoftLayout& layout, u32 decoration, u32 least) {
  const auto has = [&](std::span<const ir::Decoration> all) { return ir::find_decoration(all, decoration) >= least; };
  ir::DataTypeId block = variable.type;
  while (layout.old(block).kind == ir::DataType::Kind::Array) block = layout.old(block).element;
  return has(variable.decorations) ||
         std::ranges::any_of(layout.old(block).members, [&](const ir::Member& one) { return has(one.decorations); });
}

/// A three-vector that passes between stages grows to two whole locations, so nothing may lie just after it.
void refuse_crowded_three_vectors(const ir::Module& module, const SoftLayout& layout) {
  constexpr u32 kComponent = 31, kOffset = 35;  // SPIR-V's decorations
  for (const ir::Storage storage : {ir::Storage::Input, ir::Storage::Output}) {
    const bool shares_locations = std::ranges::any_of(module.variables, [&](const ir::Variable& variable) {
      return variable.storage == storage && is_decorated(variable, layout, kComponent, 2);
    });
    for (const ir::Variable& variable : module.variables) {
      if (variable.storage != storage || !layout.holds_three_vector(variable.type)) continue;
      if (shares_locations || is_decorated(variable, layout, kOffset, 0))
        fail_unsupported("'{}' has three soft 64-bit components, which cannot be kept {}", variable.name,
                         shares_locations ? "where variables share a location" : "in transform feedback");
    }
  }
}

}  // namespace

void split_soft_memory(ir::Module& module, SoftTypes soft) {
  SoftLayout layout(module, soft);
  refuse_crowded_three_vectors(module, layout);
  for (ir::Function& function : module.functions) {
    ir::Builder builder = ir::Rewriter::builder_like(function);
    function = AccessSplitter(function, builder, module, layout, soft).run();
  }
  for (ir::Variable& variable : module.variables) {
    variable.type = layout.replace(variable.type, layout.form_of(variable));
    variable.table = table_in_words(module, variable.table, soft);
  }
}

}  // namespace weft::lower
