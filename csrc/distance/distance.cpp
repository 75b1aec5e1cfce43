#include "distance/distance.hpp"

#include "common/errors.hpp"
#include "distance/pairs.hpp"

namespace seqassoc::distance {
namespace {

// Dense input is worth compressing up to this density, if it has enough rows and columns.
constexpr double kMaxDensity = 0.12;
constexpr Index kMinRows = 24, kMinColumns = 32;

template <typename Input>
Output check_arguments(const Input& a, const Input* b, double p, double* out) {
  require(p >= 1, "p must be at least 1");
  require(a.rows >= 0 && (!b || b->rows >= 0), "the number of rows must not be negative");
  require(!b || a.columns == b->columns, "XA and XB must have the same number of columns");
  return {out, b ? b->rows : a.rows, !b};
}

bool try_sparse(const Matrix& a, const Matrix* b, double p, const Columns& columns,
                const Output& output, const Execution& execution) {
  if (std::min(a.rows, output.columns) < kMinRows || columns.size() < kMinColumns) return false;
  const auto left = compress(a, columns, kMaxDensity);
  if (!left) return false;
  if (!b) return sparse_distances(*left, *left, p, columns, output, execution);
  const auto right = compress(*b, columns, kMaxDensity);
  return right && sparse_distances(*left, *right, p, columns, output, execution);
}

}  // namespace

void distances(const Matrix& a, const Matrix* b, double p, const double* weights, double* out,
               const Execution& execution) {
  const Output output = check_arguments(a, b, p, out);
  const Columns columns(weights, a.columns);
  if (a.rows == 0 || output.columns == 0 || try_sparse(a, b, p, columns, output, execution)) return;
  const DenseRows left(a, columns, execution);
  if (!b) return dense_distances(left, left, p, columns, output, execution);
  dense_distances(left, DenseRows(*b, columns, execution), p, columns, output, execution);
}

void distances(const Sparse& a, const Sparse* b, double p, const double* weights, double* out,
               const Execution& execution) {
  const Output output = check_arguments(a, b, p, out);
  const Columns columns(weights, a.columns);
  const SparseRows left = check_and_copy(a, columns);
  const SparseRows right = b ? check_and_copy(*b, columns) : SparseRows{};
  if (sparse_distances(left, b ? right : left, p, columns, output, execution)) return;
  const DenseRows dense(left, columns.size());
  if (!b) return dense_distances(dense, dense, p, columns, output, execution);
  dense_distances(dense, DenseRows(right, columns.size()), p, columns, output, execution);
}

}  // namespace seqassoc::distance
