// A kernel calls the dispatcher, which reads the classes of the view and the sampler from their descriptors, finds
// their routine in the table for the kind of instruction, and jumps to it. So a descriptor may change at any time
// between two draws, and nobody needs to be told.
#include "compiler/image_routines.h"

#include <atomic>
#include <bit>
#include <cstring>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "compiler/compile.h"
#include "compiler/mixed_batch.h"
#include "compiler/routine.h"
#include "compiler/routine_class_key.h"
#include "ir/abi.h"

namespace weft::compiler {
namespace {

using builtins::RoutineClass;
using builtins::RoutineKind;

/// What a uniform argument points to.
template <class T>
T& argument(const std::byte* block, u32 lanes, u32 index) {
  uintptr_t address = 0;
  std::memcpy(&address, block + abi::CallBlock{lanes, 0}.argument(index), sizeof address);
  return *reinterpret_cast<T*>(address);
}

/// The routines of one kind, in a hash table whose chains only grow, so that readers take no lock.
class RoutineTable {
 public:
  struct Entry {
    ClassKey key;
    void (*code)(std::byte* block) noexcept;
    const abi::Routine* routine;
    const Entry* next;
  };

  explicit RoutineTable(const RoutineKind& kind) : kind_(kind) {}

  const RoutineKind& kind() const { return kind_; }

  /// Null until it has been added.
  const Entry* find(const abi::ImageView& view, const abi::Sampler& sampler) {
    const ClassKey key = key_of(view.texel.texel_class, sampler);
    const Entry* entry = bucket(view, key).load(std::memory_order_acquire);
    while (entry != nullptr && entry->key != key) [[unlikely]] entry = entry->next;
    return entry;
  }

  const Entry& add(const abi::ImageView& view, const abi::Sampler& sampler) {
    const std::lock_guard lock(mutex_);
    if (const Entry* added_meanwhile = find(view, sampler)) return *added_meanwhile;
    const RoutineClass same = RoutineClass{kind_, view.texel.texel_class, view.levels > 1, sampler}.canonical();
    std::unique_ptr<Routine>& compiled = compiled_[{key_of(same.view, same.sampler), same.has_levels}];
    if (!compiled) compiled = std::make_unique<Routine>(build_routine(same), kind_.call());

    const abi::Routine* routine = compiled->address();
    const ClassKey key = key_of(view.texel.texel_class, sampler);
    std::atomic<const Entry*>& first = bucket(view, key);
    entries_.push_back(
        {key, reinterpret_cast<decltype(Entry::code)>(const_cast<void*>(routine->code)), routine, first.load()});
    first.store(&entries_.back(), std::memory_order_release);
    return entries_.back();
  }

  /// Inside a `catch`: keeps the exception, and answers the call as a null descriptor would.
  void give_up(std::byte* block, u32 lanes) {
    const abi::CallBlock layout{lanes, u32{builtins::kFirstImageOperand} + kind_.operand_count};
    const size_t count = std::popcount(kind_.results);
    if (kind_.serves_batch) {
      std::byte* const rows = &argument<std::byte>(block, lanes, builtins::kBatchRows);
      std::memset(rows + kind_.operand_count * abi::Batch::kRowBytes, 0, count * abi::Batch::kRowBytes);
    } else {
      std::memset(block + layout.result(0), 0, count * layout.slot_bytes());
    }
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }

  [[noreturn]] void rethrow() {
    const std::lock_guard lock(mutex_);
    std::rethrow_exception(failure_);
  }

 private:
  static constexpr u32 kBucketBits = 6;

  std::atomic<const Entry*>& bucket(const abi::ImageView& view, const ClassKey& key) {
    const u64 hash = (key.first_modes + key.last_modes + key.view) * 0x9e3779b97f4a7c15;
    return buckets_[hash >> (64 - kBucketBits)][view.levels > 1 ? 1 : 0];
  }

  std::array<std::array<std::atomic<const Entry*>, 2>, 1 << kBucketBits> buckets_{};  // for one level, and for more
  const RoutineKind kind_;
  std::mutex mutex_;  // For all below.
  std::deque<Entry> entries_;
  std::map<std::pair<ClassKey, bool>, std::unique_ptr<Routine>> compiled_;
  std::exception_ptr failure_;
};

thread_local RoutineTable* failed_table = nullptr;
std::atomic<bool> has_any_failed = false;  // Cheaper to read, in a shared library.

/// What a call names: its kind's routines, and their batch twins.
struct KindTables {
  explicit KindTables(const RoutineKind& kind)
      : for_vectors(kind), for_batches(kind.batch_twin(false)), for_lanes(kind.batch_twin(true)) {}

