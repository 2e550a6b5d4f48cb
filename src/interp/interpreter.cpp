#include "interp/interpreter.h"

#include <mutex>

#include "interp/machine.h"

namespace weft::interp {

struct Interpreter::State {
  explicit State(ir::Module given) : module(std::move(given)), plan(module) { check_memory_limit(plan); }

  /// Lends a machine that no other thread has.
  template <class Use>
  void with_machine(const abi::Launch& launch, Use use) {
    std::unique_ptr<Machine> machine;
    if (const std::lock_guard lock(mutex); !idle.empty()) {
      machine = std::move(idle.back());
      idle.pop_back();
    }
    if (!machine) machine = std::make_unique<Machine>(plan);
    machine->bind(launch);
    use(*machine);
    const std::lock_guard lock(mutex);
    idle.push_back(std::move(machine));
  }

  const ir::Module module;
  const Plan plan;
  std::mutex mutex;
  std::vector<std::unique_ptr<Machine>> idle;
};

Interpreter::Interpreter(ir::Module module) : state_(std::make_unique<State>(std::move(module))) {}
Interpreter::~Interpreter() = default;

void Interpreter::run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const {
  state_->with_machine(launch, [&](Machine& machine) {
    for (u32 x = first_x; x < end_x; ++x) machine.run_workgroup({x, y, z});
  });
}

void Interpreter::run(const abi::Launch& launch) const {
  state_->with_machine(launch, [&](Machine& machine) {
    for_each_workgroup(launch, [&](std::array<u32, 3> group) { machine.run_workgroup(group); });
  });
}

}  // namespace weft::interp
