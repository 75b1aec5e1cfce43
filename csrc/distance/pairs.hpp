// What the dense and sparse kernels share.
#pragma once

#include <algorithm>
#include <cmath>

#include "distance/loops.hpp"
#include "distance/rows.hpp"
#include "simd/levels.hpp"

namespace seqassoc::distance {

// Where each pair goes: a full matrix, or the pairs i < j in row order.
struct Output {
  double* data;
  Index columns;
  bool condensed;

  Index first_column(Index i) const { return condensed ? i + 1 : 0; }
  double* at(Index i, Index j) const {
    return data + (condensed ? i * columns - (i + 1) * (i + 2) / 2 + j : i * columns + j);
  }
};

// The distance of one pair, scaled by its largest difference so that no power overflows.
// visit(f) calls f(weight, difference) for each column.
template <typename Visit>
double scaled_distance(double p, Visit visit) {
  double largest = 0, total = 0;
  visit([&](double, double d) { largest = std::isnan(d) ? d : std::max(largest, std::abs(d)); });
  if (largest == 0 || !std::isfinite(largest) || std::isinf(p)) return largest;
  visit([&](double weight, double d) {
    if (d != 0) total += weight * std::pow(std::abs(d) / largest, p);
  });
  return largest * std::pow(total, 1 / p);
}

// Turns sums into distances. Above p = 4, powers of ordinary numbers can leave the range of a
// double; recompute(j) supplies those distances.
template <typename Recompute>
void finish(double p, double* sums, Index count, Recompute recompute) {
  simd().distance.take_roots(p, sums, count);
  if (p <= 4 || std::isinf(p)) return;
  const double highest = std::pow(1e280, 1 / p), lowest = 1 / highest;
  for (Index j = 0; j < count; ++j) {
    if (!(sums[j] > lowest && sums[j] < highest)) sums[j] = recompute(j);
  }
}

void dense_distances(const DenseRows& a, const DenseRows& b, double p, const Columns& columns,
                     const Output& output, const Execution& execution);

// False, with nothing written, if so many pairs share columns that the dense kernel is faster.
bool sparse_distances(const SparseRows& a, const SparseRows& b, double p, const Columns& columns,
                      const Output& output, const Execution& execution);

}  // namespace seqassoc::distance