  RoutineTable for_vectors, for_batches, for_lanes;
};
using WhichTable = RoutineTable KindTables::*;

/// A call's first arguments.
struct ImageRequest {
  ImageRequest(const std::byte* block, u32 lanes, WhichTable which)
      : table(argument<KindTables>(block, lanes, builtins::kRoutineTable).*which),
        view(*argument<const abi::Descriptor>(block, lanes, builtins::kImageDescriptor).image),
        sampler(*argument<const abi::Descriptor>(block, lanes, builtins::kSamplerDescriptor).sampler) {}

  RoutineTable& table;
  const abi::ImageView& view;
  const abi::Sampler& sampler;
};

[[gnu::cold, gnu::noinline]] void compile_and_call(std::byte* block, u32 lanes, WhichTable which) noexcept {
  const ImageRequest request(block, lanes, which);
  try {
    // One try for each run of a kernel is enough.
    if (failed_table != nullptr) failed_table->rethrow();
    request.table.add(request.view, request.sampler).code(block);
  } catch (...) {
    request.table.give_up(block, lanes);
    failed_table = &request.table;
    has_any_failed.store(true, std::memory_order_relaxed);
  }
}

// Both calls are jumps, so that it needs no frame.
template <u32 kLanes, WhichTable kWhich>
[[gnu::flatten]] void dispatch_compiled(std::byte* block) noexcept {
  const ImageRequest request(block, kLanes, kWhich);
  const RoutineTable::Entry* entry = request.table.find(request.view, request.sampler);
  return entry != nullptr ? entry->code(block) : compile_and_call(block, kLanes, kWhich);
}

template <WhichTable kWhich>
void dispatch_interpreted(std::byte* block) {
  const ImageRequest request(block, abi::Routine::kInterpretedLanes, kWhich);
  const RoutineTable::Entry* entry = request.table.find(request.view, request.sampler);
  const abi::Routine& routine = *(entry != nullptr ? *entry : request.table.add(request.view, request.sampler)).routine;
  routine.interpret(routine, block);
}

template <u32 kLanes, bool kIsInterpreted = false>
void dispatch_mixed(std::byte* block) {
  constexpr WhichTable kShared = &KindTables::for_batches, kByLane = &KindTables::for_lanes;
  serve_mixed_batch(argument<KindTables>(block, kLanes, builtins::kRoutineTable).for_vectors.kind(), block, kLanes,
                    kIsInterpreted ? dispatch_interpreted<kShared> : dispatch_compiled<kLanes, kShared>,
                    kIsInterpreted ? dispatch_interpreted<kByLane> : dispatch_compiled<kLanes, kByLane>);
}

template <Dispatch kInterpreted>
abi::Routine dispatcher_of(Dispatch for_4_lanes, Dispatch for_8_lanes) {
  return {reinterpret_cast<const void*>(native_lanes() == 4 ? for_4_lanes : for_8_lanes),
          [](const abi::Routine& /*dispatcher*/, std::byte* block) { kInterpreted(block); }};
}

struct Dispatchers {
  static constexpr WhichTable kVectors = &KindTables::for_vectors, kBatches = &KindTables::for_batches;

  Dispatchers() {
    vector.batch_twin = &batch;
    vector.mixed_twin = &mixed;
  }

  abi::Routine vector =
      dispatcher_of<dispatch_interpreted<kVectors>>(dispatch_compiled<4, kVectors>, dispatch_compiled<8, kVectors>);
  abi::Routine batch =
      dispatcher_of<dispatch_interpreted<kBatches>>(dispatch_compiled<4, kBatches>, dispatch_compiled<8, kBatches>);
  abi::Routine mixed =
      dispatcher_of<dispatch_mixed<abi::Routine::kInterpretedLanes, true>>(dispatch_mixed<4>, dispatch_mixed<8>);
};

}  // namespace

builtins::ImageRoutines::Site find_image_routines(const RoutineKind& kind) {
  struct Tables {
    Dispatchers dispatchers;
    std::mutex mutex;
    std::map<std::tuple<ir::Op, u64, u16, u8>, KindTables> by_kind;
  };
  // Never destroyed: other threads may still be sampling when the program exits.
  static auto* const tables = new Tables;
  const std::lock_guard lock(tables->mutex);
  const std::tuple key(kind.op, ir::to_imm(kind.image), kind.float_operands, kind.results);
  return {&tables->dispatchers.vector, &tables->by_kind.try_emplace(key, kind).first->second};
}

void throw_if_sampling_failed() {
  if (has_any_failed.load(std::memory_order_relaxed) && failed_table != nullptr)
    std::exchange(failed_table, nullptr)->rethrow();
}

}  // namespace weft::compiler
