// The subset construction for trees. An item is a sub-pattern without its names and types, and a shape is a
// set of items. Shapes that an operand of an op cannot tell apart share a place on that operand's axis, which
// keeps the transition arrays small.
#include "rules/language/automaton.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

namespace weft::rules {
namespace {

using Numbers = std::vector<u32>;  // sorted, where it is a set

/// Numbers distinct keys in order of arrival.
template <class Key>
class Numbering {
 public:
  u32 operator()(const Key& key) {
    const auto [found, is_new] = numbers_.try_emplace(key, size());
    if (is_new) keys_.push_back(&found->first);
    return found->second;
  }
  const Key& operator[](u32 number) const { return *keys_[number]; }
  u32 size() const { return static_cast<u32>(keys_.size()); }

 private:
  std::map<Key, u32> numbers_;
  std::vector<const Key*> keys_;
};

struct Item {
  Kind kind = Kind::Variable;
  u64 detail = 0;  // the op, the literal, or whether a variable is constant
  std::array<u32, 4> operands{};

  bool operator<(const Item& other) const {
    return std::tie(kind, detail, operands) < std::tie(other.kind, other.detail, other.operands);
  }
};

constexpr u32 kAnything = 0, kAnyConstant = 1;
constexpr size_t kMaxTransitions = 1 << 22;

class AutomatonBuilder {
 public:
  AutomatonBuilder(std::span<const Pattern> patterns, CompiledRules& out) : out_(out) {
    items_({});
    items_({.detail = 1});
    shapes_({kAnything});
    shapes_({kAnything, kAnyConstant});
    for (u32 i = 0; i < patterns.size(); ++i) add_pattern(patterns[i], i);
    for (u32 item = 0; item < items_.size(); ++item)
      if (items_[item].kind == Kind::Op) items_by_op_[items_[item].detail].push_back(item);
  }

  void run() {
    add_literal_shapes();
    state_of({});
    for (u32 known = 0; known != shapes_.size();) {
      known = shapes_.size();
      fill_transitions(known);
    }
  }

 private:
  void add_pattern(const Pattern& pattern, u32 candidate) {
    Numbers own;
    for (const Node& node : pattern) {
      Item item{node.kind, node.kind == Kind::Op ? node.code : node.is_literal() ? node.literal : node.is(kIsConstant)};
      for (u32 i = 0; i < node.arity(); ++i) item.operands[i] = own[node.args[i]];
      own.push_back(items_(item));
    }
    is_operand_.resize(items_.size());
    rooted_.resize(items_.size());
    rooted_[own.back()].push_back(candidate);
    own.pop_back();
    for (const u32 item : own) is_operand_[item] = true;
  }

  void add_literal_shapes() {
    std::map<std::pair<u64, ir::Type>, Numbers> fitting;
    for (u32 item = 0; item < items_.size(); ++item) {
      const Node node{.kind = items_[item].kind, .literal = items_[item].detail};
      for (auto i = static_cast<u32>(ir::Type::Bool); node.is_literal() && i <= static_cast<u32>(ir::Type::F64); ++i) {
        const auto type = static_cast<ir::Type>(i);
        if (!can_have_type(node, type)) continue;
        fitting.try_emplace({literal_bits(node, type), type}, shapes_[kConstantShape]).first->second.push_back(item);
      }
    }
    for (const auto& [constant, items] : fitting)
      out_.literals.push_back({constant.first, constant.second, fit<u16>(shapes_(items))});
  }

  u16 state_of(const Numbers& items) {
    const u32 state = states_(items);
    if (state < out_.states.size()) return static_cast<u16>(state);
    Numbers shape{kAnything}, candidates;
    for (const u32 item : items) {
      if (is_operand_[item]) shape.push_back(item);
      candidates.insert(candidates.end(), rooted_[item].begin(), rooted_[item].end());
    }
    std::sort(candidates.begin(), candidates.end());
    const auto [list, is_new] = lists_.try_emplace(candidates, out_.candidate_lists.size());
    for (size_t i = 0; is_new && i < candidates.size(); ++i) out_.candidate_lists.push_back(fit<u16>(candidates[i]));
    out_.states.push_back({fit<u16>(shapes_(shape)), fit<u16>(candidates.size()), list->second});
    return fit<u16>(state);
  }

  /// Each place on an axis is the set of the op's items whose operand there is satisfied.
  struct Axis {
    Numbering<Numbers> places;
    std::vector<u8> filter;
  };

  void extend_axis(Axis& axis, u32 op, u32 operand, u32 shape_count) const {
    while (axis.filter.size() < shape_count) {
      const Numbers& shape = shapes_[static_cast<u32>(axis.filter.size())];
      Numbers satisfied;
      for (const u32 item : items_by_op_[op])
        if (std::binary_search(shape.begin(), shape.end(), items_[item].operands[operand])) satisfied.push_back(item);
      axis.filter.push_back(fit<u8>(axis.places(satisfied)));
    }
  }

  void add_transitions(std::span<const Axis> axes, const Numbers& items) {
    if (out_.transitions.size() > kMaxTransitions) fail_limit("the rules need over {} transitions", kMaxTransitions);
    if (axes.empty()) return out_.transitions.push_back(state_of(items));
    for (u32 place = 0; place < axes[0].places.size(); ++place) {
      const Numbers& satisfied = axes[0].places[place];
      Numbers both;
      std::set_intersection(items.begin(), items.end(), satisfied.begin(), satisfied.end(), std::back_inserter(both));
      add_transitions(axes.subspan(1), both);
    }
  }

  // May find new shapes, and must then be done again.
  void fill_transitions(u32 shape_count) {
    Numbering<std::vector<u8>> filters;
    out_.transitions.clear();
    out_.ops.assign(ir::kOpCount, {});
    for (u32 op = 0; op < ir::kOpCount; ++op) {
      if (!ir::has(static_cast<ir::Op>(op), ir::kAlu)) continue;
      const auto axes = std::span(axes_[op]).first(ir::kOps[op].operands().size());
      Transitions& row = out_.ops[op];
      row.first = static_cast<u32>(out_.transitions.size());
      for (u32 i = 0; i < axes.size(); ++i) {
        extend_axis(axes[i], op, i, shape_count);
        row.filters[i] = fit<u16>(filters(axes[i].filter));
        row.extents[i] = fit<u8>(axes[i].places.size());
      }
      add_transitions(axes, items_by_op_[op]);
    }
    out_.filter_count = filters.size();
    out_.filters.clear();
    for (u32 shape = 0; shape < shape_count; ++shape)
      for (u32 filter = 0; filter < filters.size(); ++filter) out_.filters.push_back(filters[filter][shape]);
  }

  CompiledRules& out_;
  Numbering<Item> items_;
  std::vector<bool> is_operand_;  // by item
  std::vector<Numbers> rooted_;   // the candidates whose whole pattern each item is
  std::array<Numbers, ir::kOpCount> items_by_op_;
  std::vector<std::array<Axis, 4>> axes_{ir::kOpCount};
  Numbering<Numbers> shapes_, states_;
  std::map<Numbers, u32> lists_;
};

}  // namespace

void build_automaton(std::span<const Pattern> patterns, CompiledRules& out) { AutomatonBuilder(patterns, out).run(); }

}  // namespace weft::rules
