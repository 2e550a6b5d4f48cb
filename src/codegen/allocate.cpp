// Register allocation in one walk over the blocks, with Belady's rule: when registers run out, the value whose next use
// is furthest away loses its own. See Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form
// Programs" (2009), whose treatment of loop headers and merges this follows.
//
// In SSA an eviction costs nothing by itself: frame.cpp stores a value once, at its definition, if anything ever reads
// it from memory. With two registers:
//
//   a = ...              a:r0 = ...;  a:[32] = move r0
//   b = ...              b:r1 = ...
//   c = f b              c:r0 = f b:r1                      a is needed last, so it loses r0
//   d = g b, c           d:r0 = g b:r1, c:r0
//   e = h d, a           e:r0 = h d:r0, a:[32]              folded where the instruction allows, and otherwise reloaded
//
// The first hot edge into a merge, or a loop's pressure, decides what is in which register there. Every jump then moves
// its values to match, and register hints make most of those moves unnecessary. tests/codegen/*.ir has more examples.
#include <algorithm>
#include <bit>
#include <optional>

#include "codegen/assignment.h"
#include "codegen/frame.h"
#include "codegen/liveness.h"
#include "codegen/moves.h"
#include "codegen/passes.h"

namespace weft::codegen {
namespace {

class Allocator {
 public:
  explicit Allocator(MachineCode& code)
      : code_(code),
        file_(code.registers()),
        sequencer_(code),
        liveness_(code),
        locations_(code.regs.size(), kInMemory),
        hints_(code.regs.size(), kNowhere),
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
    place_spills(code_, liveness_, sequencer_.cycle_breaker());
  }

 private:
  // The registers as they are now.

  Bank bank_of(Reg reg) const { return code_.regs[reg].bank; }
  RegisterSet free_registers(Bank bank) const { return file_.allocatable_in(bank) & ~held_.occupied(); }

  void occupy(Location location, Reg reg) {
    held_.occupy(location, reg);
    locations_[reg] = location;
  }
  void release(RegisterSet registers) {
    for_each_register(registers & held_.occupied(), [&](Location at) { locations_[held_.release(at)] = kInMemory; });
  }
  void release_if_dead(Reg reg) {
    if (reg && locations_[reg] != kInMemory && !liveness_.is_live_after(reg, now_)) release(set_of(locations_[reg]));
  }
  void restore(const Assignment& saved) {
    release(held_.occupied());
    for_each_register(saved.occupied(), [&](Location location) {
      if (liveness_.is_live_after(saved[location], now_)) occupy(location, saved[location]);
    });
  }

  // Choosing a register.

  // The one that would spare a move at a later jump.
  Location hint_for(Reg reg) const {
    constexpr u32 kMaxHops = 4;
    for (u32 hops = 0; reg && hops < kMaxHops; reg = passed_to_[reg], ++hops)
      if (hints_[reg] != kNowhere) return hints_[reg];
    return kNowhere;
  }

  RegisterSet evict_one_of(RegisterSet candidates) {
    assert(candidates != 0);
    u64 furthest = 0;
    RegisterSet victim = 0;
    for_each_register(candidates, [&](Location location) {
      const Reg reg = held_[location];
      u64 distance = liveness_.distance(reg, now_);
      if (code_.regs[reg].is_constant) distance = 2 * distance + 1;  // it needs no store
      if (distance < furthest) return;
      furthest = distance;
      victim = set_of(location);
    });
    release(victim);
    return victim;
  }

  Location take_register(Reg reg, RegisterSet pinned, RegisterSet preferred = 0) {
    RegisterSet choices = free_registers(bank_of(reg)) & ~pinned;
    if (choices == 0) choices = evict_one_of(file_.allocatable_in(bank_of(reg)) & ~pinned);
    const auto prefer = [&](RegisterSet better) { choices = (choices & better) != 0 ? choices & better : choices; };
    if ((choices & file_.preserved) != 0 && liveness_.crosses_call(reg, now_)) prefer(file_.preserved);
    prefer(preferred);
    prefer(set_of(hint_for(reg)));
    prefer(~loop_registers_);
    prefer(~file_.preserved);  // each of those costs the function a save
    occupy(lowest(choices), reg);
    return lowest(choices);
  }

