// One walk over the blocks. When registers run out, the value whose next use is furthest away loses its own.
// In SSA that costs nothing by itself: a value is stored once, at its definition, if anything ever reloads it.
// A loop's header decides from the loop's pressure what stays in registers; jumps move values to match.
#include <algorithm>
#include <bit>

#include "x86/frame.h"
#include "x86/liveness.h"
#include "x86/moves.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

using Registers = std::array<Reg, kRegisterCount>;

Place lowest(u32 registers) { return static_cast<Place>(std::countr_zero(registers)); }
u32 bit(Place place) { return place < kRegisterCount ? 1U << place : 0; }

Place find(const Registers& registers, Reg reg) {
  return static_cast<Place>(std::ranges::find(registers, reg) - registers.begin());
}
static_assert(kHome == kRegisterCount);

class Allocator {
 public:
  explicit Allocator(MachineCode& code)
      : code_(code),
        sequencer_(code),
        liveness_(code),
        places_(code.regs.size(), kHome),
        wishes_(code.regs.size(), kNowhere),
        passed_to_(code.regs.size()),
        entries_(code.blocks.size()),
        exits_(code.blocks.size()),
        jumps_to_(code.blocks.size()) {
    for (const Block& block : code.blocks)
      for (size_t i = 0; i < block.args.size(); ++i)
        if (block.args[i]) passed_to_[block.args[i]] = code.blocks[block.target].params[i].reg;
  }

  void run() {
    for (const BlockId block : code_.blocks.ids()) {
      begin_block(block);
      std::vector<Instr>& instrs = code_.blocks[block].instrs;
      out_.clear();
      for (const Instr& instr : instrs) allocate(instr);
      instrs.swap(out_);
      end_block(block);
    }
    place_spills(code_, liveness_, sequencer_.spare());
  }

 private:
  Bank bank_of(Reg reg) const { return code_.regs[reg].bank; }
  u32 free_registers(Bank bank) const { return allocatable(bank) & ~occupied_; }

  void occupy(Place place, Reg reg) {
    held_[place] = reg;
    places_[reg] = place;
    occupied_ |= bit(place);
  }
  void release(Place place) {
    places_[std::exchange(held_[place], Reg())] = kHome;
    occupied_ &= ~bit(place);
  }
  template <class Visit>
  void each_occupied(u32 registers, Visit visit) {
    for (u32 left = registers & occupied_; left != 0; left &= left - 1) visit(lowest(left));
  }
  void release_if_dead(Reg reg) {
    if (reg && places_[reg] != kHome && !liveness_.is_live_after(reg, now_)) release(places_[reg]);
  }
  void restore(const Registers& registers) {
    each_occupied(~0U, [&](Place place) { release(place); });
    for (Place place = 0; place < kRegisterCount; ++place)
      if (registers[place] && liveness_.is_live_after(registers[place], now_)) occupy(place, registers[place]);
  }

  // The register that would spare a move at a later jump.
  Place wish_of(Reg reg) const {
    for (u32 hops = 0; reg && hops < 4; reg = passed_to_[reg], ++hops)
      if (wishes_[reg] != kNowhere) return wishes_[reg];
    return kNowhere;
  }

  Place take_register(Reg reg, u32 pinned, u32 preferred = 0) {
    u32 free = free_registers(bank_of(reg)) & ~pinned;
    if (free == 0) {
      u64 furthest = 0;
      each_occupied(allocatable(bank_of(reg)) & ~pinned, [&](Place place) {
        u64 distance = liveness_.distance(held_[place], now_) + 1;
        if (code_.regs[held_[place]].is_constant) distance *= 2;  // needs no store
        if (distance - 1 >= furthest) furthest = distance - 1, free = bit(place);
      });
      release(lowest(free));
    }
    for (const u32 choice : {preferred & bit(wish_of(reg)), preferred, bit(wish_of(reg)), ~loop_registers_})
      if ((free & choice) != 0) {
        free &= choice;
        break;
      }
    occupy(lowest(free), reg);
    return lowest(free);
  }

  // Picks the source, if any, to read from its home.
  std::optional<u32> source_to_leave_home(Instr& instr) {
    constexpr u64 kSoon = 16;
    if (instr.memory_source >= 0) return std::nullopt;
    const auto is_home = [&](u32 i) { return instr.uses[i] && places_[instr.uses[i].reg] == kHome; };
    if (has(instr.mnemonic, kCommutes) && is_home(0) && instr.uses[1] && !is_home(1))
      std::swap(instr.uses[0], instr.uses[1]);
    std::optional<u32> best;
    u64 furthest = 0;
    for (u32 i = 0; i < Instr::kSources; ++i) {
      if ((sources_allowed_in_memory(instr.form()) >> i & 1) == 0 || !is_home(i)) continue;
      const Reg reg = instr.uses[i].reg;
      const u64 distance = liveness_.distance(reg, now_);
      const bool is_worth_loading = distance < kSoon && std::popcount(free_registers(bank_of(reg))) > 1;
      if (!is_worth_loading && distance >= furthest) best = i, furthest = distance;
    }
    return best;
  }

