// What the distance kernel asks of each SIMD level.
#pragma once

#include "common/matrix.hpp"

namespace seqassoc::distance {

// The cheapest exact way to raise a difference to the power p.
enum class Power { kOne, kTwo, kThree, kFour, kHalves, kFractional, kHardCalls, kMaximum };

struct Metric {
  Power power;
  double p;
  const double* weights;  // positive, one per column
  Index columns;
};

constexpr int kTileRows = 4;

struct Loops {
  // A panel holds this many rows, transposed so that each lane has one of them.
  Index panel_rows;
  // Sums of weighted powers from each of kTileRows rows to every row of `count` panels. The sums
  // from row r start at out + r * stride.
  void (*tile_sums)(const Metric&, const double* const* rows, const double* panels, Index count,
                    double* out, Index stride);
  // The same from one row to `count` rows that lie `stride` apart, with lanes across columns.
  void (*row_sums)(const Metric&, const double* row, const double* others, Index stride,
                   Index count, double* out);
  void (*take_roots)(double p, double* sums, Index count);
};

}  // namespace seqassoc::distance
