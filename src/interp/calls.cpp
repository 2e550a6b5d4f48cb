#include "interp/calls.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "interp/machine.h"

namespace weft::interp {

bool CallLanes::share_a_call(u32 lane, u32 other) const {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (call.is_uniform(i) && arguments[i][lane] != arguments[i][other]) return false;
  return addresses[lane] == addresses[other];
}

// Makes the call of the first lane in `left`, and returns the lanes that it served.
u32 CallLanes::serve_first(u32 left) const {
  const u32 first = std::countr_zero(left);
  const abi::CallBlock layout{kCallLanes, static_cast<u32>(arguments.size())};
  alignas(u64) std::array<u32, size_t{kCallLanes} * (1 + 2 * abi::kMaxRoutineValues)> words{};
  const auto slot = [&](u32 offset) { return &words[offset / sizeof(u32)]; };

  u32 served = 0;
  for (u32 lane = first; lane < count; ++lane) {
    if ((left >> lane & 1) == 0 || !share_a_call(first, lane)) continue;
    served |= 1U << lane;
    slot(abi::CallBlock::mask())[lane] = ~0U;
  }
  for (u32 i = 0; i < arguments.size(); ++i) {
    if (call.is_uniform(i)) {
      std::memcpy(slot(layout.argument(i)), &arguments[i][first], sizeof(u64));
    } else {
      std::copy_n(arguments[i], count, slot(layout.argument(i)));
    }
  }

  const auto& routine = *reinterpret_cast<const abi::Routine*>(addresses[first]);
  routine.interpret(routine, reinterpret_cast<std::byte*>(words.data()));
  for (u32 i = 0; i < results.size(); ++i)
    for (u32 lane = first; lane < count; ++lane)
      if ((served >> lane & 1) != 0) results[i][lane] = slot(layout.result(i))[lane];
  return served;
}

void Machine::run_routine(const Action& action) {
  const u64* is_on = row(action.args[1]);
  for (u32 first = 0; first < plan_.invocations; first += kCallLanes) {
    CallLanes lanes{action.inst->as<ir::RoutineCall>(), std::min(kCallLanes, plan_.invocations - first),
                    row(action.args[0]) + first};
    for (const Row argument : std::span(action.args).subspan(2)) lanes.arguments.push_back(row(argument) + first);
    for (const Row result : action.results)
      lanes.results.push_back(&rows_[size_t{result.index} * plan_.invocations + first]);
    u32 left = 0;
    for (u32 lane = 0; lane < lanes.count; ++lane)
      if (active_.set().contains(first + lane) && is_on[first + lane] != 0) left |= 1U << lane;
    lanes.serve(left);
  }
}

}  // namespace weft::interp
