// The tests of a list of stamps, before or after their shader, with a lane for each pixel.
#include "graphics/routines/sample_tests.h"

namespace weft::graphics {
namespace {

class StampTests {
 public:
  explicit StampTests(const TestKey& key) : key_(key) {}

  void write() const {
    Var<UInt> index, survivors;
    each_stamp([&](const ULong& stamp) {
      const Coverage passed = test(stamp, index);
      if (key_.passed != Passed::AreDropped) passed.store(stamp);
      if (key_.passed == Passed::AreMarked) survivors |= convert<u32>(!passed.is_empty()) << index;
      index += 1;
    });
    store_at(work_(work_->result), 0, key_.passed == Passed::MoveDown ? move_down() : UInt(survivors));
  }

 private:
  template <class Visit>
  void each_stamp(Visit visit) const {
    Var<ULong> stamp = work_(work_->stamps);
    DoWhile([&] {
      visit(ULong(stamp));
      stamp += sizeof(Stamp);
      return stamp != work_(work_->stamps) + convert<u64>(work_(work_->count) * sizeof(Stamp));
    });
  }

  // A loop of its own. A load that sometimes meets an earlier store, as one of the tile does, waits until it is known
  // where all of them go, and here that is known last of all.
  UInt move_down() const {
    Var<ULong> next = work_(work_->stamps);
    each_stamp([&](const ULong& stamp) {
      const ULong head = load_at<ULong>(stamp, 0), coverage = load_at<ULong>(stamp, offsetof(Stamp, coverage));
      store_at(next, 0, head);
      store_at(next, offsetof(Stamp, coverage), coverage);
      next = select(coverage == 0, ULong(next), next + sizeof(Stamp));
    });
    return convert<u32>(next - work_(work_->stamps)) / sizeof(Stamp);
  }

  Coverage test(const ULong& stamp, const UInt& index) const {
    const auto output = [&](size_t row) {
      return load_stamp<UInt>(work_(work_->outputs) + convert<u64>(index * stages::kStampBytes), row);
    };
    const TriangleView triangle(work_(work_->block), load_at<UInt>(stamp, offsetof(Stamp, triangle)));
    const SampleTests tests(key_.tests, work_, bit_cast<i32>(triangle.faces_back()));
    const UInt offset = load_at<UInt>(stamp, offsetof(Stamp, offset));
    const Pair<Float> step = triangle.step_to(stages::pixel_centres(work_(work_->centres), offset));
    std::optional<UInt> reference;
    if (key_.takes_stencil_reference) reference = output(offsetof(FragmentOutputs, stencil_reference));

    const u32 samples = key_.tests.samples;
    const Coverage given = Coverage::load(stamp, samples);
    Coverage passed(samples);
    for (u32 sample = 0; sample < samples; ++sample) {
      const Float depth = key_.takes_depth ? bit_cast<float>(output(offsetof(FragmentOutputs, depth)))
                                           : triangle.depth_at(stages::at_sample(step, sample, samples));
      const Bool is_covered = key_.takes_coverage
                                  ? (bit_cast<i32>(output(offsetof(FragmentOutputs, coverage))) << (31 - sample)) < 0
                                  : given.has(sample);
      passed.add(sample, tests.apply(offset, sample, is_covered, depth, reference));
    }
    return passed;
  }

  const TestKey& key_;
  const HostStruct<TestWork> work_ = launched_work<TestWork>();
};

void write_test(const TestKey& key) { StampTests(key).write(); }

}  // namespace

const SharedRoutine& test_routine(const TestKey& key, runtime::Engine engine) {
  return shared_routine<write_test>("test", key, engine);
}

}  // namespace weft::graphics
