// Frames, jumps, operands and moves, and the choice of each instruction's form.
#include <cstddef>
#include <tuple>

#include "base/fail.h"
#include "codegen/arena.h"
#include "ir/routine.h"
#include "targets/x86/encoder.h"

namespace weft::x86 {
namespace {

constexpr size_t kMaxInstrBytes = 96;  // of a form with several instructions
constexpr u32 kPageBytes = 4096;

}  // namespace

std::pair<u32, u32> Encoder::run(std::span<const BlockId> order, std::span<const u8> constant_data) {
  db(reinterpret_cast<const u8*>(code_.pool.data()), code_.pool.size() * sizeof(u32));
  data_ = getCurr();
  db(constant_data.data(), constant_data.size());
  pad_to(codegen::kCodeAlignment);
  const auto entry = static_cast<u32>(getSize());
  find_needs(order);
  prologue();
  for (size_t i = 0; i < order.size(); ++i) encode_block(order[i], i + 1 < order.size() ? order[i + 1] : BlockId());
  for (const auto& [end, target] : forward_jumps_) rewrite(end - 4, offsets_[target] - end, 4);
  return {entry, static_cast<u32>(getSize())};
}

void Encoder::find_needs(std::span<const BlockId> order) {
  codegen::RegisterSet written = 0;
  has_frame_ = code_.frame.bytes > code_.frame.call_block;
  for (const BlockId id : order) {
    for (const Instr& instr : code_.blocks[id].instrs) {
      written |= codegen::set_of(instr.result.location) | codegen::set_of(instr.temporary.location);
      has_frame_ |= form_of(instr) == Form::LaneLoop || form_of(instr) == Form::Divide;
    }
  }
  for (codegen::Location location = 0; location < kFirstVector; ++location)
    if ((written & code_.registers().preserved & codegen::set_of(location)) != 0) saved_.emplace_back(location);
}

void Encoder::prologue() {
  for (const xb::Reg64& saved : saved_) push(saved);
  mov(r10d, edx);
  if (!has_frame_) return;
  mov(rax, rsp);
  and_(rsp, -static_cast<i32>(vector_bytes_));
  // A large frame is touched page by page, so that it cannot step over the stack's guard.
  u32 left = frame_top() + vector_bytes_;
  for (; left > kPageBytes; left -= kPageBytes) {
    sub(rsp, kPageBytes);
    mov(ptr[rsp], rax);
  }
  sub(rsp, left);
  mov(ptr[rsp + frame_top()], rax);
}

void Encoder::epilogue() {
  if (has_frame_) mov(rsp, ptr[rsp + frame_top()]);
  for (size_t i = saved_.size(); i-- > 0;) pop(saved_[i]);
  if (caller_ == targets::Caller::Host) vzeroupper();
  ret();
}

void Encoder::encode_block(BlockId id, BlockId next) {
  const Block& block = code_.blocks[id];
  if (block.starts_trip) pad_to(32);
  offsets_[id] = getSize();
  for (const Instr& instr : block.instrs) {
    at_ = &instr;
    try {
      encode_instruction();
    } catch (const xb::Error& error) {
      fail_internal("cannot encode `{}`: {}", list_instruction(code_, instr), error.what());
    }
  }
  if (block.end == Block::End::Return) return epilogue();
  for (const auto& [target, condition] : jumps_of(block, id, next))
    if (target) jump(target, condition);
}

// Xbyak's labels cost hash-table lookups, and blocks already have numbers.
void Encoder::jump(BlockId target, std::optional<Condition> condition) {
  const u8 code = condition.value_or(0);
  if (offsets_[target] != kUnplaced && getSize() + 2 - offsets_[target] <= 128) {
    db(condition ? 0x70 + code : 0xeb);
    return db(static_cast<u8>(offsets_[target] - getSize() - 1));
  }
  if (condition) db(0x0f);
  db(condition ? 0x80 + code : 0xe9);
  dd(0);
  forward_jumps_.emplace_back(getSize(), target);
}

xb::RegExp Encoder::address() const {
  if (!at_->base()) return rsp + code_.frame.call_block + at_->displacement;
  const xb::RegExp base = q(at_->base()) + static_cast<size_t>(i64{at_->displacement});
  return at_->index() ? base + q(at_->index()) : base;
}

xb::Address Encoder::memory_of(const Operand& operand, u32 offset) const {
  const codegen::RegInfo& reg = code_.regs[operand.reg];
  if (reg.is_constant) return ptr[rip + static_cast<const void*>(getCode() + reg.slot + offset)];
  return ptr[rsp + reg.slot + offset];
}

// A lane of a vector in memory. The pool can only be indexed through a register.
xb::RegExp Encoder::lane_at(const Operand& vector, const xb::Reg64& lane, const xb::Reg64& spare) {
  if (!code_.regs[vector.reg].is_constant) return rsp + lane * 4 + code_.regs[vector.reg].slot;
  lea(spare, memory_of(vector));
  return spare + lane * 4;
}

void Encoder::encode_instruction() {
  const Operand& result = at_->result;
  const auto imm = static_cast<u8>(at_->imm);
  // clang-format off
#define WEFT_WITH(i, make, call) with_source(i, [&](const Operand& in) { return make(in); }, [&](const xb::Operand& rm) { call; })
#define WEFT_YYy(name)  WEFT_WITH(1, y, name(y(result), y(source(0)), rm))
#define WEFT_YYyi(name) WEFT_WITH(1, y, name(y(result), y(source(0)), rm, imm))
#define WEFT_YYyY(name) WEFT_WITH(1, y, name(y(result), y(source(0)), rm, y(source(2))))
#define WEFT_Yy(name)   WEFT_WITH(0, y, name(y(result), rm))
#define WEFT_Yyi(name)  WEFT_WITH(0, y, name(y(result), rm, imm))
#define WEFT_Yx(name)   WEFT_WITH(0, x, name(y(result), rm))
#define WEFT_Yh(name)   WEFT_WITH(0, h, name(y(result), rm))
#define WEFT_YYi(name)  name(y(result), y(source(0)), imm)
#define WEFT_YYm(name)  masked_load()
#define WEFT_HY(name)   name(h(result), y(source(0)))
#define WEFT_HYi(name)  name(h(result), y(source(0)), imm)
#define WEFT_XY(name)   name(x(result), y(source(0)))
#define WEFT_XXmi(name) name(x(result), x(source(0)), ptr[address()], imm)
#define WEFT_GY(name)   mask_bits(r(result).cvt32(), source(0))
#define WEFT_Gg(name)   with_gpr(0, [&](const xb::Operand& rm) { name(r(result), rm); })
#define WEFT_Fma(name)  fma({&Encoder::name##132ps, &Encoder::name##213ps, &Encoder::name##231ps, \
                           &Encoder::name##132pd, &Encoder::name##213pd, &Encoder::name##231pd})
#define WEFT_ToGpr(name)       at_->bytes == 8 ? vmovq(q(result), x(source(0))) : vmovd(q(result).cvt32(), x(source(0)))
#define WEFT_FromGpr(name)     at_->bytes == 8 ? vmovq(x(result), q(source(0))) : vmovd(x(result), q(source(0)).cvt32())
#define WEFT_VectorLoad(name)  vector_load()
#define WEFT_MaskStore(name)   masked_store()
#define WEFT_Immediate(name)   mov(r(result), at_->bytes == 8 ? at_->imm : static_cast<u32>(at_->imm))
#define WEFT_Data(name)        lea(q(result), ptr[rip + static_cast<const void*>(data_)])
#define WEFT_Load(name)        load(q(result), address())
#define WEFT_Store(name)       mnemonic_of(*at_) == Mnemonic::store ? store(address(), q(source(0))) : add_to()
#define WEFT_Logic(name)       WEFT_WITH(1, y, has_evex_ ? name##d(y(result), y(source(0)), rm) \
                                                       : name(y(result), y(source(0)), rm))
#define WEFT_Test(name)        with_vector(1, [&](const xb::Operand& rm) { test_lanes(rm); })
#define WEFT_Round(name)       with_vector(0, [&](const xb::Operand& rm) { round(rm); })
#define WEFT_Ternary(name)     ternary()
#define WEFT_Insert(name)      insert()
#define WEFT_Extract(name)     extract_piece(piece(result), source(0))
#define WEFT_Lane(name)        lane()
#define WEFT_VectorStore(name) vector_store()
#define WEFT_Gather(name)      gather()
#define WEFT_LaneLoop(name)    lane_loop()
#define WEFT_Atomic(name)      atomic()
#define WEFT_Binary(name)      binary()
#define WEFT_Shift(name)       shift()
#define WEFT_Extend(name)      extend()
#define WEFT_Divide(name)      divide()
#define WEFT_Compare(name)     compare()
#define WEFT_Set(name)         set()
#define WEFT_Select(name)      select()
#define WEFT_Call(name)        call_routine()
#define WEFT_Prefetch(name)    prefetchw(ptr[address()])
#define WEFT_Move(name)        move()
  // clang-format on
  switch (mnemonic_of(*at_)) {
#define X86(mnemonic, form, ...) \
  case Mnemonic::mnemonic:       \
    return WEFT_##form(mnemonic);
#include "targets/x86/instructions.def"
#undef X86
  }
}

