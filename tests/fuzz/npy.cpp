// What parses must hold exactly the scalars that it says.
#include "host/data/npy.h"

#include "target.h"

void weft::take(std::string_view input) {
  const host::NpyArray array = host::parse_npy(input, "input");
  host::NpyArray::Cursor cursor(array);
  size_t size = 0;
  for (u64 i = 0; i < array.scalar_count; ++i) size += ir::byte_size(cursor.next().second.type);
  if (size != array.data.size()) fail_internal("{} bytes of scalars are in {} of data", size, array.data.size());
}
