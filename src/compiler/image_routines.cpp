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
#include "compiler/routine.h"
#include "ir/abi.h"

namespace weft::compiler {
namespace {

using builtins::RoutineClass;
using builtins::RoutineKind;

/// The bytes of a sampler's modes, and of a view's class.
struct ClassKey {
  u64 first_modes = 0;
  u32 last_modes = 0;
  u32 view = 0;

  auto operator<=>(const ClassKey&) const = default;
};

ClassKey key_of(const abi::TexelClass& view, const abi::Sampler& sampler) {
  static_assert(offsetof(abi::Sampler, lod_bias) == offsetof(ClassKey, view) && sizeof view == sizeof(u32));
  ClassKey key;
  std::memcpy(&key.first_modes, &sampler, 8);
  std::memcpy(&key.last_modes, reinterpret_cast<const std::byte*>(&sampler) + 8, 4);
  std::memcpy(&key.view, &view, 4);
  return key;
}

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
      std::byte* const rows = &argument<std::byte>(block, lanes, builtins::kFirstImageOperand);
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
  explicit KindTables(const RoutineKind& kind) : for_vectors(kind), for_batches(kind.batch_twin()) {}

  RoutineTable for_vectors, for_batches;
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
void dispatch_interpreted(const abi::Routine& /*dispatcher*/, std::byte* block) {
  const ImageRequest request(block, abi::Routine::kInterpretedLanes, kWhich);
  const RoutineTable::Entry* entry = request.table.find(request.view, request.sampler);
  const abi::Routine& routine = *(entry != nullptr ? *entry : request.table.add(request.view, request.sampler)).routine;
  routine.interpret(routine, block);
}

template <WhichTable kWhich>
abi::Routine dispatcher_of(const abi::Routine* batch_twin) {
  return {
      reinterpret_cast<const void*>(native_lanes() == 4 ? dispatch_compiled<4, kWhich> : dispatch_compiled<8, kWhich>),
      dispatch_interpreted<kWhich>, batch_twin};
}

}  // namespace

builtins::ImageRoutines::Site find_image_routines(const RoutineKind& kind) {
  struct Tables {
    abi::Routine batch_dispatcher = dispatcher_of<&KindTables::for_batches>(nullptr);
    abi::Routine dispatcher = dispatcher_of<&KindTables::for_vectors>(&batch_dispatcher);
    std::mutex mutex;
    std::map<std::tuple<ir::Op, u64, u16, u8>, KindTables> by_kind;
  };
  // Never destroyed: other threads may still be sampling when the program exits.
  static auto* const tables = new Tables;
  const std::lock_guard lock(tables->mutex);
  const std::tuple key(kind.op, ir::to_imm(kind.image), kind.float_operands, kind.results);
  return {&tables->dispatcher, &tables->by_kind.try_emplace(key, kind).first->second};
}

void throw_if_sampling_failed() {
  if (has_any_failed.load(std::memory_order_relaxed) && failed_table != nullptr)
    std::exchange(failed_table, nullptr)->rethrow();
}

}  // namespace weft::compiler
