// What the calibrated p-values ask of each SIMD level.
#pragma once

#include <cstdint>

#include "common/matrix.hpp"

namespace seqassoc::calibration {

// Draws are made this many at a time, whatever the SIMD level, so that all levels see the same
// ones.
constexpr int kDraws = 64;

// One variable's values in a block of draws.
struct alignas(64) Row {
  float value[kDraws];
};

// A law is tabulated against a standard normal variable, in cells of 1/32 from -8 to 8.
constexpr int kCells = 512;
constexpr float kCellsPerUnit = 32;

enum class Reduction {
  kLargestSquare,  // of the projections
  kLargestSum,     // of their squares, with one row of weights per sum
  kFisher,         // the sum of -2 log p over projections that are z scores
  kForm,           // x'(projection x + weights)
};

// Projections that are sparse but for a few dense directions: part j adds value[e] times itself to
// projection row[e], for e from start[j] to start[j + 1].
struct SparseTerms {
  const float* mixing;  // takes the parts to the `mixed` variables that the dense matrix projects
  Index mixed, listed;  // parts from `listed` on have no entries
  const std::int64_t* start;
  const std::int32_t* row;
  const float* value;
};

// A function of the parts x, through `rows` projections of them.
struct Statistic {
  Reduction reduction;
  const float* projection;
  const float* weights;
  Index rows, sums;
  // If not null, only draws with |condition'x| < 1 count. The others have the value -infinity.
  const float* condition;
  SparseTerms sparse;  // `mixing` is null if the dense matrix projects the parts themselves
};

// Terms c (y - mean), where y is binomial, Poisson or negative binomial and its variance is
// mean (1 + excess). A Bernoulli variable has excess = -mean.
struct CountTerms {
  const double *coefficient, *mean, *excess;
  Index size;
};

// A cumulant generating function and two derivatives. `third` and `fourth` are the sum for
// `curvature` with further factors |c| and c^2.
struct Cumulants {
  double value, slope, curvature, third, fourth;
};

struct Loops {
  // out[j] = keep from[j] + spread noise[j], where row j's noise starts at noise + offsets[j].
  void (*step)(const Row* from, float keep, float spread, const float* noise,
               const std::uint16_t* offsets, Index parts, Row* out);
  // The statistic of normal `latent` variables passed through their tables, and the largest of
  // them. `work` has room for parts + rows + sums + mixed rows.
  void (*evaluate)(const Row* latent, const float* tables, Index parts, const Statistic&, Row* work,
                   Row& values, Row& peaks);
  // Puts back the draws of `from` wherever `values` is not above `level`.
  void (*reject)(const Row* from, const Row& values, float level, Index rows, Row* out);
  // The value is not finite where the function does not exist.
  Cumulants (*cumulants)(const CountTerms&, double tilt);
};

}  // namespace seqassoc::calibration
