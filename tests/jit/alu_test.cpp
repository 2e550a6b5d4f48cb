// Every ALU op at every type, on every pair of edge values, with operands of every shape.
#include <fmt/format.h>

#include "agreement.h"

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr u32 kPairCount = kEdgeCount * kEdgeCount;

Type stored_type(Type type) { return type == Type::Bool ? Type::I32 : type; }

/// A workgroup with a lane for each edge value.
class AluShader : Shader {
 public:
  explicit AluShader(const TypedOp& typed)
      : Shader({kEdgeCount, 1, 1}), typed_(typed), out_(buffer(stored_type(typed.result))) {
    for (const Type type : typed.operands) tables_.push_back(buffer(stored_type(type)));
  }

  /// `shapes` has a letter for each operand: varying, uniform, strided or constant.
  void add(const std::string& shapes) {
    const bool has_lanes = shapes.find_first_of("vs") != std::string::npos;
    if (shapes.find('c') == std::string::npos)
      return add_loop(shapes, has_lanes, has_lanes ? kEdgeCount : kPairCount, 0);
    for (u32 edge = 0; edge < kEdgeCount; ++edge) {
      if (has_lanes) add_trip(shapes, true, b.word(0), edge, 1);
      if (!has_lanes) add_loop(shapes, false, kEdgeCount, edge);
    }
  }

  void expect_same_everywhere() {
    Dispatch dispatch{
        .buffers = {{compared_type(), cases_.size() * byte_size(out_.element) / byte_size(compared_type())}}};
    for (size_t k = 0; k < tables_.size(); ++k) dispatch.buffers.push_back(table(k));
    const ir::Module built = finish();
    const Buffer expected = run(built, dispatch)[0];
    for (const Engine engine : engines()) {
      if (engine == Engine::Interpreter) continue;
      const Buffer actual = run(built, dispatch, engine)[0];
      const std::optional<size_t> at = first_difference(expected, actual);
      ASSERT_FALSE(at) << fmt::format("{} gives {:#x}, not {:#x}, for {}", name_of(engine), actual[*at], expected[*at],
                                      describe(cases_[*at * cases_.size() / expected.size()]));
    }
  }

 private:
  struct Case {
    u32 shapes, trip, lane, constant;
  };

  // Moves keep a NaN's payload.
  Type compared_type() const {
    if (typed_.op == Op::PackHalf) return Type::F16;
    const bool is_move = typed_.op == Op::Bcsel || typed_.op == Op::Bitcast || typed_.op == Op::Pack64;
    return is_move ? ir::int_type(bit_width(out_.element)) : out_.element;
  }

  // Each run of kEdgeCount entries has every edge value, and two tables side by side have every pair.
  static u32 edge_at(u32 operand, u32 index) {
    return (index * (1 + operand * operand) + index / kEdgeCount * operand) % kEdgeCount;
  }
  Buffer table(u32 operand) const {
    const std::vector<u64> edges = edge_values(typed_.operands[operand]);
    std::vector<u64> values(kPairCount);
    for (u32 i = 0; i < kPairCount; ++i) values[i] = edges[edge_at(operand, i)];
    return Buffer::of(tables_[operand].element, values);
  }

  static u32 stride_of(u32 operand) { return operand == 0 ? 1 : -3; }

  Value operand(u32 k, char shape, Value trip, u32 constant) {
    const Type type = typed_.operands[k];
    if (shape == 'c') return b.constant(type, edge_values(type)[edge_at(k, constant)]);
    const Value loaded = load(tables_[k], shape == 'v' ? b.alu(Op::Iadd, {affine(trip, kEdgeCount, 0), lane_}) : trip);
    if (type == Type::Bool) return b.alu(Op::Ine, {loaded, b.word(0)});
    if (shape != 's' || !is_int(type)) return loaded;
    const Value steps = affine(lane_, stride_of(k), 0);
    return b.alu(Op::Iadd, {loaded, type == Type::I32 ? steps : b.alu(Op::I2i, type, {steps})});
  }

  std::string describe(const Case& at) const {
    const std::string& shapes = shapes_[at.shapes];
    std::string text = fmt::format("{} {} in lane {} of", name_of(typed_.op), name_of(typed_.result), at.lane);
    for (u32 k = 0; k < shapes.size(); ++k) {
      const Type type = typed_.operands[k];
      const u32 index = shapes[k] == 'c' ? at.constant : shapes[k] == 'v' ? at.trip * kEdgeCount + at.lane : at.trip;
      u64 bits = edge_values(type)[edge_at(k, index)];
      if (shapes[k] == 's' && is_int(type)) bits = (bits + static_cast<i32>(at.lane * stride_of(k))) & all_ones(type);
      text += fmt::format(" {}:{} {:#x}", shapes[k], name_of(type), bits);
    }
    return text;
  }

