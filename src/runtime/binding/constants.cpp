#include "binding/constants.h"

#include "base/fail.h"

namespace weft::binding {

ScalarType type_of(const ir::SpecValue& constant) {
  return {constant.type, constant.is_signed && is_int(constant.type)};
}

const ir::SpecValue& find_constant(const ir::Module& module, std::string_view name) {
  std::string known;
  for (const ir::SpecValue& spec : module.spec_values) {
    if (spec.op != ir::Op::Spec) continue;
    if (!name.empty() && (spec.name == name || std::to_string(spec.constant_id) == name)) return spec;
    known += fmt::format("\n  {}: {} {}{}= {}", spec.constant_id, name_of(type_of(spec)), spec.name,
                         spec.name.empty() ? "" : " ", format_scalar(spec.bits, type_of(spec)));
  }
  fail_invalid("the shader has no specialisation constant `{}`. It has{}", name,
               known.empty() ? " none." : ":" + known);
}

}  // namespace weft::binding
