// Resolves the names in a rule's trees and infers their types.
#pragma once

#include "rules/language/syntax.h"

namespace weft::rules {

using TypeSet = u16;  ///< A bit for each ir::Type.

constexpr TypeSet set_of(ir::Type type) { return 1 << static_cast<u32>(type); }

/// A node, before equal ones have been merged and type variables numbered.
struct Term {
  Node node;
  const Expr* expr = nullptr;
  std::vector<u32> operands;
  u32 type = 0;
  u32 measured_type = 0;  ///< Of a Width.
};

class Terms {
 public:
  explicit Terms(const RuleSite& place) : place_(place) {}

  /// Each gives the term at the top of `expr`. The pattern comes first.
  u32 add_pattern(const Expr& expr);
  u32 add_condition(const Expr& expr);
  u32 add_result(const Expr& expr, u32 root);

  const std::vector<Term>& all() const { return terms_; }
  /// The one variable that stands for all that must equal `type`.
  u32 leader(u32 type) const;
  TypeSet choices(u32 type) const { return variables_[leader(type)].choices; }

 private:
  struct TypeVariable {
    u32 parent;
    TypeSet choices;
  };

  u32 add(const Expr& expr);
  u32 add_call(const Expr& expr);
  u32 add_op(const Expr& expr, ir::Op op, std::string_view signature, Kind kind);
  u32 add_fact(const Expr& expr, Fact fact);
  u32 add_width(const Expr& expr);
  u32 add_once(const Expr& expr);
  u32 add_literal(const Expr& expr);
  u32 add_variable(const Expr& expr);
  u32 push(const Expr& expr, Node node, u32 type, std::vector<u32> operands = {});

  u32 new_type(TypeSet choices);
  u32 annotated_type(const Expr& expr);
  void unify(u32 term, u32 wanted, const Expr& where);
  void expect_outside_pattern(const Expr& expr) const;

  const RuleSite& place_;
  bool is_in_pattern_ = false;
  std::vector<Term> terms_;
  std::vector<TypeVariable> variables_;
  std::map<std::string, u32, std::less<>> named_terms_, named_types_;
};

}  // namespace weft::rules
