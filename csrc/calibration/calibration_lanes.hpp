// Inner loops of the sampled and saddlepoint tails. Included by compile_level.hpp only.
// Sampling is in single precision, whose rounding is far below the Monte Carlo error.

using calibration::kDraws;
using calibration::Row;

using Floats = float __attribute__((vector_size(8 * kLanes), may_alias));
constexpr int kRegistersPerRow = kDraws / (2 * kLanes);

SEQASSOC_INLINE Floats* registers(Row& row) { return reinterpret_cast<Floats*>(row.value); }
SEQASSOC_INLINE const Floats* registers(const Row& row) {
  return reinterpret_cast<const Floats*>(row.value);
}
SEQASSOC_INLINE Floats larger(Floats a, Floats b) { return a > b ? a : b; }

void step_latent(const Row* __restrict from, float keep, float spread,
                 const float* __restrict noise, const std::uint16_t* offsets, Index parts,
                 Row* __restrict out) {
  for (Index j = 0; j < parts; ++j) {
    const float* window = noise + offsets[j];
    for (int i = 0; i < kDraws; ++i) out[j].value[i] = keep * from[j].value[i] + spread * window[i];
  }
}

void reject_draws(const Row* from, const Row& values, float level, Index rows, Row* out) {
  const Row tested = values;
  for (Index j = 0; j < rows; ++j) {
    for (int r = 0; r < kRegistersPerRow; ++r) {
      Floats& target = registers(out[j])[r];
      target = registers(tested)[r] > level ? target : registers(from[j])[r];
    }
  }
}

SEQASSOC_INLINE void look_up(const Row& latent, const float* table, Row& out, Row& peaks) {
  using Cells = std::int32_t __attribute__((vector_size(8 * kLanes)));
  constexpr float last = calibration::kCells - 1;
  for (int r = 0; r < kRegistersPerRow; ++r) {
    const Floats x = registers(latent)[r];
    registers(peaks)[r] = larger(registers(peaks)[r], x);
    const Floats place = larger(x * calibration::kCellsPerUnit + calibration::kCells / 2, Floats{});
    const Cells cells = __builtin_convertvector(place < last ? place : last - Floats{}, Cells);
#if SEQASSOC_LANES == 8
    registers(out)[r] = _mm512_mask_i32gather_ps(x, 0xffff, (__m512i)cells, table, 4);
#else
    for (int i = 0; i < 2 * kLanes; ++i) out.value[2 * kLanes * r + i] = table[cells[i]];
#endif
  }
}

template <int height>
SEQASSOC_INLINE void multiply_tile(const float* matrix, const Row* in, Index inner, Row* out) {
  constexpr int width = kLanes == 8 ? 4 : 2;
  for (int first = 0; first < kRegistersPerRow; first += width) {
    Floats sums[height][width] = {};
    for (Index j = 0; j < inner; ++j) {
#pragma GCC unroll 8
      for (int h = 0; h < height; ++h) {
#pragma GCC unroll 4
        for (int w = 0; w < width; ++w) {
          sums[h][w] += matrix[h * inner + j] * registers(in[j])[first + w];
        }
      }
    }
    for (int h = 0; h < height; ++h) {
      for (int w = 0; w < width; ++w) registers(out[h])[first + w] = sums[h][w];
    }
  }
}

void multiply_rows(const float* matrix, Index rows, const Row* in, Index inner, Row* out) {
  Index i = 0;
  for (; i + 6 <= rows; i += 6) multiply_tile<6>(matrix + i * inner, in, inner, out + i);
  for (; i + 2 <= rows; i += 2) multiply_tile<2>(matrix + i * inner, in, inner, out + i);
  if (i < rows) multiply_tile<1>(matrix + i * inner, in, inner, out + i);
}

void project(const calibration::Statistic& statistic, const Row* x, Index parts, Row* y) {
  const calibration::SparseTerms& sparse = statistic.sparse;
  if (!sparse.mixing) return multiply_rows(statistic.projection, statistic.rows, x, parts, y);
  Row* mixed = y + statistic.rows + statistic.sums;
  multiply_rows(sparse.mixing, sparse.mixed, x, parts, mixed);
  multiply_rows(statistic.projection, statistic.rows, mixed, sparse.mixed, y);
  for (Index j = 0; j < sparse.listed; ++j) {
    for (Index e = sparse.start[j], end = sparse.start[j + 1]; e < end; ++e) {
      Floats* target = registers(y[sparse.row[e]]);
      const float value = sparse.value[e];
      for (int r = 0; r < kRegistersPerRow; ++r) target[r] += value * registers(x[j])[r];
    }
  }
}