  void allocate(Instr instr) {
    ++now_;
    u32 at_home = sources_needed_in_memory(instr.form());
    if (const auto source = source_to_leave_home(instr)) at_home |= 1U << *source;
    u32 pinned = 0;
    for (const Operand& use : instr.uses) pinned |= use ? bit(places_[use.reg]) : 0;
    for (u32 i = 0; i < instr.uses.size(); ++i) {
      Operand& use = instr.uses[i];
      if (!use) continue;
      if ((at_home >> i & 1) == 0 && places_[use.reg] == kHome) {
        pinned |= bit(take_register(use.reg, pinned));
        out_.push_back(make_move(code_, {use.reg, places_[use.reg]}, {use.reg, kHome}));
      }
      use.place = (at_home >> i & 1) != 0 ? kHome : places_[use.reg];
    }

    for (const Operand& use : instr.uses) release_if_dead(use.reg);
    if (!has(instr.mnemonic, kKeepsSources)) pinned = 0;
    if (instr.temporary) pinned |= bit(instr.temporary.place = take_register(instr.temporary.reg, pinned));
    if (instr.result) instr.result.place = take_register(instr.result.reg, pinned, overwritten_sources(instr));
    release_if_dead(instr.temporary.reg);
    release_if_dead(instr.result.reg);
    out_.push_back(instr);
  }

  // An instruction that works in place needs a copy first, unless its result takes one of these registers.
  static u32 overwritten_sources(const Instr& instr) {
    const auto at = [&](u32 i) { return bit(instr.uses[i].place); };
    switch (instr.form()) {
      case Form::Fma: return at(0) | at(1) | at(2);
      case Form::Select: return at(0) | at(1);
      case Form::Binary: return at(0) | (has(instr.mnemonic, kCommutes) ? at(1) : 0);
      case Form::Shift: return at(0);
      default: return 0;
    }
  }

  void begin_block(BlockId id) {
    Block& block = code_.blocks[id];
    liveness_.enter(id);
    now_ = liveness_.start(id);
    while (!loops_.empty() && loops_.back().first <= id) {
      loop_registers_ = loops_.back().second;
      loops_.pop_back();
    }
    if (id.index == 0) {
      for (size_t i = 0; i < block.params.size(); ++i)
        occupy(block.params[i].place = kArgumentPlaces[i], block.params[i].reg);
    } else if (jumps_to_[id].empty()) {
      restore(entries_[id]);
    } else {
      block.loop_end ? enter_loop(id) : merge_jumps(id);
      entries_[id] = held_;
      for (const BlockId from : jumps_to_[id]) add_moves(from);
    }
    for (const Operand& param : block.params) release_if_dead(param.reg);
  }

  void end_block(BlockId id) {
    const Block& block = code_.blocks[id];
    if (block.end == Block::End::Branch) entries_[BlockId(id.index + 1)] = entries_[block.target] = held_;
    if (block.end != Block::End::Jump) return;
    exits_[id] = held_;
    if (block.target <= id) return add_moves(id);
    jumps_to_[block.target].push_back(id);
    for (size_t i = 0; i < block.args.size(); ++i) {
      const Reg param = code_.blocks[block.target].params[i].reg;
      if (block.args[i] && wish_of(param) == kNowhere && places_[block.args[i]] != kHome)
        wishes_[param] = places_[block.args[i]];
    }
  }

  // Keeps what every hot path has in a register, where the first of them has it.
  void merge_jumps(BlockId id) {
    std::vector<BlockId>& jumps = jumps_to_[id];
    const auto is_hot = [&](BlockId from) { return !code_.blocks[from].is_cold; };
    std::stable_partition(jumps.begin(), jumps.end(), is_hot);
    restore(exits_[jumps[0]]);
    for (const BlockId from : std::span(jumps).subspan(1))
      if (is_hot(from))
        each_occupied(~0U, [&](Place place) {
          if (exits_[from][place] != held_[place] && find(exits_[from], held_[place]) == kHome) release(place);
        });
    place_params(id, jumps[0],
                 [&](Reg param, Place arg_place) { return arg_place != kHome || free_registers(bank_of(param)) != 0; });
  }