  // Frees the run of `count` registers whose values are needed least, and gives its first to `reg`. A source that the
  // instruction has yet to read stays where it is.
  Location take_run(Reg reg, u32 count, RegisterSet pinned) {
    const RegisterSet usable = file_.allocatable_in(bank_of(reg)) & ~pinned;
    RegisterSet best = 0;
    u64 furthest = 0;
    for_each_register(usable, [&](Location first) {
      const RegisterSet run = run_of(first, count);
      if (std::popcount(run & usable) != static_cast<int>(count)) return;
      u64 distance = ~u64{0};
      for_each_register(run & held_.occupied(),
                        [&](Location at) { distance = std::min(distance, liveness_.distance(held_[at], now_)); });
      if (best != 0 && distance <= furthest) return;
      best = run;
      furthest = distance;
    });
    assert(best != 0);
    release(best);
    occupy(lowest(best), reg);
    return lowest(best);
  }

  // Instructions.

  // Picks the source, if any, to read straight from memory.
  std::optional<u32> source_to_fold(Instr& instr) {
    constexpr u64 kSoon = 16;
    const u32 foldable = code_.foldable_sources(instr);
    if (foldable == 0) return std::nullopt;
    const auto is_in_memory = [&](u32 i) { return instr.uses[i] && locations_[instr.uses[i].reg] == kInMemory; };
    if (code_.info(instr).has(kCommutes) && is_in_memory(0) && instr.uses[1] && !is_in_memory(1))
      std::swap(instr.uses[0], instr.uses[1]);
    std::optional<u32> best;
    u64 furthest = 0;
    for (u32 i = 0; i < Instr::kSources; ++i) {
      if ((foldable >> i & 1) == 0 || !is_in_memory(i)) continue;
      const Reg reg = instr.uses[i].reg;
      const u64 distance = liveness_.distance(reg, now_);
      const bool is_worth_loading = distance < kSoon && std::popcount(free_registers(bank_of(reg))) > 1;
      if (is_worth_loading || distance < furthest) continue;
      best = i;
      furthest = distance;
    }
    return best;
  }

  // Returns the registers that the instruction reads.
  RegisterSet locate_uses(Instr& instr) {
    u32 in_memory = code_.info(instr).must_be_in_memory;
    if (const auto source = source_to_fold(instr)) in_memory |= 1U << *source;
    RegisterSet pinned = 0;
    for (const Operand& use : instr.uses) pinned |= use ? set_of(locations_[use.reg]) : 0;
    for (u32 i = 0; i < instr.uses.size(); ++i) {
      Operand& use = instr.uses[i];
      if (!use) continue;
      const bool needs_register = (in_memory >> i & 1) == 0;
      if (needs_register && locations_[use.reg] == kInMemory) {
        pinned |= set_of(take_register(use.reg, pinned));
        out_.push_back(make_move(code_, {use.reg, locations_[use.reg]}, {use.reg, kInMemory}));
      }
      use.location = needs_register ? locations_[use.reg] : kInMemory;
    }
    return pinned;
  }

  void allocate(Instr instr) {
    ++now_;
    const OpcodeInfo& info = code_.info(instr);
    const RegisterSet sources = locate_uses(instr);
    for (const Operand& use : instr.uses) release_if_dead(use.reg);
    if (info.has(kClobbersAsCall)) release(~file_.preserved);

    RegisterSet tied = 0;
    for (u32 i = 0; i < Instr::kSources; ++i) tied |= (info.tied >> i & 1) != 0 ? set_of(instr.uses[i].location) : 0;
    RegisterSet pinned = info.has(kEarlyClobber) ? sources & ~tied : 0;
    if (info.has(kTakesPart)) {
      occupy(instr.result.location = instr.uses[0].location + instr.imm, instr.result.reg);
    } else if (info.run > 1) {
      Operand& first = instr.temporary ? instr.temporary : instr.result;
      first.location = take_run(first.reg, info.run, pinned);
    } else {
      if (instr.temporary) pinned |= set_of(instr.temporary.location = take_register(instr.temporary.reg, pinned));
      if (instr.result) instr.result.location = take_register(instr.result.reg, pinned, tied);
    }
    release_if_dead(instr.temporary.reg);
    release_if_dead(instr.result.reg);
    out_.push_back(instr);
  }

