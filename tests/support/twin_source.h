// A faulty shader and its corrected twin are one source, in which `<<<faulty|||corrected>>>` marks where they differ.
#pragma once

#include <string>
#include <string_view>

namespace weft::test {

inline std::string twin_of(std::string_view twins, bool is_faulty) {
  std::string source(twins);
  for (size_t open = 0; (open = source.find("<<<")) != std::string::npos;) {
    const size_t middle = source.find("|||", open), close = source.find(">>>", middle);
    source.replace(
        open, close + 3 - open,
        is_faulty ? source.substr(open + 3, middle - open - 3) : source.substr(middle + 3, close - middle - 3));
  }
  return source;
}

}  // namespace weft::test