  template <class WantsRegister>
  void place_params(BlockId id, BlockId from, WantsRegister wants_register) {
    std::vector<Operand>& params = code_.blocks[id].params;
    const auto arg_place = [&](size_t i) {
      const Reg arg = code_.blocks[from].args[i];
      return arg ? find(exits_[from], arg) : kHome;
    };
    u32 pinned = 0;
    // First those that can stay where their arguments are.
    for (const bool must_stay : {true, false}) {
      for (size_t i = 0; i < params.size(); ++i) {
        Operand& param = params[i];
        const Place old = arg_place(i);
        if (param.place != kNowhere || (must_stay && (bit(old) & ~occupied_) == 0)) continue;
        const bool has_room = (allocatable(bank_of(param.reg)) & ~pinned) != 0;
        param.place = has_room && wants_register(param.reg, old) ? take_register(param.reg, pinned, bit(old)) : kHome;
        pinned |= bit(param.place);
      }
    }
  }

  void enter_loop(BlockId header) {
    const BlockId from = jumps_to_[header][0];
    const Liveness::Loop& loop = liveness_.loop(header);
    restore(exits_[from]);
    std::vector<Reg> params_at_home, wanted;
    for (const Bank bank : {Bank::Gpr, Bank::Vector}) {
      i32 room = std::popcount(allocatable(bank)) - static_cast<i32>(loop.pressure[static_cast<u32>(bank)]);
      const auto is_in_bank = [&](const Liveness::Invariant& invariant) { return bank_of(invariant.reg) == bank; };
      if (std::ranges::count_if(loop.invariants, is_in_bank) > room) --room;  // to reload the others into
      if (room < 0) choose_params_for_home(header, bank, -room, params_at_home);

      u32 kept = 0;
      for (const Liveness::Invariant& invariant : loop.invariants) {
        const Place place = places_[invariant.reg];
        if (!is_in_bank(invariant) || (place == kHome && !loop.is_innermost) || room-- <= 0) continue;
        kept |= bit(place);
        if (place == kHome) wanted.push_back(invariant.reg);
      }
      each_occupied(allocatable(bank) & ~kept, [&](Place place) {
        if (room-- <= 0) release(place);
      });
    }
    std::ranges::sort(params_at_home);
    place_params(header, from, [&](Reg param, Place) { return !std::ranges::binary_search(params_at_home, param); });
    for (const Reg reg : wanted)
      if (free_registers(bank_of(reg)) != 0) take_register(reg, 0);

    loops_.emplace_back(code_.blocks[header].loop_end, std::exchange(loop_registers_, occupied_));
    each_occupied(~0U, [&](Place place) { wishes_[held_[place]] = place; });
  }

  void choose_params_for_home(BlockId header, Bank bank, size_t count, std::vector<Reg>& chosen) {
    std::vector<std::pair<u64, Reg>> by_distance;
    for (const Operand& param : code_.blocks[header].params)
      if (bank_of(param.reg) == bank) by_distance.emplace_back(liveness_.distance(param.reg, now_), param.reg);
    std::ranges::sort(by_distance, std::greater());
    // The few that are needed first are counters and addresses, and nothing is gained by storing those.
    const size_t always_kept = bank == Bank::Gpr ? 4 : 0;
    for (size_t i = 0; i < count && i + always_kept < by_distance.size(); ++i) chosen.push_back(by_distance[i].second);
  }

  void add_moves(BlockId from) {
    Block& block = code_.blocks[from];
    const Registers &before = exits_[from], &after = entries_[block.target];
    const std::vector<Operand>& params = code_.blocks[block.target].params;
    moves_.clear();
    u32 busy = 0, of_params = 0;
    for (size_t i = 0; i < params.size(); ++i) {
      of_params |= bit(params[i].place);
      if (block.args[i]) moves_.push_back({params[i], {block.args[i], find(before, block.args[i])}});
    }
    for (Place place = 0; place < kRegisterCount; ++place) {
      if (!after[place]) continue;
      busy |= bit(place);
      if ((of_params & bit(place)) == 0 && before[place] != after[place])
        moves_.push_back({{after[place], place}, {after[place], find(before, after[place])}});
    }
    for (const MoveSequencer::Move& move : moves_) busy |= bit(move.from.place);
    if (!moves_.empty()) sequencer_.append(block.instrs, moves_, busy);
  }

  MachineCode& code_;
  MoveSequencer sequencer_;
  Liveness liveness_;

  Position now_ = 0;
  Registers held_;
  u32 occupied_ = 0;
  Table<Reg, Place> places_;
  std::vector<Instr> out_;
  std::vector<MoveSequencer::Move> moves_;

  Table<Reg, Place> wishes_;
  Table<Reg, Reg> passed_to_;
  u32 loop_registers_ = 0;                      // those that the innermost header has given out
  std::vector<std::pair<BlockId, u32>> loops_;  // each open loop's end, and the outer loop's registers

  Table<BlockId, Registers> entries_, exits_;
  Table<BlockId, std::vector<BlockId>> jumps_to_;
};

}  // namespace

void allocate_registers(MachineCode& code) { Allocator(code).run(); }

}  // namespace weft::x86
