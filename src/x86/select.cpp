#include <algorithm>

#include "ir/fail.h"
#include "x86/selector.h"
#include "x86/stages.h"

namespace weft::x86 {

using namespace ir;

OpSet missing_ops() {
  OpSet ops;
  for (const Op op : {Op::Isign, Op::Imod, Op::UaddCarry, Op::UsubBorrow, Op::BitCount, Op::BitfieldReverse,
                      Op::FindLsb, Op::UfindMsb, Op::IfindMsb, Op::UbitfieldExtract, Op::IbitfieldExtract,
                      Op::BitfieldInsert, Op::Fsat, Op::Fsign, Op::Ffract, Op::U2f})
    ops.insert(op);
  ops.insert_if(Op::F2u, [](Type source, Type result) { return source != Type::F32 || result != Type::I32; });
  for (const Op op : {Op::Iabs, Op::Imin, Op::Imax, Op::Umin, Op::Umax, Op::ImulHigh, Op::UmulHigh})
    ops.insert(op, Type::I64, Type::I64);
  for (const Type real : {Type::F32, Type::F64}) {
    ops.insert(Op::I2f, Type::I64, real);
    ops.insert(Op::F2i, real, Type::I64);
  }
  return ops;
}

MachineCode select_instructions(const Function& function) { return Selector(function).run(); }

Selector::Selector(const Function& function) : in_(function), forms_(function.size()) {
  code_.regs.reserve(2 * function.size());
  code_.blocks.reserve(2 * function.region_count());
}

MachineCode Selector::run() {
  begin_block();
  code_.blocks[block_].params = make_params(in_.params());
  select_construct(Function::kBlock);
  return std::move(code_);
}

BlockId Selector::begin_block() {
  return block_ = code_.blocks.add({.is_cold = is_cold_, .leaves_loop = leaves_loop_});
}

void Selector::select_region(Region region) {
  const Region outer = std::exchange(region_, region);
  const bool was_cold = is_cold_, was_leaving = leaves_loop_;
  const Inst& last = in_[in_[region].last];
  if (in_[in_[region].owner].op == Op::If) {
    for (const Value value : in_.instructions(region)) is_cold_ |= in_[value].op == Op::Cold;
    const bool is_short = in_[region].last.index - in_[region].first.index < 16;
    leaves_loop_ |=
        is_short && last.op == Op::Exit && in_[in_[last.target()].region].loop_depth < in_[region].loop_depth;
    begin_block();
  }
  for (const Value value : in_.instructions(region)) select(value);
  region_ = outer;
  is_cold_ = was_cold;
  leaves_loop_ = was_leaving;
}

void Selector::select(Value value) {
  const Inst& inst = in_[value];
  Forms& forms = forms_[value];
  is_volatile_ = (inst.flags & kVolatile) != 0;
  if (inst.op == Op::Sdot4x8 || inst.op == Op::Udot4x8 || inst.op == Op::Sudot4x8)
    return define_vector(value, {dot_product(inst)});
  if (has(inst.op, kAlu)) {
    const bool is_on_floats = is_float(inst.type) || is_float(in_.type(inst.args[0]));
    if (inst.is_vector || is_on_floats) return vector_alu(value);
    forms.gpr = scalar_alu(inst);
    return;
  }
  switch (inst.op) {
    case Op::Block:
    case Op::If:
    case Op::Loop: return select_construct(value);
    case Op::Exit:
    case Op::Repeat: return select_jump(value);
    case Op::Unreachable:
    case Op::Cold: return;
    case Op::LoadAt: return select_load(value);
    case Op::StoreAt: return select_store(value);
    case Op::AtomicAt: return select_atomic(value);
    case Op::Gather: return select_gather(inst);
    case Op::Scatter: return select_scatter(inst);
    case Op::Extract: return select_extract(value);
    case Op::Permute: return define_vector(value, {permute(inst.args[0], inst.args[1])});
    case Op::Build: return define_vector(value, {constant(constant_lanes(value).value())});
    case Op::Splat: return define_vector(value, {vec(inst.args[0], 0), vec(inst.args[0], 1)});
    case Op::DataBase: forms.gpr = g(M::data_address, Type::I64, {}); return;
    case Op::FirstBit: forms.gpr = g(M::tzcnt, Type::I32, {gpr(inst.args[0])}); return;
    case Op::MaskBits: forms.gpr = g(M::vmovmskps, Type::I32, {vec(inst.args[0])}); return;
    default: fail_internal("x86-64 has no instruction for {}", name_of(inst.op));
  }
}

void Selector::select_construct(Value construct) {
  const Inst& inst = in_[construct];
  const BlockId entry = block_;
  const auto next_block = [&] { return BlockId(code_.blocks.size()); };
  if (inst.op == Op::Loop) {
    std::vector<Reg> args = make_args(inst.args, in_.params(construct));
    code_.blocks[entry].args = std::move(args);
    code_.blocks[entry].end = Block::End::Jump;
    code_.blocks[entry].target = next_block();
    begin_block();
    code_.blocks[block_].params = make_params(in_.params(construct));
  } else if (inst.op == Op::If) {
    code_.blocks[entry].condition = compare(inst.args[0]);
    code_.blocks[entry].end = Block::End::Branch;
  }

  open_.push_back({construct, entry});
  select_region(inst.body());
  if (inst.op == Op::If) {
    code_.blocks[entry].target = next_block();
    select_region(inst.else_body());
    code_.blocks[entry].arms_end = next_block();
  }
  if (inst.op == Op::Loop) code_.blocks[code_.blocks[entry].target].loop_end = next_block();

  const std::vector<BlockId> exits = std::move(open_.back().exits);
  open_.pop_back();
  if (exits.empty()) return;
  begin_block();
  code_.blocks[block_].params = make_params(inst.results);
  for (const BlockId exit : exits) code_.blocks[exit].target = block_;
}

void Selector::select_jump(Value value) {
  const Inst& jump = in_[value];
  OpenConstruct& target = open_[in_[in_[jump.target()].body()].depth];
  const bool is_exit = jump.op == Op::Exit;
  std::vector<Reg> args = make_args(jump.args, in_.receivers(value));
  Block& block = code_.blocks[block_];
  block.args = std::move(args);
  block.end = Block::End::Jump;
  if (is_exit) target.exits.push_back(block_);
  if (!is_exit) block.target = code_.blocks[target.entry].target;
}

std::vector<Operand> Selector::make_params(ValueRange values) {
  std::vector<Operand> params;
  for (const Value value : values) {
    if (!lives_in_vectors(value)) {
      params.emplace_back(forms_[value].gpr = new_reg(Bank::Gpr));
      continue;
    }
    for (u32 half = 0; half < register_count(value); ++half) params.emplace_back(new_reg(Bank::Vector));
    define_vector(value, {params[params.size() - register_count(value)].reg, params.back().reg});
  }
  return params;
}

std::vector<Reg> Selector::make_args(std::span<const Value> values, ValueRange receivers) {
  std::vector<Reg> args;
  for (u32 i = 0; i < receivers.size(); ++i) {
    const Inst& inst = in_[values[i]];
    // Even an undefined bool must be 0 or 1 in a general register, or `undefined | true` would not be true.
    const bool is_undefined = (inst.op == Op::Undef || (inst.op == Op::Splat && in_[inst.args[0]].op == Op::Undef)) &&
                              (inst.type != Type::Bool || lives_in_vectors(receivers[i]));
    for (u32 half = 0; half < register_count(receivers[i]); ++half)
      args.push_back(is_undefined ? Reg() : lives_in_vectors(receivers[i]) ? vec(values[i], half) : gpr(values[i]));
  }
  return args;
}

Reg Selector::gpr(Value value) {
  const Inst& inst = in_[value];
  if (inst.op == Op::Const || inst.op == Op::Undef) return g(M::mov, inst.type, {}, static_cast<i64>(inst.imm));
  if (!forms_[value].gpr) fail_internal("{} is a vector where a scalar is needed", name_of(inst.op));
  return forms_[value].gpr;
}

Reg Selector::vec(Value value, u32 half) {
  const Inst& inst = in_[value];
  if (inst.op == Op::Const || inst.op == Op::Undef)
    return inst.type == Type::Bool ? repeated(-inst.imm) : repeated(inst.imm, bit_width(inst.type));
  Forms& forms = forms_[value];
  if (forms.vector[0] && (!forms.broadcast_scope || in_.encloses(forms.broadcast_scope, region_)))
    return forms.vector[half];

  // Broadcast a scalar at its first use, or before the loops that it is invariant in.
  const BlockId here = block_;
  forms.broadcast_scope = region_;
  for (size_t depth = in_[inst.region].depth + 1; depth < open_.size() && !is_cold_; ++depth) {
    const Inst& construct = in_[open_[depth].construct];
    if (construct.op != Op::Loop) continue;
    block_ = open_[depth].entry;
    forms.broadcast_scope = construct.region;
    break;
  }
  forms.vector[0] = forms.vector[1] = broadcast(forms.gpr, inst.type);
  block_ = here;
  return forms.vector[0];
}

Reg Selector::broadcast(Reg scalar, Type type) {
  if (type == Type::Bool) scalar = g(M::imul, Type::I32, {scalar}, -1);
  Instr& moved = add(M::vmov_to_xmm, {scalar});
  moved.bytes = byte_size(type);
  return v(moved.bytes == 8 ? M::vpbroadcastq : M::vpbroadcastd, {result(moved, Bank::Vector)});
}

void Selector::define_vector(Value value, Pair regs) {
  Forms& forms = forms_[value];
  forms.vector = {regs[0], regs[1] ? regs[1] : regs[0]};
  if (lives_in_vectors(value)) return;
  const Type type = in_.type(value);
  forms.gpr = g(M::vmov_to_gpr, type, {regs[0]});
  if (type == Type::Bool) forms.gpr = g(M::and_, Type::I32, {forms.gpr}, 1);
}

void Selector::define_inverse(Value value, Reg inverse) {
  define_vector(value, {v(M::vpxor, {inverse, repeated(~0U)})});
  forms_[value].inverse = inverse;
}

size_t Selector::BitsHash::operator()(const VectorBits& bits) const {
  size_t hash = 0;
  for (const u32 lane : bits) hash = hash * 0x9e3779b1 + lane;
  return hash;
}

Reg Selector::constant(const VectorBits& bits) {
  Reg& reg = constants_[bits];
  if (!reg) {
    reg = code_.regs.add({Bank::Vector, true, static_cast<i32>(code_.pool.size())});
    code_.pool.push_back(bits);
  }
  return reg;
}

Reg Selector::repeated(u64 bits, u32 width) {
  VectorBits lanes;
  for (u32 lane = 0; lane < kLanes; ++lane)
    lanes[lane] = static_cast<u32>(width == 64 && lane % 2 != 0 ? bits >> 32 : bits);
  return constant(lanes);
}

std::optional<VectorBits> Selector::constant_lanes(Value value) const {
  const Inst& inst = in_[value];
  VectorBits lanes;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const std::optional<u64> bits = in_.constant(inst.op == Op::Build ? inst.args[lane] : value);
    if (!bits) return std::nullopt;
    lanes[lane] = static_cast<u32>(inst.type == Type::Bool ? -*bits : *bits);
  }
  return lanes;
}

std::optional<i32> Selector::immediate(Value value) const {
  const std::optional<u64> bits = in_.constant(value);
  if (!bits || (in_.type(value) == Type::I64 && static_cast<i64>(*bits) != static_cast<i32>(*bits)))
    return std::nullopt;
  return static_cast<i32>(*bits);
}

Instr& Selector::add(M mnemonic, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = code_.blocks[block_].instrs.emplace_back();
  instr.mnemonic = mnemonic;
  instr.imm = imm;
  std::ranges::copy(sources, instr.uses.begin());
  return instr;
}

Reg Selector::g(M mnemonic, Type type, std::initializer_list<Reg> sources, i64 imm) {
  Instr& instr = add(mnemonic, sources, imm);
  instr.bytes = byte_size(type);
  return result(instr, Bank::Gpr);
}

}  // namespace weft::x86
