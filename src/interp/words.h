// Loads, stores, atomics and fences on the host's memory. A null place reads as zero and takes no write.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>

#include "ir/evaluate.h"
#include "ir/immediates.h"

namespace weft::interp {

/// Calls `use` with a zero of the unsigned type that has `bytes` bytes.
template <class Use>
void with_word_of(u32 bytes, Use use) {
  switch (bytes) {
    case 1: return use(u8{});
    case 2: return use(u16{});
    case 4: return use(u32{});
    default: return use(u64{});
  }
}

template <class Word>
bool is_aligned(const std::byte* at) {
  return reinterpret_cast<uintptr_t>(at) % sizeof(Word) == 0;
}

// Another thread may be at the same word. The orders cost nothing on x86, and let coherent accesses work anywhere.
template <class Word>
u64 load_word(std::byte* at) {
  if (at == nullptr) return 0;
  if (is_aligned<Word>(at)) return __atomic_load_n(reinterpret_cast<Word*>(at), __ATOMIC_ACQUIRE);
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

template <class Word>
void store_word(std::byte* at, Word word) {
  if (at == nullptr) return;
  if (is_aligned<Word>(at)) return __atomic_store_n(reinterpret_cast<Word*>(at), word, __ATOMIC_RELEASE);
  std::memcpy(at, &word, sizeof word);
}

inline u64 atomic_update(ir::AtomicKind kind, ir::Type type, u64 old, u64 value, u64 comparand) {
  const auto by = [&](ir::Op on_integers, ir::Op on_floats) {
    return evaluate(is_float(type) ? on_floats : on_integers, type, type, {old, value});
  };
  switch (kind) {
    case ir::AtomicKind::Load: return old;
    case ir::AtomicKind::Store:
    case ir::AtomicKind::Exchange: return value;
    case ir::AtomicKind::CompareExchange: return old == comparand ? value : old;
    case ir::AtomicKind::Add: return by(ir::Op::Iadd, ir::Op::Fadd);
    case ir::AtomicKind::Sub: return by(ir::Op::Isub, ir::Op::Fsub);
    case ir::AtomicKind::Min: return by(ir::Op::Imin, ir::Op::Fmin);
    case ir::AtomicKind::Max: return by(ir::Op::Imax, ir::Op::Fmax);
    case ir::AtomicKind::Umin: return std::min(old, value);
    case ir::AtomicKind::Umax: return std::max(old, value);
    case ir::AtomicKind::And: return old & value;
    case ir::AtomicKind::Or: return old | value;
    case ir::AtomicKind::Xor: return old ^ value;
  }
  return old;
}

template <class Word>
u64 update_word(std::byte* at, ir::AtomicKind kind, ir::Type type, u64 value, u64 comparand) {
  Word old = load_word<Word>(at);
  if (at == nullptr || kind == ir::AtomicKind::Load) return old;
  const auto updated = [&] { return static_cast<Word>(atomic_update(kind, type, old, value, comparand)); };
  if (!is_aligned<Word>(at)) {
    store_word(at, updated());
    return old;
  }
  const std::atomic_ref<Word> word(*reinterpret_cast<Word*>(at));
  while (!word.compare_exchange_weak(old, updated())) continue;
  return old;
}

inline void run_fence(ir::Fence fence) {
  // An update of one common word orders as a fence does, and the thread sanitizer understands it.
  static std::atomic<u32> order;
  if (fence.memory > ir::Scope::Workgroup) order.fetch_add(1);
}

}  // namespace weft::interp
