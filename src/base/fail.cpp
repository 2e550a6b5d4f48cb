#include "base/fail.h"

namespace weft {

void throw_error(Error::Kind kind, fmt::string_view format, fmt::format_args args) {
  throw Error(kind, (kind == Error::Kind::Internal ? "internal error: " : "") + fmt::vformat(format, args));
}

}  // namespace weft
