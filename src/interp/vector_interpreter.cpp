// Vector IR has only uniform control flow, so this is a plain walk of the tree. Every value has an entry for each lane,
// and a scalar's are all alike.
#include "interp/vector_interpreter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/fail.h"
#include "interp/calls.h"
#include "interp/words.h"

namespace weft::interp {
namespace {

class VectorWalker {
  using Inst = ir::Inst;
  using Op = ir::Op;
  using Value = ir::Value;
  using Vector = std::array<u64, kMaxVectorLanes>;

 public:
  VectorWalker(const ir::Module& module, const VectorMachine& machine)
      : module_(module), f_(module.main()), machine_(machine), lanes_(machine.lanes), values_(f_.size()) {
    constexpr u64 kJunk = 0xa5c3'96e1'd2b4'87f5;
    for (const Value value : f_.values())
      values_[value].fill((f_.constant(value).value_or(kJunk)) & all_ones(f_.type(value)));
  }

  void run(std::span<const u64> arguments) {
    if (f_.params().size() != arguments.size()) fail_internal("the vector interpreter was given scalar IR");
    for (u32 i = 0; i < arguments.size(); ++i) values_[f_.params()[i]].fill(arguments[i]);
    run_region(ir::Function::kBody);
  }

 private:
  // Returns the jump by which control left it, whose operands have been passed.
  const Inst& run_region(ir::Region region) {
    for (const Value value : f_.instructions(region)) {
      const Inst& inst = f_[value];
      if (inst.op == Op::Exit || inst.op == Op::Repeat) {
        pass_operands(value);
        return inst;
      }
      if (!has(inst.op, ir::kConstruct)) {
        run_op(inst, values_[value]);
      } else if (const Inst& jump = run_construct(value); jump.target() != value) {
        return jump;
      }
    }
    fail_internal("control fell off the end of a region");
  }

  const Inst& run_construct(Value construct) {
    const Inst& inst = f_[construct];
    if (inst.op == Op::If) return run_region(scalar(inst.condition()) != 0 ? inst.body() : inst.else_body());
    pass_operands(construct);
    for (;;)
      if (const Inst& jump = run_region(inst.body()); jump.op != Op::Repeat || jump.target() != construct) return jump;
  }

  // Params may trade places.
  void pass_operands(Value value) {
    const ir::ValueRange receivers = f_.receivers(value);
    passed_.resize(receivers.size());
    for (u32 i = 0; i < receivers.size(); ++i) passed_[i] = values_[f_[value].args[i]];
    for (u32 i = 0; i < receivers.size(); ++i) values_[receivers[i]] = passed_[i];
  }

  u64 scalar(Value value) const {
    if (f_[value].is_vector) fail_internal("{} is a vector where a scalar is needed", name_of(f_[value].op));
    return values_[value][0];
  }

  u32 mask_bits(Value mask) const {
    u32 bits = 0;
    for (u32 lane = 0; lane < lanes_; ++lane) bits |= static_cast<u32>(values_[mask][lane]) << lane;
    return bits;
  }

  void run_op(const Inst& inst, Vector& result) {
    if (ir::can_evaluate(inst.op)) return run_alu(inst, result);
    switch (inst.op) {
      case Op::Local:
      case Op::Get:
      case Op::Splat: result = values_[inst.operand()]; return;
      case Op::Set: values_[inst.local()] = values_[inst.stored()]; return;
      case Op::Build:
        if (inst.args.size() != lanes_) fail_internal("build has {} operands for {} lanes", inst.args.size(), lanes_);
        std::ranges::transform(inst.args, result.begin(), [&](Value arg) { return scalar(arg); });
        return;
      case Op::Extract: return result.fill(values_[inst.operand()][scalar(inst.index()) % lanes_]);
      case Op::Permute:
        for (u32 lane = 0; lane < lanes_; ++lane)
          result[lane] = values_[inst.operand()][values_[inst.index()][lane] % lanes_];
        return;
      case Op::MaskBits: return result.fill(mask_bits(inst.operand()));
      case Op::FirstBit: return result.fill(std::countr_zero(static_cast<u32>(scalar(inst.operand()))));
      case Op::DataBase: return result.fill(reinterpret_cast<u64>(module_.constant_data.data()));
      case Op::LoadAt:
      case Op::StoreAt:
      case Op::AtomicAt: return result.fill(run_scalar_access(inst));
      case Op::Gather:
      case Op::Scatter: return run_vector_access(inst);
      case Op::CallRoutine:
      case Op::CallPure: return run_call(inst);
      case Op::Fence: return run_fence(inst.as<ir::Fence>());
      case Op::Cold:
      case Op::Prefetch: return;
      default: fail_internal("vector code ran {}", name_of(inst.op));
    }
  }

