// Sums of weighted powers of differences. Differences are taken before anything is rounded, so
// near-duplicate rows keep their digits.

using distance::kTileRows;
using distance::Metric;
using distance::Power;

// AVX-512 has twice as many registers to hold a tile's sums.
constexpr int kPanelVectors = kLanes == 8 ? 4 : 2;
constexpr int kPanelRows = kPanelVectors * kLanes;

template <Power power>
struct Accumulate {
  double p, two_to_p;

  // `prepare` is apart so that a tile can overlap the long chains of a fractional power.
  SEQASSOC_INLINE Vec add(Vec total, Vec weight, Vec d, Vec prepared) const {
    if (power == Power::kOne) return total + weight * abs(d);
    if (power == Power::kTwo) return total + weight * d * d;
    if (power == Power::kThree) return total + (weight * abs(d)) * (d * d);
    if (power == Power::kFour) return total + weight * (d * d) * (d * d);
    if (power == Power::kHalves) return total + weight * power_by_halves(abs(d));
    if (power == Power::kFractional) return total + weight * abs(d) * exp_in_range<12>(prepared);
    // |d| is 0, 1 or 2, and this picks 0, 1 or 2^p.
    if (power == Power::kHardCalls)
      return total + weight * max(abs(d), abs(d) * two_to_p - two_to_p);
    return larger_or_nan(total, abs(d));
  }

  // For p a multiple of 1/2.
  SEQASSOC_INLINE Vec power_by_halves(Vec base) const {
    const unsigned exponent = static_cast<unsigned>(p);
    Vec result = base;
    for (int bit = 30 - __builtin_clz(exponent); bit >= 0; --bit) {
      result *= result;
      if (exponent >> bit & 1) result *= base;
    }
    return p == exponent ? result : result * sqrt(base);
  }

  // x^p = x * x^(p - 1), where the first factor carries 0, infinity and NaN to the result. The p-th
  // root divides the error by p again, so the short series are enough.
  SEQASSOC_INLINE Vec prepare(Vec d) const {
    if (power != Power::kFractional) return d;
    return min(max((p - 1) * log<8>(abs(d)), splat(-700)), splat(708));
  }

  // Without their signs, doubles order as integers do, with NaN above infinity.
  static SEQASSOC_INLINE Vec larger_or_nan(Vec a, Vec b) {
    using Signed = std::int64_t __attribute__((vector_size(sizeof(Vec))));
    return (Vec)((Signed)a > (Signed)b ? (Signed)a : (Signed)b);
  }

  static SEQASSOC_INLINE double reduce(Vec totals) {
    if (power != Power::kMaximum) return sum(totals);
    Vec largest = totals;
    for (int lane = 1; lane < kLanes; ++lane) largest = larger_or_nan(largest, splat(totals[lane]));
    return largest[0];
  }
};

template <typename Body>
SEQASSOC_INLINE void with_power(const Metric& metric, Body body) {
  const double p = metric.p;
  switch (metric.power) {
    case Power::kOne:
      return body(Accumulate<Power::kOne>{});
    case Power::kTwo:
      return body(Accumulate<Power::kTwo>{});
    case Power::kThree:
      return body(Accumulate<Power::kThree>{});
    case Power::kFour:
      return body(Accumulate<Power::kFour>{});
    case Power::kHalves:
      return body(Accumulate<Power::kHalves>{p, 0});
    case Power::kFractional:
      return body(Accumulate<Power::kFractional>{p, 0});
    case Power::kHardCalls:
      return body(Accumulate<Power::kHardCalls>{p, std::exp2(p)});
    case Power::kMaximum:
      return body(Accumulate<Power::kMaximum>{});
  }
}

template <typename Step>
void sum_tile(Step step, const Metric& metric, const double* const* rows, const double* panel,
              double* out, Index stride) {
  Vec totals[kTileRows][kPanelVectors] = {};
  for (Index k = 0; k < metric.columns; ++k, panel += kPanelRows) {
    const Vec weight = splat(metric.weights[k]);
    Vec prepared[kTileRows][kPanelVectors];
#pragma GCC unroll 4
    for (int r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < kPanelVectors; ++v)
        prepared[r][v] = step.prepare(rows[r][k] - load(panel + v * kLanes));
    }
#pragma GCC unroll 4
    for (int r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < kPanelVectors; ++v) {
        totals[r][v] =
            step.add(totals[r][v], weight, rows[r][k] - load(panel + v * kLanes), prepared[r][v]);
      }
    }
  }
#pragma GCC unroll 4
  for (int r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kPanelVectors; ++v) store(out + r * stride + v * kLanes, totals[r][v]);
  }
}

void tile_sums(const Metric& metric, const double* const* rows, const double* panels, Index count,
               double* out, Index stride) {
  with_power(metric, [&](auto step) {
    for (Index i = 0; i < count; ++i) {
      sum_tile(step, metric, rows, panels + i * kPanelRows * metric.columns, out + i * kPanelRows,
               stride);
    }
  });
}

// Several pairs at once share their loads and hide the latency of each other's additions.
template <int count, typename Step>
SEQASSOC_INLINE void sum_pairs(Step step, const Metric& metric, const double* row,
                               const double* others, Index stride, double* out) {
  Vec totals[count] = {};
  for_lanes(metric.columns, [&](auto at) {
    const Vec weight = at.read(metric.weights), value = at.read(row);
#pragma GCC unroll 4
    for (int j = 0; j < count; ++j) {
      const Vec d = value - at.read(others + j * stride);
      totals[j] = step.add(totals[j], weight, d, step.prepare(d));
    }
  });
#pragma GCC unroll 4
  for (int j = 0; j < count; ++j) out[j] = Step::reduce(totals[j]);
}

void row_sums(const Metric& shared, const double* row, const double* others, Index stride,
              Index count, double* out) {
  const Metric metric = shared;  // a copy that no store can change stays in registers
  with_power(metric, [&](auto step) {
    Index j = 0;
    for (; j + 4 <= count; j += 4)
      sum_pairs<4>(step, metric, row, others + j * stride, stride, out + j);
    for (; j < count; ++j) sum_pairs<1>(step, metric, row, others + j * stride, stride, out + j);
  });
}

void take_roots(double p, double* sums, Index count) {
  if (p == 1 || std::isinf(p)) return;
  for_lanes(count, [&](auto at) {
    const Vec x = at.read(sums);
    at.write(sums, p == 2 ? sqrt(x) : p == 4 ? sqrt(sqrt(x)) : pow(x, 1 / p));
  });
}

constexpr distance::Loops distance_loops{kPanelRows, tile_sums, row_sums, take_roots};