  // Edges.

  void begin_block(BlockId id) {
    Block& block = code_.blocks[id];
    liveness_.enter(id);
    now_ = liveness_.start(id);
    for (; !open_loops_.empty() && open_loops_.back().end <= id; open_loops_.pop_back())
      loop_registers_ = open_loops_.back().outer_registers;
    if (id == kEntryBlock) {
      assert(block.params.size() <= file_.parameters.size());
      for (size_t i = 0; i < block.params.size(); ++i)
        occupy(block.params[i].location = file_.parameters[i], block.params[i].reg);
    } else if (jumps_to_[id].empty()) {
      restore(entries_[id]);
    } else {
      block.loop_end ? enter_loop(id) : merge_jumps(id);
      entries_[id] = held_;
      for (const BlockId from : jumps_to_[id]) resolve_edge(from);
    }
    for (const Operand& param : block.params) release_if_dead(param.reg);
  }

  void end_block(BlockId id) {
    const Block& block = code_.blocks[id];
    if (block.end == Block::End::Branch) entries_[after(id)] = entries_[block.target] = held_;
    if (block.end != Block::End::Jump) return;
    exits_[id] = held_;
    if (block.target <= id) return resolve_edge(id);
    jumps_to_[block.target].push_back(id);
    for (size_t i = 0; i < block.args.size(); ++i) {
      const Reg arg = block.args[i], param = code_.blocks[block.target].params[i].reg;
      if (arg && hint_for(param) == kNowhere && locations_[arg] != kInMemory) hints_[param] = locations_[arg];
    }
  }

  // Keeps what every hot path has in a register, where the first of them has it.
  void merge_jumps(BlockId id) {
    std::vector<BlockId>& jumps = jumps_to_[id];
    const auto is_hot = [&](BlockId from) { return !code_.blocks[from].is_cold; };
    std::stable_partition(jumps.begin(), jumps.end(), is_hot);
    restore(exits_[jumps.front()]);
    for (const BlockId from : std::span(jumps).subspan(1)) {
      if (!is_hot(from)) break;
      for_each_register(held_.occupied(), [&](Location location) {
        const Reg reg = held_[location];
        if (exits_[from][location] != reg && exits_[from].find(reg) == kInMemory) release(set_of(location));
      });
    }
    locate_params(id, jumps.front(), [&](Reg param, Location of_arg) {
      return of_arg != kInMemory || free_registers(bank_of(param)) != 0;
    });
  }

  template <class WantsRegister>
  void locate_params(BlockId id, BlockId from, WantsRegister wants_register) {
    std::vector<Operand>& params = code_.blocks[id].params;
    RegisterSet pinned = 0;
    // First those that can stay where their arguments are.
    for (const bool must_stay : {true, false}) {
      for (size_t i = 0; i < params.size(); ++i) {
        Operand& param = params[i];
        if (param.location != kNowhere) continue;
        const Reg arg = code_.blocks[from].args[i];
        const Location of_arg = arg ? exits_[from].find(arg) : kInMemory;
        if (must_stay && (set_of(of_arg) & ~held_.occupied()) == 0) continue;
        const bool has_room = (file_.allocatable_in(bank_of(param.reg)) & ~pinned) != 0;
        param.location = has_room && wants_register(param.reg, of_arg)
                             ? take_register(param.reg, pinned, set_of(of_arg))
                             : kInMemory;
        pinned |= set_of(param.location);
      }
    }
  }