  void run_alu(const Inst& inst, Vector& result) {
    const ir::Type source = f_.source_type(inst.args);
    for (u32 lane = 0; lane < (inst.is_vector ? lanes_ : 1); ++lane) {
      ir::Operands operands{};
      for (size_t i = 0; i < inst.args.size(); ++i) operands[i] = values_[inst.args[i]][lane];
      result[lane] = evaluate(inst.op, source, inst.type, operands);
    }
    if (!inst.is_vector) std::fill(result.begin() + 1, result.end(), result[0]);
  }

  std::byte* locate(const Inst& inst, u64 pointer) const {
    const auto access = inst.as<ir::Access>();
    const u64 address = pointer + static_cast<i32>(scalar(inst.offset()));
    const bool is_scratch = access.space == ir::Space::Shared || access.space == ir::Space::Private;
    if (is_scratch && address - reinterpret_cast<u64>(machine_.scratch.data()) > machine_.scratch.size() - access.bytes)
      fail_internal("{} went beyond scratch memory and its slack", name_of(inst.op));
    if (address == 0) fail_internal("{} went to a null address", name_of(inst.op));
    return reinterpret_cast<std::byte*>(address);
  }

  u64 run_scalar_access(const Inst& inst) const {
    if (!f_.is_constant(inst.mask(), 1)) fail_internal("a scalar {} has a mask", name_of(inst.op));
    const auto access = inst.as<ir::Access>();
    std::byte* const at = locate(inst, scalar(inst.base()));
    u64 result = 0;
    with_word_of(access.bytes, [&]<class Word>(Word) {
      if (inst.op == Op::LoadAt) result = load_word<Word>(at);
      if (inst.op == Op::StoreAt) store_word<Word>(at, scalar(inst.stored()));
      if (inst.op == Op::AtomicAt)
        result = update_word<Word>(at, access.atomic, inst.type, scalar(inst.stored()), scalar(inst.comparand()));
    });
    return result;
  }

  void run_vector_access(const Inst& inst) {
    const u32 bytes = inst.as<ir::Access>().bytes;
    const size_t fields = inst.op == Op::Gather ? inst.results.size() : inst.scattered().size();
    if (fields > 1 && (bytes != 4 || !f_.is_constant(inst.mask(), 1)))
      fail_internal("a {} of several fields is narrow or masked", name_of(inst.op));
    if (f_[inst.base()].is_vector && (!f_.is_constant(inst.lane_offsets(), 0) || !f_.is_constant(inst.mask(), 1)))
      fail_internal("a {} through a vector of pointers has offsets or a mask", name_of(inst.op));
    with_word_of(bytes, [&]<class Word>(Word) {
      for (u32 lane = 0; lane < lanes_; ++lane) {
        const u64 start = values_[inst.base()][lane] + static_cast<i32>(values_[inst.lane_offsets()][lane]);
        for (u32 field = 0; field < fields; ++field) {
          std::byte* const at = values_[inst.mask()][lane] != 0 ? locate(inst, start + 4 * field) : nullptr;
          if (inst.op == Op::Gather) values_[inst.results[field]][lane] = load_word<Word>(at);
          if (inst.op == Op::Scatter) store_word<Word>(at, values_[inst.scattered()[field]][lane]);
        }
      }
    });
  }

  void run_call(const Inst& inst) {
    const u32 mask = mask_bits(inst.mask());
    for (u32 first = 0; first < lanes_; first += kCallLanes) {
      CallLanes lanes{inst.as<ir::RoutineCall>(), std::min(kCallLanes, lanes_), &values_[inst.routine()][first]};
      for (const Value argument : inst.arguments()) lanes.arguments.push_back(&values_[argument][first]);
      for (const Value result : inst.results) lanes.results.push_back(&values_[result][first]);
      lanes.serve(mask >> first & ((1U << kCallLanes) - 1));
    }
  }

  const ir::Module& module_;
  const ir::Function& f_;
  const VectorMachine& machine_;
  u32 lanes_;
  Table<Value, Vector> values_;
  std::vector<Vector> passed_;
};

}  // namespace

void run_vector_code(const ir::Module& module, const VectorMachine& machine, const abi::Launch& launch, u32 first_x,
                     u32 end_x, u32 y, u32 z) {
  assert(machine.lanes <= kMaxVectorLanes && machine.scratch.size() >= module.scratch_bytes + 2 * machine.slack);
  const auto address_of = [](const void* pointer) { return reinterpret_cast<u64>(pointer); };
  VectorWalker(module, machine)
      .run(std::array<u64, 6>{address_of(&launch), address_of(machine.scratch.data() + machine.slack), first_x, end_x,
                              y, z});
}

}  // namespace weft::interp
