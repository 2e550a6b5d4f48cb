// A module laid out for running. Each value has a row, with an entry for each invocation, and everything that
// passes a value on (params, results, locals) has become a copy from row to row.
#pragma once

#include "ir/evaluate.h"
#include "ir/module.h"

namespace weft::interp {

using Row = Id<struct RowTag>;
using Body = Id<struct BodyTag>;
using Meeting = Id<struct MeetingTag>;  ///< Where invocations that have left a region wait for the others.
using ObjectId = Id<struct ObjectTag>;  ///< A variable, a temporary or one descriptor's memory.

/// What an action does, or anything within it.
struct Waiting {
  bool has_barrier = false;
  bool polls = false;     ///< It uses an atomic's result or a coherent load's.
  bool may_spin = false;  ///< It does so in a loop.

  void operator|=(const Waiting& other) {
    has_barrier |= other.has_barrier;
    polls |= other.polls;
    may_spin |= other.may_spin;
  }
};

struct Action {
  ir::Op op;  ///< Op::Set for every copy.
  ir::Type type = ir::Type::Void;
  ir::Type source = ir::Type::Void;  ///< The first operand's type, or for a store the value's.
  Row result;
  std::vector<Row> args;
  const ir::Function* function = nullptr;
  const ir::Inst* inst = nullptr;  ///< What it stands for, or is part of.

  ir::RowEvaluator evaluate_row = nullptr;
  Body body, else_body;
  Meeting meeting;           ///< A construct's end, or where a terminator goes. A loop's trips end at the next one.
  ObjectId object;           ///< Of a temporary.
  std::vector<Row> results;  ///< Of an op that has several.
  Waiting waiting;

  /// How many a load, store or atomic takes.
  u32 bytes() const { return byte_size(type == ir::Type::Void ? source : type); }
};

struct Plan {
  static constexpr Row kZero{0};
  static constexpr Row kUndefined{1};  ///< Zeros too.

  /// The module must outlive the plan.
  explicit Plan(const ir::Module& planned);

  const ir::Module& module;
  std::array<u32, 3> local_size;
  u32 invocations;
  Table<ir::DataTypeId, ir::Layout> layouts;
  Table<ir::DataTypeId, u32> lengths;

  Table<Body, std::vector<Action>> bodies;
  Table<Body, Waiting> waiting;
  Action start;                ///< Calls the entry point.
  Table<Row, u64> first_bits;  ///< What fills each row at first. Nothing writes a constant's.
  u32 meeting_count = 0;
  Table<ObjectId, ir::VariableId> objects;  ///< Each variable at its own index, then the temporaries.
};

}  // namespace weft::interp