  void add_trip(const std::string& shapes, bool has_lanes, Value trip, u32 constant, u32 trips) {
    std::vector<Value> args;
    for (u32 k = 0; k < shapes.size(); ++k) args.push_back(operand(k, shapes[k], trip, constant));
    Value result = b.alu(typed_.op, typed_.result, args);
    if (typed_.result == Type::Bool) result = b.alu(Op::B2i, Type::I32, {result});
    const u32 lanes = has_lanes ? kEdgeCount : 1;
    const Value first = affine(trip, lanes, cases_.size());
    store(out_, has_lanes ? b.alu(Op::Iadd, {first, lane_}) : first, result);
    for (u32 i = 0; i < trips * lanes; ++i)
      cases_.push_back({static_cast<u32>(shapes_.size()), i / lanes, i % lanes, constant});
    shapes_.push_back(shapes);
  }

  void add_loop(const std::string& shapes, bool has_lanes, u32 trips, u32 constant) {
    b.begin_if(has_lanes ? b.boolean(true) : b.alu(Op::Ieq, {lane_, b.word(0)}));
    const Value loop = b.begin_loop({b.word(0)}, ir::kDontUnroll), trip = b.function().params(loop)[0];
    b.exit_if(b.alu(Op::Uge, {trip, b.word(trips)}), loop);
    add_trip(shapes, has_lanes, trip, constant, trips);
    b.repeat(loop, {affine(trip, 1, 1)});
    b.end();
    b.end();
  }

  const TypedOp typed_;
  const Array out_;
  const Value lane_ = id(Op::LocalIndex);
  std::vector<Array> tables_;
  std::vector<std::string> shapes_;
  std::vector<Case> cases_;  // one for each result
};

/// With `all` for every operand, and with `one` for each operand in turn.
void expect_op(const TypedOp& typed, char all, std::string_view ones) {
  const size_t arity = typed.operands.size();
  AluShader shader(typed);
  shader.add(std::string(arity, all));
  for (const char one : ones)
    for (size_t k = 0; k < arity && arity > 1; ++k) shader.add(std::string(arity, all).replace(k, 1, 1, one));
  shader.expect_same_everywhere();
}

class Alu : public testing::TestWithParam<Op> {};

TEST_P(Alu, AgreesOnEdgeValues) {
  const std::vector<TypedOp> typings = typings_of(GetParam());
  ASSERT_FALSE(typings.empty());
  // An expansion is made of the other ops, which meet constants here.
  const bool is_expanded = has(GetParam(), ir::kExpanded);
  for (const TypedOp& typed : typings) {
    SCOPED_TRACE(fmt::format("from {} to {}", name_of(typed.operands[0]), name_of(typed.result)));
    expect_op(typed, 'v', is_expanded ? "u" : "uc");
    expect_op(typed, 'u', is_expanded || bit_width(typed.operands[0]) < 32 ? "" : "c");
    if (is_int(typed.operands[0])) expect_op(typed, 's', "uc");
  }
}

INSTANTIATE_TEST_SUITE_P(, Alu, testing::ValuesIn(alu_ops()),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(DotProducts, OfBytesThatAreKnownToBeSmall) {
  for (const Op op : {Op::Sdot4x8, Op::Udot4x8, Op::Sudot4x8}) {
    for (const u32 masks : {1U, 2U, 3U}) {
      Shader s({64, 1, 1});
      const Value index = s.id(Op::LocalIndex);
      const auto bytes = [&](u32 operand) {
        const Value word = s.load(s.buffer(Type::I32), index);
        return (masks >> operand & 1) != 0 ? s.b.alu(Op::Iand, {word, s.b.word(0x7f7f7f7f)}) : word;
      };
      const Value product = s.b.alu(op, {bytes(0), bytes(1)});
      s.store(s.buffer(Type::I32), index, product);
      const std::vector<u32> edges{0x7f7f7f7f, 0x80808080, 0xffffffff, 0x01fe7f80,
                                   0,          0x80ff7f01, 0x12345678, 0xfedcba98};
      std::vector<u32> rows, columns;
      for (u32 i = 0; i < 64; ++i) rows.push_back(edges[i / 8]), columns.push_back(edges[i % 8]);
      expect_agreement(s.finish(), {.buffers = {rows, columns, {Type::I32, 64}}}, std::string(name_of(op)));
    }
  }
}

}  // namespace
}  // namespace weft::test
