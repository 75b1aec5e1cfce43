// Reads a strided matrix of any supported type as runs of doubles.
#pragma once

#include <cstdint>

#include "seqassoc.h"

namespace seqassoc {

using Index = std::int64_t;
using Matrix = seqassoc_matrix;
using Sparse = seqassoc_sparse;

void read_row(const Matrix& matrix, Index row, double* out);
void read_column(const Matrix& matrix, Index column, Index first_row, Index count, double* out);

inline Matrix column_range(Matrix matrix, Index first, Index count) {
  matrix.data = static_cast<const char*>(matrix.data) + first * matrix.column_stride;
  matrix.columns = count;
  return matrix;
}

inline Matrix constant_matrix(const double& value, Index rows, Index columns) {
  return {&value, SEQASSOC_FLOAT64, rows, columns, 0, 0};
}

}  // namespace seqassoc
