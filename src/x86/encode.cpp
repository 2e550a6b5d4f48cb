// Turns allocated instructions into bytes. Each form copes with any overlap of its result and its sources.
#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <cstring>

#include "ir/fail.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

namespace xb = Xbyak;

constexpr size_t kMaxInstrBytes = 96;  // of a form with several instructions
constexpr u32 kPageBytes = 4096;

class Encoder : xb::CodeGenerator {
 public:
  Encoder(const MachineCode& code, u8* buffer, size_t size)
      : CodeGenerator(size, buffer), code_(code), offsets_(code.blocks.size(), kUnplaced) {}

  /// Returns where the code starts and ends.
  std::pair<u32, u32> run(std::span<const BlockId> order, std::span<const u8> constant_data) {
    db(reinterpret_cast<const u8*>(code_.pool.data()), code_.pool.size() * kVectorBytes);
    data_ = getCurr();
    db(constant_data.data(), constant_data.size());
    pad_to(64);
    const auto entry = static_cast<u32>(getSize());
    prologue();
    for (size_t i = 0; i < order.size(); ++i) encode_block(order[i], i + 1 < order.size() ? order[i + 1] : BlockId());
    for (const auto& [end, target] : forward_jumps_) rewrite(end - 4, offsets_[target] - end, 4);
    return {entry, static_cast<u32>(getSize())};
  }

 private:
  static constexpr size_t kUnplaced = ~size_t{0};
  static constexpr std::array kSaved{3, 5, 12, 13, 14, 15};

  void pad_to(size_t alignment) { nop(-getSize() % alignment); }
  u32 frame_top() const { return (code_.frame_bytes + kVectorBytes - 1) / kVectorBytes * kVectorBytes; }

  void prologue() {
    for (const int saved : kSaved) push(xb::Reg64(saved));
    mov(r10d, edx);
    mov(rax, rsp);
    and_(rsp, -static_cast<i32>(kVectorBytes));
    // A large frame is touched page by page, so that it cannot step over the stack's guard.
    u32 left = frame_top() + kVectorBytes;
    for (; left > kPageBytes; left -= kPageBytes) {
      sub(rsp, kPageBytes);
      mov(ptr[rsp], rax);
    }
    sub(rsp, left);
    mov(ptr[rsp + frame_top()], rax);
  }

  void epilogue() {
    mov(rsp, ptr[rsp + frame_top()]);
    for (size_t i = kSaved.size(); i-- > 0;) pop(xb::Reg64(kSaved[i]));
    vzeroupper();
    ret();
  }

