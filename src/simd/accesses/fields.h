// How the members of an access group lie in the words that are loaded or stored.
#pragma once

#include <vector>

#include "simd/accesses/coalescing.h"
#include "simd/lanes/gang.h"

namespace weft::simd {

/// A group's fields, vector by vector. A field is a word, or the whole of a shorter group.
using Fields = std::vector<ir::Value>;

/// A member, or one word of a 64-bit member.
struct Piece {
  ir::Value member;
  u32 word = 0;  ///< From the member's address.
  u32 bytes = 0;
  u32 position = 0;  ///< In bytes, from the group's address.
};

class FieldLayout {
 public:
  FieldLayout(Gang& gang, const AccessGroup& group);

  const u32 field_bytes;
  const u32 field_count;
  u32 size() const { return gang_.part_count * field_count; }
  u32 index(u32 part, u32 field) const { return part * field_count + field; }

  std::vector<Piece> pieces() const;
  /// Each field as a piece of the first member, which will do where all members have its bounds test.
  std::vector<Piece> fields_as_pieces() const;
  /// Its bytes are the lowest of the word; the others are arbitrary.
  ir::Value piece_of(const Fields& fields, u32 part, const Piece& piece);
  /// `bits` has zeros above the piece's bytes.
  void insert(Fields& fields, u32 part, const Piece& piece, ir::Value bits);

  /// What a group of stores stores.
  Fields join_members();
  /// Gives each load of the group its value.
  void define_members(const Fields& loaded);

 private:
  ir::Value shifted(ir::Op op, ir::Value word, u32 position);
  ir::Value low_bytes(ir::Value word, u32 bytes);

  Gang& gang_;
  const AccessGroup& group_;
};

}  // namespace weft::simd
