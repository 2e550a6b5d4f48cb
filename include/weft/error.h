#pragma once

#include <stdexcept>
#include <string>

namespace weft {

/// What Weft throws. The message names the cause and the place.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  enum class Kind {
    Invalid,      ///< The input is wrong.
    Unsupported,  ///< The input is right, but asks for something that Weft lacks.
    Limit,        ///< The input is past a stated limit.
    Internal,     ///< Weft is at fault.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace weft
