// The driver does not validate, so any words must give an error or a module that verifies.
#include "ir/verify.h"
#include "spirv/reader.h"
#include "target.h"

void weft::take(std::string_view input) {
  std::vector<u32> words(input.size() / sizeof(u32));
  input.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(u32));
  ir::verify(spirv::read(words));
}
