#include <bit>

#include "builtins/call.h"

namespace weft::builtins {
namespace {

/// A matrix times a column, with the same sums as dot products have. It works a whole column at a time, so that the
/// SPIR-V writer finds vectors in it.
void append_unfused_product(std::span<const Real> matrix, std::span<const Real> column, Scalars& product) {
  const size_t rows = matrix.size() / column.size();
  Reals sums, terms;
  for (size_t k = 0; k < column.size(); ++k) {
    terms.clear();
    for (const Real& element : matrix.subspan(k * rows, rows)) (k == 0 ? sums : terms).push_back(element * column[k]);
    for (size_t r = 0; r < terms.size(); ++r) sums[r] = terms[r] + sums[r];
  }
  for (const Real& sum : sums) product.push_back(lang::unwrap(sum));
}

/// The product of two matrices, where the left has `inner` columns.
Scalars matrix_product(const Call& call, size_t inner) {
  const Operands in(call);
  const Reals left = in[0], right = in[1];
  const size_t rows = left.size() / inner;
  Scalars product;
  Reals row(inner);
  for (size_t column = 0; column < right.size(); column += inner) {
    if (!in.fuses() && rows > 1) {
      append_unfused_product(left, std::span(right).subspan(column, inner), product);
      continue;
    }
    for (size_t r = 0; r < rows; ++r) {
      for (size_t k = 0; k < inner; ++k) row[k] = left[k * rows + r];
      product.push_back(lang::unwrap(in.dot(row, std::span(right).subspan(column, inner))));
    }
  }
  return product;
}

/// Sets of rows and columns are bit masks. Value numbering shares the minors that recur.
class SquareMatrix {
 public:
  explicit SquareMatrix(const Operands& in) : in_(in), elements_(in[0]) {
    while (size_ * size_ < elements_.size()) ++size_;
  }

  u32 size() const { return size_; }
  Real determinant() const { return minor_of(all(), all()); }
  Real cofactor(u32 column, u32 row) const {
    const Real value = minor_of(all() ^ 1 << column, all() ^ 1 << row);
    return (column + row) % 2 == 0 ? value : -value;
  }

 private:
  u32 all() const { return (1 << size_) - 1; }

  /// Expands along the first column.
  Real minor_of(u32 columns, u32 rows) const {
    const Real* column = &elements_[std::countr_zero(columns) * size_];
    if (std::has_single_bit(rows)) return column[std::countr_zero(rows)];
    Real sum;
    u32 terms = 0;
    for (u32 row = 0; row < size_; ++row) {
      if ((rows >> row & 1) == 0) continue;
      const Real rest = minor_of(columns & (columns - 1), rows ^ 1 << row);
      if (terms == 0) {
        sum = column[row] * rest;
      } else if (std::popcount(rows) == 2) {
        sum -= column[row] * rest;  // unfused, so that equal columns cancel
      } else {
        sum = in_.multiply_add(terms % 2 == 0 ? column[row] : -column[row], rest, sum);
      }
      ++terms;
    }
    return sum;
  }

  const Operands& in_;
  Reals elements_;
  u32 size_ = 1;
};

}  // namespace

Scalars transpose(const Call& call) {
  const Scalars& matrix = call.args[0];
  const size_t rows = matrix.size() / call.columns;
  Scalars result(matrix.size());
  for (size_t i = 0; i < matrix.size(); ++i) result[i % rows * call.columns + i / rows] = matrix[i];
  return result;
}

Scalars outer_product(const Call& call) { return matrix_product(call, 1); }
Scalars matrix_times_vector(const Call& call) { return matrix_product(call, call.args[1].size()); }
Scalars vector_times_matrix(const Call& call) { return matrix_product(call, call.args[0].size()); }
Scalars matrix_times_matrix(const Call& call) { return matrix_product(call, call.columns); }

Scalars determinant(const Call& call) {
  const Operands in(call);
  return {lang::unwrap(SquareMatrix(in).determinant())};
}

Scalars matrix_inverse(const Call& call) {
  const Operands in(call);
  const SquareMatrix matrix(in);
  const Real scale = 1 / matrix.determinant();
  return in.each([&](size_t i) { return matrix.cofactor(i % matrix.size(), i / matrix.size()) * scale; });
}

}  // namespace weft::builtins
