#include "builtins/images/lookup.h"

#include "ir/abi.h"

namespace weft::builtins {
namespace {

HostStruct<abi::Sampler> sampler_in(const ULong& address) {
  const auto descriptor = HostStruct<abi::Descriptor>::at(address);
  return HostStruct<abi::Sampler>::at(descriptor(descriptor->sampler));
}

}  // namespace

Lookup::Lookup(const RoutineClass& of, ir::Args args, const Bool& active)
    : routine(of),
      call(of.kind.op, of.kind.image, lang::wrap<ULong>(args[kImageDescriptor]), args.subspan(kFirstImageOperand)),
      sampler(sampler_in(lang::wrap<ULong>(args[kSamplerDescriptor]))),
      is_active(active) {
  if (call.is_cube()) face.emplace(wrap_all<Float>(call.coordinates.first(3)));
}

}  // namespace weft::builtins