  // What the loop defines has first claim on the registers, then its invariants, then what only passes through it.
  void enter_loop(BlockId header) {
    const BlockId from = jumps_to_[header].front();
    const Liveness::Loop& loop = liveness_.loop(header);
    restore(exits_[from]);
    // What a call evicts would be reloaded at the end of each trip, whether or not the next one wants it.
    const RegisterSet lasting = loop.has_call ? file_.preserved : ~RegisterSet{0};
    release(~lasting);

    std::vector<Reg> params_in_memory, reloads;
    for (const Bank bank : kBanks) {
      const RegisterSet registers = file_.allocatable_in(bank);
      i32 room = std::popcount(registers) - static_cast<i32>(loop.pressure[static_cast<u32>(bank)]);
      const auto is_in_bank = [&](const Liveness::Invariant& invariant) { return bank_of(invariant.reg) == bank; };
      if (std::ranges::count_if(loop.invariants, is_in_bank) > room) --room;  // to reload the others into
      if (room < 0) choose_params_for_memory(header, bank, -room, params_in_memory);

      RegisterSet kept = 0;
      for (const Liveness::Invariant& invariant : loop.invariants) {
        const Location location = locations_[invariant.reg];
        if (!is_in_bank(invariant) || (location == kInMemory && !loop.is_innermost) || room-- <= 0) continue;
        kept |= set_of(location);
        if (location == kInMemory) reloads.push_back(invariant.reg);
      }
      for_each_register(registers & held_.occupied() & ~kept, [&](Location location) {
        if (room-- <= 0) release(set_of(location));
      });
    }
    std::ranges::sort(params_in_memory);
    locate_params(header, from,
                  [&](Reg param, Location) { return !std::ranges::binary_search(params_in_memory, param); });
    for (const Reg reg : reloads)
      if ((free_registers(bank_of(reg)) & lasting) != 0) take_register(reg, ~lasting);

    open_loops_.push_back({code_.blocks[header].loop_end, std::exchange(loop_registers_, held_.occupied())});
    for_each_register(held_.occupied(), [&](Location location) { hints_[held_[location]] = location; });
  }

  void choose_params_for_memory(BlockId header, Bank bank, size_t count, std::vector<Reg>& chosen) {
    std::vector<std::pair<u64, Reg>> by_distance;
    for (const Operand& param : code_.blocks[header].params)
      if (bank_of(param.reg) == bank) by_distance.emplace_back(liveness_.distance(param.reg, now_), param.reg);
    std::ranges::sort(by_distance, std::greater());
    // The few that are needed first are counters and addresses, and nothing is gained by storing those.
    const size_t always_kept = bank == Bank::General ? 4 : 0;
    for (size_t i = 0; i < count && i + always_kept < by_distance.size(); ++i) chosen.push_back(by_distance[i].second);
  }

  // Adds the moves that take a jump's values to where its target expects them.
  void resolve_edge(BlockId from) {
    Block& block = code_.blocks[from];
    const Assignment &given = exits_[from], &expected = entries_[block.target];
    const std::vector<Operand>& params = code_.blocks[block.target].params;
    moves_.clear();
    RegisterSet of_params = 0, busy = expected.occupied();
    for (size_t i = 0; i < params.size(); ++i) {
      of_params |= set_of(params[i].location);
      if (const Reg arg = block.args[i]) moves_.push_back({params[i], {arg, given.find(arg)}});
    }
    for_each_register(expected.occupied() & ~of_params, [&](Location location) {
      const Reg reg = expected[location];
      if (given[location] != reg) moves_.push_back({{reg, location}, {reg, given.find(reg)}});
    });
    for (const MoveSequencer::Move& move : moves_) busy |= set_of(move.from.location);
    if (!moves_.empty()) sequencer_.append(block.instrs, moves_, busy);
  }

  MachineCode& code_;
  const RegisterFile& file_;
  MoveSequencer sequencer_;
  Liveness liveness_;

  Position now_ = 0;
  Assignment held_;
  Table<Reg, Location> locations_;  // the inverse of held_
  std::vector<Instr> out_;
  std::vector<MoveSequencer::Move> moves_;

  Table<Reg, Location> hints_;
  Table<Reg, Reg> passed_to_;
  struct OpenLoop {
    BlockId end;
    RegisterSet outer_registers;
  };
  std::vector<OpenLoop> open_loops_;
  RegisterSet loop_registers_ = 0;  // those that the innermost header has given out

  Table<BlockId, Assignment> entries_, exits_;
  Table<BlockId, std::vector<BlockId>> jumps_to_;
};

}  // namespace

void allocate_registers(MachineCode& code) { Allocator(code).run(); }

}  // namespace weft::codegen
