// The two forms in which the distance kernels see their input. Both leave out columns of weight 0.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/execution.hpp"

namespace seqassoc::distance {

class Columns {
 public:
  Columns(const double* given, Index count);
  Columns(const Columns&) = delete;

  Index size() const { return size_; }

  const double* weights;           // of the columns kept
  std::vector<std::uint8_t> kept;  // by input column; empty if all are kept

 private:
  Index size_;
  std::vector<double> own_weights_;
};

struct SparseRows {
  std::vector<Index> start{0};
  std::vector<std::int32_t> column;
  std::vector<double> value;

  Index size() const { return start.size() - 1; }
};

// Borrows contiguous float64 rows, and copies any others.
class DenseRows {
 public:
  DenseRows(const Matrix& matrix, const Columns& columns, const Execution& execution);
  DenseRows(const SparseRows& rows, Index columns);
  DenseRows(const DenseRows&) = delete;

  const double* operator[](Index row) const { return data_ + row * stride_; }
  Index size() const { return rows_; }
  Index stride() const { return stride_; }
  bool are_hard_calls() const;

 private:
  std::vector<double> copy_;
  const double* data_;
  Index rows_, columns_, stride_;
};

SparseRows check_and_copy(const Sparse& matrix, const Columns& columns);

// Nothing, and soon, if the share of values other than 0 is above `max_density`.
std::optional<SparseRows> compress(const Matrix& matrix, const Columns& columns,
                                   double max_density);

inline bool is_hard_call(double value) { return value == 0 || value == 1 || value == 2; }

}  // namespace seqassoc::distance