void Encoder::call_routine() {
  mov(rax, ptr[q(source(0)) + offsetof(abi::Routine, code)]);
  lea(rdi, ptr[rsp + code_.frame.call_block]);
  call(rax);
}

// Moves leave the flags alone: they may come between a comparison and its user.
void Encoder::move() {
  const Operand& to = at_->result;
  if (at_->bytes == 8) {
    if (!to.is_in_memory()) return copy_source(q(to), 0);
    if (is_in_memory(0)) mov(rdx, memory_of(source(0)));
    return mov(memory_of(to), is_in_memory(0) ? rdx : q(source(0)));
  }
  if (!to.is_in_memory()) return with_vector(0, [&](const xb::Operand& rm) { vmovaps(y(to), rm); });
  if (!is_in_memory(0)) return vmovaps(memory_of(to), y(source(0)));
  const xb::Ymm via = at_->temporary ? y(at_->temporary) : vector(0);
  if (!at_->temporary) vmovaps(ptr[rsp], via);
  vmovaps(via, memory_of(source(0)));
  vmovaps(memory_of(to), via);
  if (!at_->temporary) vmovaps(via, ptr[rsp]);
}

targets::Image encode(const MachineCode& code, std::span<const BlockId> order, std::span<const u8> constant_data,
                      targets::Caller caller) {
  size_t most = code.pool.size() * sizeof(u32) + constant_data.size() + 256 + code.frame.bytes / kPageBytes * 16;
  for (const Block& block : code.blocks) most += (block.instrs.size() + 1) * kMaxInstrBytes;
  targets::Image image{std::make_unique_for_overwrite<u8[]>(most)};
  std::tie(image.entry, image.size) = Encoder(code, caller, image.bytes.get(), most).run(order, constant_data);
  return image;
}

}  // namespace weft::x86