// Folds update(total, row number, register number) over the rows.
template <typename Update>
SEQASSOC_INLINE __attribute__((flatten)) void fold(Index rows, Row& totals, Update update) {
  totals = Row{};
  for (Index j = 0; j < rows; ++j) {
    for (int r = 0; r < kRegistersPerRow; ++r) update(registers(totals)[r], j, r);
  }
}

void reduce_rows(const calibration::Statistic& statistic, const Row* x, Row* y, Row& values) {
  const Index rows = statistic.rows;
  switch (statistic.reduction) {
    case calibration::Reduction::kForm:
      return fold(rows, values, [&](Floats& total, Index j, int r) {
        total += registers(x[j])[r] * (registers(y[j])[r] + statistic.weights[j]);
      });
    case calibration::Reduction::kFisher:
      // Within 0.1% of -2 log P(|Z| > z) up to z = 4, and 0.4% beyond.
      return fold(rows, values, [&](Floats& total, Index j, int r) {
        const Floats z = larger(registers(y[j])[r], -registers(y[j])[r]);
        total += z * z + 1.596f * z / (1 + 0.232f * z);
      });
    case calibration::Reduction::kLargestSquare:
      return fold(rows, values, [&](Floats& total, Index j, int r) {
        total = larger(total, registers(y[j])[r] * registers(y[j])[r]);
      });
    case calibration::Reduction::kLargestSum:
      for (Index j = 0; j < rows; ++j) {
        for (float& entry : y[j].value) entry *= entry;
      }
      multiply_rows(statistic.weights, statistic.sums, y, rows, y + rows);
      return fold(statistic.sums, values, [&](Floats& total, Index j, int r) {
        total = larger(total, registers(y[rows + j])[r]);
      });
  }
}

void evaluate_draws(const Row* latent, const float* tables, Index parts,
                    const calibration::Statistic& statistic, Row* work, Row& values, Row& peaks) {
  peaks = Row{};
  for (Index j = 0; j < parts; ++j) {
    look_up(latent[j], tables + j * calibration::kCells, work[j], peaks);
  }
  project(statistic, work, parts, work + parts);
  reduce_rows(statistic, work, work + parts, values);
  if (!statistic.condition) return;
  multiply_rows(statistic.condition, 1, work, parts, work + parts);
  for (int i = 0; i < kDraws; ++i) {
    if (std::abs(work[parts].value[i]) >= 1) values.value[i] = -HUGE_VALF;
  }
}

calibration::Cumulants count_cumulants(const calibration::CountTerms& terms, double tilt) {
  Vec value{}, slope{}, curvature{}, third{}, fourth{};
  for_lanes(terms.size, [&](auto lanes) {
    const Vec c = lanes.read(terms.coefficient), mean = lanes.read(terms.mean);
    const Vec given = lanes.read(terms.excess), excess = abs(given) < 1e-9 ? splat(-1e-9) : given;
    // Past the cap a bounded variable is at its largest, and the function is a straight line.
    const Vec x = c * tilt, capped = min(max(x, splat(-200)), splat(200));
    const Vec power = exp_in_range(capped), shrink = -excess * (power - 1);
    const Vec tilted = mean * power / (1 + shrink);
    const Vec variance = tilted * (1 + excess) / (1 + shrink) * c * c;
    const Vec logarithm = shrink > -1 ? log1p(shrink) : splat(-HUGE_VAL);
    value += tilted * (x - capped) - mean * (logarithm / excess + x);
    slope += c * (tilted - mean);
    curvature += variance;
    third += variance * abs(c);
    fourth += variance * c * c;
  });
  return {sum(value), sum(slope), sum(curvature), sum(third), sum(fourth)};
}

constexpr calibration::Loops calibration_loops{step_latent, evaluate_draws, reject_draws,
                                               count_cumulants};
