// Weighted p-norm distances between rows, for p from 1 to infinity.
#pragma once

#include "common/execution.hpp"

namespace seqassoc::distance {

// With `b` null, the pairs i < j of `a` in row order; otherwise a row-major matrix.
// `weights` may be null.
void distances(const Matrix& a, const Matrix* b, double p, const double* weights, double* out,
               const Execution& execution = {});
void distances(const Sparse& a, const Sparse* b, double p, const double* weights, double* out,
               const Execution& execution = {});

}  // namespace seqassoc::distance
