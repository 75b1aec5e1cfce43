#include "distance/rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>

#include "common/errors.hpp"

namespace seqassoc::distance {
namespace {

// `out` has room for a whole input row.
void read_kept(const Matrix& matrix, const Columns& columns, Index row, double* out) {
  read_row(matrix, row, out);
  for (std::size_t k = 0, used = 0; k < columns.kept.size(); ++k) {
    if (columns.kept[k]) out[used++] = out[k];
  }
}

bool can_borrow(const Matrix& matrix, const Columns& columns) {
  const bool aligned = (reinterpret_cast<std::uintptr_t>(matrix.data) | matrix.row_stride) % 8 == 0;
  return matrix.type == SEQASSOC_FLOAT64 && matrix.column_stride == 8 && aligned &&
         columns.kept.empty();
}

std::size_t checked_product(Index rows, Index columns) {
  if (static_cast<double>(rows) * columns > 1e17) throw std::bad_alloc();
  return rows * columns;
}

// Positive finite doubles are the bit patterns from 1 to below infinity's, and so set no sign bit
// here. Integer operations let the loop vectorise.
bool all_positive(const double* values, Index count) {
  std::uint64_t signs = 0;
  for (Index k = 0; k < count; ++k) {
    std::uint64_t bits;
    std::memcpy(&bits, values + k, sizeof bits);
    signs |= bits | (bits - 1) | (bits + (1ull << 52));
  }
  return signs >> 63 == 0;
}

bool eight_zeros(const double* values) {
  std::uint64_t words[8], any = 0;
  std::memcpy(words, values, sizeof words);
  for (std::uint64_t word : words) any |= word;
  return any == 0;
}

}  // namespace

Columns::Columns(const double* given, Index count) : weights(given), size_(count) {
  require(count >= 0, "the number of columns must not be negative");
  if (given && all_positive(given, count)) return;
  if (!given) own_weights_.assign(count, 1);
  for (Index k = 0; given && k < count; ++k) {
    require(given[k] >= 0 && std::isfinite(given[k]),
            "w must hold finite weights that are not negative");
    kept.push_back(given[k] > 0);
    if (given[k] > 0) own_weights_.push_back(given[k]);
  }
  weights = own_weights_.data();
  size_ = own_weights_.size();
}

DenseRows::DenseRows(const Matrix& matrix, const Columns& columns, const Execution& execution)
    : data_(static_cast<const double*>(matrix.data)),
      rows_(matrix.rows),
      columns_(columns.size()),
      stride_(matrix.row_stride / 8) {
  if (can_borrow(matrix, columns)) return;
  copy_.resize(checked_product(rows_, columns_) + matrix.columns);
  for (Index i = 0; i < rows_; ++i) {
    if (i % 256 == 255) execution.poll();
    read_kept(matrix, columns, i, copy_.data() + i * columns_);
  }
  data_ = copy_.data();
  stride_ = columns_;
}

DenseRows::DenseRows(const SparseRows& rows, Index columns)
    : copy_(checked_product(rows.size(), columns)),
      data_(copy_.data()),
      rows_(rows.size()),
      columns_(columns),
      stride_(columns) {
  for (Index i = 0; i < rows_; ++i) {
    for (Index e = rows.start[i]; e < rows.start[i + 1]; ++e) {
      copy_[i * columns + rows.column[e]] = rows.value[e];
    }
  }
}

bool DenseRows::are_hard_calls() const {
  for (Index i = 0; i < rows_; ++i) {
    if (!std::all_of((*this)[i], (*this)[i] + columns_, is_hard_call)) return false;
  }
  return true;
}

SparseRows check_and_copy(const Sparse& matrix, const Columns& columns) {
  std::vector<std::int32_t> renumbered(columns.kept.size());
  for (std::size_t k = 1; k < renumbered.size(); ++k) {
    renumbered[k] = renumbered[k - 1] + columns.kept[k - 1];
  }
  SparseRows rows;
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index e = matrix.row_start[i], previous = -1; e < matrix.row_start[i + 1]; ++e) {
      const Index k = matrix.column[e];
      require(k > previous && k < matrix.columns,
              "a sparse matrix has a column index out of order or range");
      previous = k;
      if (!columns.kept.empty() && !columns.kept[k]) continue;
      rows.column.push_back(columns.kept.empty() ? k : renumbered[k]);
      rows.value.push_back(matrix.value[e]);
    }
    rows.start.push_back(rows.value.size());
  }
  return rows;
}

std::optional<SparseRows> compress(const Matrix& matrix, const Columns& columns,
                                   double max_density) {
  const Index width = columns.size();
  if (width > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  const bool borrowed = can_borrow(matrix, columns);
  std::vector<double> buffer(borrowed ? 0 : matrix.columns);
  SparseRows rows;
  for (Index i = 0; i < matrix.rows; ++i) {
    const double* row = buffer.data();
    if (borrowed) {
      row = static_cast<const double*>(matrix.data) + i * (matrix.row_stride / 8);
    } else {
      read_kept(matrix, columns, i, buffer.data());
    }
    for (Index first = 0; first < width; first += 8) {
      if (first + 8 <= width && eight_zeros(row + first)) continue;
      for (Index k = first; k < std::min(first + 8, width); ++k) {
        if (row[k] == 0) continue;
        rows.column.push_back(k);
        rows.value.push_back(row[k]);
      }
    }
    rows.start.push_back(rows.value.size());
    // The allowance of 8 rows keeps a few full ones at the top from deciding for all.
    if (rows.value.size() > max_density * std::min(2 * i + 8, matrix.rows) * width)
      return std::nullopt;
  }
  return rows;
}

}  // namespace seqassoc::distance
