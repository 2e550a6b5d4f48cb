// The machine's paths, loads, stores and atomics.
#include <algorithm>

#include "interp/machine.h"
#include "interp/words.h"

namespace weft::interp {

using ir::AtomicKind;
using ir::Op;
using ir::Type;

void Machine::run_path(const Action& action) {
  const auto step = action.inst->as<ir::Step>();
  const u64* first = row(action.args.empty() ? Plan::kZero : action.args[0]);
  switch (action.op) {
    case Op::Temporary:
      active_.for_each([&](u32 lane) { memory_.start_temporary(action.object, lane); });
      return fill(action, Ref::to(action.object).bits);
    case Op::Deref: return each_lane(action, [&](u32 lane) { return Ref::at(first[lane]).bits; });
    case Op::Member: {
      const u64 offset = plan_.layouts[step.parent].offsets[step.index];
      return each_lane(action, [&](u32 lane) { return memory_.member({first[lane]}, offset).bits; });
    }
    case Op::Neighbour: {
      const u64 stride = step.index != 0 ? step.index : plan_.layouts[step.parent].size;
      const u64* counts = row(action.args[1]);
      return each_lane(action,
                       [&](u32 lane) { return memory_.unbounded_element({first[lane]}, counts[lane], stride).bits; });
    }
    case Op::ArrayLength: {
      const u64 stride = plan_.layouts[ir::DataTypeId(action.inst->imm)].stride;
      return each_lane(action, [&](u32 lane) { return memory_.length_of({first[lane]}, stride); });
    }
    case Op::Address: return each_lane(action, [&](u32 lane) { return memory_.address_of({first[lane]}); });
    default: return each_lane(action, [&](u32 lane) { return memory_.descriptor_of({first[lane]}); });
  }
}

void Machine::run_element(const Action& action) {
  const ir::DataTypeId array = action.inst->as<ir::Step>().parent;
  const u64 *refs = row(action.args[0]), *indices = row(action.args[1]), stride = plan_.layouts[array].stride;
  const u32 length = plan_.lengths[array];
  const bool is_sized = plan_.module.types[array].kind != ir::DataType::Kind::RuntimeArray;
  if (is_resource_array(plan_.module, array)) {
    each_lane(action, [&](u32 lane) {
      if (is_sized && indices[lane] >= length) return memory_.stray({refs[lane]}, indices[lane], length).bits;
      return memory_.resource({refs[lane]}, indices[lane]).bits;
    });
  } else if (is_sized) {
    each_lane(action,
              [=, this](u32 lane) { return memory_.element({refs[lane]}, indices[lane], length, stride).bits; });
  } else {
    each_lane(action, [=, this](u32 lane) {
      const Ref ref{refs[lane]};
      const i32 index = static_cast<i32>(indices[lane]);
      if (index < 0 && !ref.is_address()) return memory_.stray(ref, index, memory_.length_of(ref, stride)).bits;
      return memory_.unbounded_element(ref, index, stride).bits;
    });
  }
}

// Nearly always the lanes are within one object, and then it is looked up once.
void Machine::find_targets(const Action& action) {
  const u64* refs = row(action.args[0]);
  const u32 bytes = action.bytes();
  std::byte** targets = targets_.data();
  if (const Ref first{refs[active_.front()]}; first.is_in_object()) {
    const Object object = memory_[first.object()];
    const u64 start = Ref::to(first.object()).bits, data = reinterpret_cast<u64>(object.data);
    u64 furthest = 0;
    active_.for_each([&](u32 lane) {
      const u64 offset = refs[lane] - start;
      furthest = std::max(furthest, offset);
      targets[lane] = reinterpret_cast<std::byte*>(data + u64{lane} * object.lane_stride + offset);
    });
    common_target_ = first.object();
    if (furthest < object.size && furthest + bytes <= object.size) return;
  }
  common_target_ = {};
  active_.for_each([&](u32 lane) { targets[lane] = memory_.locate({refs[lane]}, lane, bytes); });
}

void Machine::run_access(const Action& action) {
  with_word_of(action.bytes(), [&]<class Word>(Word) {
    const auto at = [targets = targets_.data()](u32 lane) { return targets[lane]; };
    if (action.op == Op::Load && action.type == Type::Bool)
      return each_lane(action, [=](u32 lane) { return load_word<Word>(at(lane)) != 0; });
    if (action.op == Op::Load) return each_lane(action, [=](u32 lane) { return load_word<Word>(at(lane)); });
    const u64* values = row(action.args[1]);
    if (action.op == Op::Store) return active_.for_each([=](u32 lane) { store_word<Word>(at(lane), values[lane]); });
    const AtomicKind kind = action.inst->as<ir::Atomic>().kind;
    const u64* comparands = row(action.args[2]);
    each_lane(action,
              [&](u32 lane) { return update_word<Word>(at(lane), kind, action.type, values[lane], comparands[lane]); });
  });
}

void Machine::run_access_at(const Action& action) {
  const auto access = action.inst->as<ir::Access>();
  const u64 *bases = row(action.args[0]), *offsets = row(action.args[1]), *is_on = row(action.args[2]);
  const auto at = [=](u32 lane) {
    return is_on[lane] != 0 ? Memory::locate(bases[lane] + static_cast<i32>(offsets[lane])) : nullptr;
  };
  with_word_of(std::min<u32>(access.bytes, action.bytes()), [&]<class Word>(Word) {
    if (action.op == Op::LoadAt) return each_lane(action, [=](u32 lane) { return load_word<Word>(at(lane)); });
    const u64* values = row(action.args[3]);
    if (action.op == Op::StoreAt) return active_.for_each([=](u32 lane) { store_word<Word>(at(lane), values[lane]); });
    const u64* comparands = row(action.args[4]);
    each_lane(action, [&](u32 lane) {
      return update_word<Word>(at(lane), access.atomic, action.type, values[lane], comparands[lane]);
    });
  });
}

}  // namespace weft::interp