  void encode_block(BlockId id, BlockId next) {
    const Block& block = code_.blocks[id];
    if (block.loop_end && !block.is_cold) pad_to(32);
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
  void jump(BlockId target, std::optional<Condition> condition) {
    const auto code = static_cast<u8>(condition.value_or(Condition{}));
    if (offsets_[target] != kUnplaced && getSize() + 2 - offsets_[target] <= 128) {
      db(condition ? 0x70 + code : 0xeb);
      return db(static_cast<u8>(offsets_[target] - getSize() - 1));
    }
    if (condition) db(0x0f);
    db(condition ? 0x80 + code : 0xe9);
    dd(0);
    forward_jumps_.emplace_back(getSize(), target);
  }

  // Operands of the current instruction.
  const Operand& source(u32 i) const { return at_->uses[i]; }
  static xb::Ymm y(const Operand& operand) { return xb::Ymm(operand.place - kFirstVector); }
  static xb::Xmm x(const Operand& operand) { return xb::Xmm(operand.place - kFirstVector); }
  static xb::Reg64 q(const Operand& operand) { return xb::Reg64(operand.place); }
  xb::Reg32e r(Place place) const { return xb::Reg32e(place, at_->bytes == 8 ? 64 : 32); }
  xb::Reg32e r(const Operand& operand) const { return r(operand.place); }
  bool is_in_memory(u32 i) const { return at_->memory_source == static_cast<i8>(i) || source(i).place == kHome; }

  xb::RegExp address() const {
    const xb::RegExp base = q(source(Instr::kBase)) + static_cast<size_t>(i64{at_->displacement});
    return source(Instr::kIndex) ? base + q(source(Instr::kIndex)) : base;
  }
  xb::Address home(const Operand& operand, u32 offset = 0) const {
    const RegInfo& reg = code_.regs[operand.reg];
    if (reg.is_constant) return ptr[rip + static_cast<const void*>(getCode() + reg.home * kVectorBytes + offset)];
    return ptr[rsp + reg.home + offset];
  }
  static xb::Address sized(xb::Address address, u32 bytes) {
    address.setBit(static_cast<int>(8 * bytes));
    return address;
  }
  // A lane of a vector's home. The pool can only be indexed through a register.
  xb::RegExp lane_at(const Operand& vector, const xb::Reg64& lane, const xb::Reg64& spare) {
    if (!code_.regs[vector.reg].is_constant) return rsp + lane * 4 + code_.regs[vector.reg].home;
    lea(spare, home(vector));
    return spare + lane * 4;
  }

  // Calls `use` with source `i` as memory, or as the register that `make` names.
  template <class Make, class Use>
  void with_source(u32 i, Make make, Use use) {
    if (!is_in_memory(i)) return use(make(source(i)));
    use(source(i) ? home(source(i)) : ptr[address()]);
  }
  template <class Use>
  void with_gpr(u32 i, Use use) {
    with_source(
        i, [&](const Operand& operand) { return r(operand); }, use);
  }

  void encode_instruction() {
    const Operand& result = at_->result;
    const auto imm = static_cast<u8>(at_->imm);
    // clang-format off
#define WEFT_WITH(i, make, call) with_source(i, make, [&](const xb::Operand& rm) { call; })
#define WEFT_YYy(name)  WEFT_WITH(1, y, name(y(result), y(source(0)), rm))
#define WEFT_YYyi(name) WEFT_WITH(1, y, name(y(result), y(source(0)), rm, imm))
#define WEFT_YYyY(name) WEFT_WITH(1, y, name(y(result), y(source(0)), rm, y(source(2))))
#define WEFT_YYxi(name) WEFT_WITH(1, x, name(y(result), y(source(0)), rm, imm))
#define WEFT_Yy(name)   WEFT_WITH(0, y, name(y(result), rm))
#define WEFT_Yyi(name)  WEFT_WITH(0, y, name(y(result), rm, imm))
#define WEFT_Yx(name)   WEFT_WITH(0, x, name(y(result), rm))
#define WEFT_YYi(name)  name(y(result), y(source(0)), imm)
#define WEFT_YYm(name)  at_->bytes == 16 ? name(x(result), x(source(0)), ptr[address()]) \
                                         : name(y(result), y(source(0)), ptr[address()])
#define WEFT_XY(name)   name(x(result), y(source(0)))
#define WEFT_XYi(name)  name(x(result), y(source(0)), imm)
#define WEFT_XXmi(name) name(x(result), x(source(0)), ptr[address()], imm)
#define WEFT_GY(name)   name(r(result), y(source(0)))
#define WEFT_Gg(name)   with_gpr(0, [&](const xb::Operand& rm) { name(r(result), rm); })
#define WEFT_Fma(name)  fma({&Encoder::name##132ps, &Encoder::name##213ps, &Encoder::name##231ps, \
                             &Encoder::name##132pd, &Encoder::name##213pd, &Encoder::name##231pd})
#define WEFT_ToGpr(name)       at_->bytes == 8 ? vmovq(q(result), x(source(0))) : vmovd(q(result).cvt32(), x(source(0)))
#define WEFT_FromGpr(name)     at_->bytes == 8 ? vmovq(x(result), q(source(0))) : vmovd(x(result), q(source(0)).cvt32())
#define WEFT_VectorLoad(name)  at_->bytes == 16 ? vmovups(x(result), ptr[address()]) : vmovups(y(result), ptr[address()])
#define WEFT_MaskStore(name)   vmaskmovps(ptr[address()], y(source(0)), y(source(1)))
#define WEFT_Immediate(name)   mov(r(result), at_->bytes == 8 ? at_->imm : static_cast<u32>(at_->imm))
#define WEFT_Data(name)        lea(q(result), ptr[rip + static_cast<const void*>(data_)])
#define WEFT_Load(name)        load(q(result), address())
#define WEFT_Store(name)       at_->mnemonic == Mnemonic::store ? store(address(), q(source(0))) : add_to()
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
#define WEFT_Move(name)        move()
    // clang-format on
    switch (at_->mnemonic) {
#define X86(mnemonic, form, traits) \
  case Mnemonic::mnemonic:          \
    return WEFT_##form(mnemonic);
#include "x86/instructions.def"
#undef X86
    }
  }

  using FmaForm = void (xb::CodeGenerator::*)(const xb::Xmm&, const xb::Xmm&, const xb::Operand&);
  void fma(const std::array<FmaForm, 6>& forms) {
    enum Order : u32 { k132, k213, k231 };
    const xb::Ymm result = y(at_->result);
    const auto emit = [&](Order order, u32 in_register, u32 last) {
      with_source(last, y, [&](const xb::Operand& rm) {
        (this->*forms[order + (at_->bytes == 8 ? 3 : 0)])(result, y(source(in_register)), rm);
      });
    };
    for (const u32 factor : {0U, 1U}) {
      if (source(factor).place != at_->result.place) continue;
      return is_in_memory(1 - factor) ? emit(k132, 2, 1 - factor) : emit(k213, 1 - factor, 2);
    }
    if (source(2).place != at_->result.place) with_source(2, y, [&](const xb::Operand& rm) { vmovups(result, rm); });
    is_in_memory(0) ? emit(k231, 1, 0) : emit(k231, 0, 1);
  }

  void lane() {
    const xb::Address at =
        source(1) ? ptr[lane_at(source(0), q(source(1)), rdx)] : home(source(0), at_->imm * at_->bytes);
    at_->bytes == 8 || at_->mnemonic == Mnemonic::ulane ? mov(r(at_->result), at)
                                                        : movsxd(q(at_->result), sized(at, 4));
  }

  void vector_store() {
    const xb::Address to = ptr[address()];
    const xb::Xmm low = x(source(0));
    const auto piece = static_cast<u8>(at_->imm);
    switch (at_->bytes) {
      case 4: return piece == 0 ? vmovss(to, low) : vextractps(to, low, piece);
      case 8: return piece == 0 ? vmovlps(to, low) : vmovhps(to, low);
      case 16: return piece == 0 ? vmovups(to, low) : vextractf128(to, y(source(0)), 1);
      default: return vmovups(to, y(source(0)));
    }
  }

  void gather() {
    const xb::Ymm result = y(at_->result), mask = y(at_->temporary);
    vmovups(mask, y(source(1)));
    vpxor(result, result, result);
    vpgatherdd(result, ptr[address() + y(source(0))], mask);
  }

  void lane_loop() {
    const bool is_gather = at_->mnemonic == Mnemonic::gather_loop;
    const xb::Reg64 offset = q(at_->temporary);
    if (is_gather) vpxor(y(at_->result), y(at_->result), y(at_->result));
    vmovups(ptr[rsp], y(is_gather ? at_->result : source(2)));
    xb::Label next, done;
    vmovmskps(eax, y(source(0)));
    test(eax, eax);
    jz(done);
    L(next);
    tzcnt(edx, eax);
    movsxd(offset, dword[lane_at(source(1), rdx, offset)]);
    if (is_gather) {
      load(offset, address() + offset);
      mov(ptr[rsp + rdx * 4], offset.cvt32());
    } else {
      mov(edx, ptr[rsp + rdx * 4]);
      store(address() + offset, rdx);
    }
    blsr(eax, eax);
    jnz(next);
    L(done);
    if (is_gather) vmovups(y(at_->result), ptr[rsp]);
  }

  void load(const xb::Reg64& to, const xb::RegExp& from) {
    if (at_->bytes >= 4) return mov(r(to.getIdx()), ptr[from]);
    movzx(to.cvt32(), at_->bytes == 1 ? byte[from] : word[from]);
  }
  void store(const xb::RegExp& to, const xb::Reg64& from) { mov(ptr[to], from.changeBit(8 * at_->bytes)); }

  void add_to() {
    const xb::Address to = sized(ptr[address()], at_->bytes);
    source(0) ? add(to, r(source(0))) : add(to, static_cast<u32>(at_->imm));
  }

  void atomic() {
    const xb::Reg32e old = r(kRax);
    mov(old, r(source(at_->mnemonic == Mnemonic::cmpxchg ? 1 : 0)));
    if (at_->mnemonic != Mnemonic::xchg) lock();
    if (at_->mnemonic == Mnemonic::xchg) xchg(ptr[address()], old);
    if (at_->mnemonic == Mnemonic::xadd) xadd(ptr[address()], old);
    if (at_->mnemonic == Mnemonic::cmpxchg) cmpxchg(ptr[address()], r(source(0)));
    mov(r(at_->result), old);
  }

  void copy_source(const xb::Reg32e& to, u32 i) {
    if (source(i).place != to.getIdx()) with_gpr(i, [&](const xb::Operand& rm) { mov(to, rm); });
  }

  template <class Second>
  void apply(const xb::Reg32e& to, const Second& second) {
    switch (at_->mnemonic) {
      case Mnemonic::add: return add(to, second);
      case Mnemonic::sub: return sub(to, second);
      case Mnemonic::and_: return and_(to, second);
      case Mnemonic::or_: return or_(to, second);
      default: return xor_(to, second);
    }
  }

  void binary() {
    const xb::Reg32e result = r(at_->result);
    const auto imm = static_cast<i32>(at_->imm);
    const Mnemonic mnemonic = at_->mnemonic;
    const bool is_in_place = source(0).place == at_->result.place || source(1).place == at_->result.place;
    if (mnemonic == Mnemonic::add && !is_in_place && !is_in_memory(0) && !is_in_memory(1))
      return lea(result, ptr[source(1) ? q(source(0)) + q(source(1)) : q(source(0)) + static_cast<size_t>(i64{imm})]);
    if (!source(1)) {
      if (mnemonic == Mnemonic::imul && imm != -1)
        return with_gpr(0, [&](const xb::Operand& rm) { imul(result, rm, imm); });
      copy_source(result, 0);
      return mnemonic == Mnemonic::imul ? neg(result) : apply(result, static_cast<u32>(imm));
    }
    const bool holds_second = source(1).place == at_->result.place;
    const u32 first = holds_second && has(mnemonic, kCommutes) ? 1 : 0;
    const xb::Reg32e work = holds_second && first == 0 ? r(kRax) : result;
    copy_source(work, first);
    with_gpr(1 - first, [&](const xb::Operand& rm) { mnemonic == Mnemonic::imul ? imul(work, rm) : apply(work, rm); });
    if (work != result) mov(result, work);
  }

  void shift() {
    const xb::Reg32e result = r(at_->result);
    const Mnemonic mnemonic = at_->mnemonic;
    if (source(1)) {
      const xb::Reg32e value = r(source(0)), count = r(source(1));
      return mnemonic == Mnemonic::shl   ? shlx(result, value, count)
             : mnemonic == Mnemonic::shr ? shrx(result, value, count)
                                         : sarx(result, value, count);
    }
    const int count = static_cast<int>(at_->imm & (8 * at_->bytes - 1));
    copy_source(result, 0);
    mnemonic == Mnemonic::shl   ? shl(result, count)
    : mnemonic == Mnemonic::shr ? shr(result, count)
                                : sar(result, count);
  }

  void extend() {
    const xb::Reg64 result = q(at_->result);
    const auto from = [&](const xb::Operand& rm) {
      at_->mnemonic == Mnemonic::movsxd ? movsxd(result, rm) : mov(result.cvt32(), rm);
    };
    is_in_memory(0) ? from(sized(home(source(0)), 4)) : from(q(source(0)).cvt32());
  }

  // The instruction traps on a divisor of 0, and of -1 with the least dividend.
  void divide() {
    const bool is_signed = at_->mnemonic == Mnemonic::idiv, wants_remainder = at_->imm != 0;
    const xb::Reg32e quotient = r(kRax), remainder = r(static_cast<Place>(rdx.getIdx()));
    with_gpr(1, [&](const xb::Operand& rm) { mov(remainder, rm); });
    mov(ptr[rsp], remainder);
    xb::Label not_zero, ordinary, done;
    test(remainder, remainder);
    jnz(not_zero);
    or_(quotient, -1);
    mov(remainder, r(source(0)));
    jmp(done);
    L(not_zero);
    mov(quotient, r(source(0)));
    if (is_signed) {
      inc(remainder);
      jnz(ordinary);
      neg(quotient);
      jmp(done);
      L(ordinary);
      at_->bytes == 8 ? cqo() : cdq();
    } else {
      xor_(edx, edx);
    }
    const xb::Address divisor = sized(ptr[rsp], at_->bytes);
    is_signed ? idiv(divisor) : div(divisor);
    L(done);
    mov(r(at_->result), wants_remainder ? remainder : quotient);
  }

  void compare() {
    if (source(1))
      return with_gpr(
          0, [&](const xb::Operand& first) { with_gpr(1, [&](const xb::Operand& second) { cmp(first, second); }); });
    if (!is_in_memory(0))
      return at_->imm == 0 ? test(r(source(0)), r(source(0))) : cmp(r(source(0)), static_cast<u32>(at_->imm));
    cmp(sized(home(source(0)), at_->bytes), static_cast<u32>(at_->imm));
  }

  void set() {
    for (const int byte : {0x0f, 0x90 + static_cast<int>(at_->condition), 0xc0}) db(byte);  // setcc al
    movzx(q(at_->result).cvt32(), al);
  }

  void select() {
    const xb::Reg32e result = r(at_->result);
    const u32 kept = source(1).place == at_->result.place ? 1 : 0;
    copy_source(result, kept);
    with_gpr(1 - kept, [&](const xb::Operand& rm) {
      switch (kept == 0 ? at_->condition : opposite(at_->condition)) {
        case Condition::Below: return cmovb(result, rm);
        case Condition::NotBelow: return cmovae(result, rm);
        case Condition::Equal: return cmove(result, rm);
        case Condition::NotEqual: return cmovne(result, rm);
        case Condition::NotAbove: return cmovbe(result, rm);
        case Condition::Above: return cmova(result, rm);
        case Condition::Less: return cmovl(result, rm);
        case Condition::NotLess: return cmovge(result, rm);
        case Condition::NotGreater: return cmovle(result, rm);
        case Condition::Greater: return cmovg(result, rm);
      }
    });
  }

  // Moves leave the flags alone: they may come between a comparison and its user.
  void move() {
    const Operand& to = at_->result;
    if (at_->bytes == 8) {
      if (to.place != kHome) return copy_source(q(to), 0);
      if (is_in_memory(0)) mov(rdx, home(source(0)));
      return mov(home(to), is_in_memory(0) ? rdx : q(source(0)));
    }
    if (to.place != kHome) return with_source(0, y, [&](const xb::Operand& rm) { vmovaps(y(to), rm); });
    if (!is_in_memory(0)) return vmovaps(home(to), y(source(0)));
    const xb::Ymm via = at_->temporary ? y(at_->temporary) : ymm0;
    if (!at_->temporary) vmovaps(ptr[rsp], via);
    vmovaps(via, home(source(0)));
    vmovaps(home(to), via);
    if (!at_->temporary) vmovaps(via, ptr[rsp]);
  }

  const MachineCode& code_;
  const Instr* at_ = nullptr;
  const u8* data_ = nullptr;
  Table<BlockId, size_t> offsets_;
  std::vector<std::pair<size_t, BlockId>> forward_jumps_;  // by where each ends
};

}  // namespace

Image encode(const MachineCode& code, std::span<const BlockId> order, std::span<const u8> constant_data) {
  size_t most = code.pool.size() * kVectorBytes + constant_data.size() + 256 + code.frame_bytes / kPageBytes * 16;
  for (const Block& block : code.blocks) most += (block.instrs.size() + 1) * kMaxInstrBytes;
  Image image{std::make_unique_for_overwrite<u8[]>(most)};
  std::tie(image.entry, image.size) = Encoder(code, image.bytes.get(), most).run(order, constant_data);
  return image;
}

}  // namespace weft::x86
