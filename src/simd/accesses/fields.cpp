#include "simd/accesses/fields.h"

#include <algorithm>

namespace weft::simd {

using namespace ir;

FieldLayout::FieldLayout(Gang& gang, const AccessGroup& group)
    : field_bytes(std::min(group.bytes, 4U)), field_count((group.bytes + 3) / 4), gang_(gang), group_(group) {
  assert(group.bytes <= kMaxGroupBytes && group.bytes == field_bytes * field_count);
}

std::vector<Piece> FieldLayout::pieces() const {
  std::vector<Piece> all;
  u32 position = 0;
  for (const Value member : group_.members) {
    const u32 size = gang_.in[member].as<Access>().bytes, bytes = std::min(size, 4U);
    for (u32 word = 0; word * 4 < size; ++word, position += bytes) all.push_back({member, word, bytes, position});
  }
  return all;
}

std::vector<Piece> FieldLayout::fields_as_pieces() const {
  std::vector<Piece> all(field_count);
  for (u32 field = 0; field < field_count; ++field) all[field] = {group_.members[0], field, field_bytes, 4 * field};
  return all;
}

Value FieldLayout::shifted(Op op, Value word, u32 position) {
  return position % 4 == 0 ? word : gang_.with(op, word, position % 4 * 8);
}

Value FieldLayout::low_bytes(Value word, u32 bytes) {
  return bytes == field_bytes ? word : gang_.with(Op::Iand, word, (1U << 8 * bytes) - 1);
}

Value FieldLayout::piece_of(const Fields& fields, u32 part, const Piece& piece) {
  return shifted(Op::Ushr, fields[index(part, piece.position / 4)], piece.position);
}

void FieldLayout::insert(Fields& fields, u32 part, const Piece& piece, Value bits) {
  Value& field = fields[index(part, piece.position / 4)];
  assert(static_cast<bool>(field) == (piece.position % 4 != 0));
  field = field ? gang_.b.alu(Op::Ior, {field, shifted(Op::Ishl, bits, piece.position)}) : bits;
}

Fields FieldLayout::join_members() {
  Fields fields(size());
  for (const Piece& piece : pieces()) {
    for (u32 part = 0; part < gang_.part_count; ++part) {
      const Value value = gang_.lanes(gang_.in[piece.member].stored(), part);
      const Value word = bit_width(gang_.b.type(value)) == 64
                             ? gang_.b.alu(piece.word == 0 ? Op::Unpack64X : Op::Unpack64Y, {value})
                             : gang_.bitcast(Type::I32, value);
      insert(fields, part, piece, low_bytes(word, piece.bytes));
    }
  }
  return fields;
}

void FieldLayout::define_members(const Fields& loaded) {
  u32 position = 0;
  for (const Value member : group_.members) {
    const Type type = gang_.in.type(member);
    const u32 bytes = gang_.in[member].as<Access>().bytes;
    gang_.define(member, gang_.each([&](u32 part) {
      const u32 first = index(part, position / 4);
      if (bytes == 8) return gang_.b.alu(Op::Pack64, type, {loaded[first], loaded[first + 1]});
      const Value word = low_bytes(shifted(Op::Ushr, loaded[first], position), bytes);
      return type == Type::I64 ? gang_.b.alu(Op::U2u, type, {word}) : gang_.bitcast(type, word);
    }));
    position += bytes;
  }
}

}  // namespace weft::simd
