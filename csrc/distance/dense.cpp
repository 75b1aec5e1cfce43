#include <memory>

#include "distance/pairs.hpp"

namespace seqassoc::distance {
namespace {

// Up to this many rows on either side, transposing costs more than it saves.
constexpr Index kFewRows = 32;
// Values in one transposed strip of rows: 256 kB, which stays in the second-level cache.
constexpr Index kStripValues = 32768, kMaxStripRows = 512;
// Differences in one task, which is a fraction of a second even at the slowest power.
constexpr Index kTaskWork = Index{1} << 26;

Power choose_power(double p, const DenseRows& a, const DenseRows& b) {
  if (std::isinf(p)) return Power::kMaximum;
  if (p == 1) return Power::kOne;
  if (p == 2) return Power::kTwo;
  if (p == 3) return Power::kThree;
  if (p == 4) return Power::kFour;
  if (p < 900 && a.are_hard_calls() && (&a == &b || b.are_hard_calls())) return Power::kHardCalls;
  return p < 1024 && 2 * p == std::floor(2 * p) ? Power::kHalves : Power::kFractional;
}

struct Job {
  const DenseRows &a, &b;
  Metric metric;
  Output output;

  void finish_row(Index i, Index first, Index last) const {
    finish(metric.p, output.at(i, first), last - first, [&](Index offset) {
      const double *x = a[i], *y = b[first + offset];
      return scaled_distance(metric.p, [&](auto add) {
        for (Index k = 0; k < metric.columns; ++k) add(metric.weights[k], x[k] - y[k]);
      });
    });
  }

  // Calls block(first row, last row, first column, last column) to cover the output in strips.
  template <typename Block>
  void for_each_block(Index strip, const Execution& execution, Block block) const {
    const Index height = std::max<Index>(kTaskWork / (strip * (metric.columns + 16)), kFewRows);
    const Index bands = ceil_divide(a.size(), height), strips = ceil_divide(b.size(), strip);
    for_each_task(bands * strips, execution, [=](Index task) mutable {
      // The last strips of a triangle are the tallest; starting there balances the threads.
      const Index left = (strips - 1 - task / bands) * strip, top = task % bands * height;
      const Index right = std::min(left + strip, b.size());
      const Index bottom = std::min(top + height, output.condensed ? right - 1 : a.size());
      if (top < bottom) block(top, bottom, left, right);
    });
  }
};

void run_by_pairs(const Job& job, const Execution& execution) {
  const Index strip = std::max<Index>(kStripValues / job.metric.columns, 4);
  job.for_each_block(strip, execution, [&](Index top, Index bottom, Index left, Index right) {
    for (Index i = top; i < bottom; ++i) {
      const Index first = std::max(left, job.output.first_column(i));
      simd().distance.row_sums(job.metric, job.a[i], job.b[first], job.b.stride(), right - first,
                               job.output.at(i, first));
      job.finish_row(i, first, right);
    }
  });
}

// One thread's transposed strip of b, and the sums of one tile of rows against it.
class TileWorker {
 public:
  TileWorker(const Job& job, Index strip) : job_(job), strip_(strip) {}

  void operator()(Index top, Index bottom, Index left, Index right) {
    const Index width = simd().distance.panel_rows, columns = job_.metric.columns;
    // Allocated here, by the thread that uses it; 8 spare values allow a 64-byte boundary.
    storage_.resize(strip_ * (columns + kTileRows) + 8);
    double* panels =
        storage_.data() + (-reinterpret_cast<std::uintptr_t>(storage_.data()) % 64) / 8;
    double* sums = panels + strip_ * columns;
    if (left != packed_) transpose(left, right, panels);
    for (Index i = top; i < bottom; i += kTileRows) {
      const double* rows[kTileRows];
      for (int r = 0; r < kTileRows; ++r) rows[r] = job_.a[std::min(i + r, bottom - 1)];
      const Index skipped = std::max<Index>(job_.output.first_column(i) - left, 0) / width * width;
      simd().distance.tile_sums(job_.metric, rows, panels + skipped * columns,
                                ceil_divide(right - left - skipped, width), sums + skipped, strip_);
      for (Index row = i; row < std::min(i + kTileRows, bottom); ++row) {
        const Index first = std::max(left, job_.output.first_column(row));
        std::copy_n(sums + (row - i) * strip_ + (first - left), right - first,
                    job_.output.at(row, first));
        job_.finish_row(row, first, right);
      }
    }
  }

 private:
  void transpose(Index left, Index right, double* panels) {
    const Index width = simd().distance.panel_rows, columns = job_.metric.columns;
    const Index stride = job_.b.stride();
    for (Index first = left; first < right; first += width, panels += width * columns) {
      const double* source = job_.b[first];
      const Index count = std::min(width, right - first);
      for (Index k = 0; k < columns; ++k) {
        for (Index lane = 0; lane < count; ++lane)
          panels[k * width + lane] = source[lane * stride + k];
      }
    }
    packed_ = left;
  }

  const Job& job_;
  Index strip_, packed_ = -1;
  std::vector<double> storage_;
};

void run_by_tiles(const Job& job, const Execution& execution) {
  const Index width = simd().distance.panel_rows;
  const Index rows =
      std::min({kStripValues / (job.metric.columns + 1), kMaxStripRows, job.b.size()});
  const Index strip = std::max<Index>(ceil_divide(rows, width), 1) * width;
  job.for_each_block(strip, execution, TileWorker(job, strip));
}

// A b narrower than a panel would leave most lanes idle, so the two sides change places.
void run_swapped(const Job& job, const Execution& execution) {
  const Index rows = job.a.size(), columns = job.b.size();
  if (columns == 1)
    return run_by_tiles({job.b, job.a, job.metric, {job.output.data, rows, false}}, execution);
  const std::unique_ptr<double[]> swapped(new double[rows * columns]);
  run_by_tiles({job.b, job.a, job.metric, {swapped.get(), rows, false}}, execution);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) job.output.data[i * columns + j] = swapped[j * rows + i];
  }
}

}  // namespace

void dense_distances(const DenseRows& a, const DenseRows& b, double p, const Columns& columns,
                     const Output& output, const Execution& execution) {
  const Job job{a, b, {choose_power(p, a, b), p, columns.weights, columns.size()}, output};
  const Index fewest = std::min(a.size(), b.size());
  if (fewest <= std::min(kFewRows, (columns.size() + 1) / 4)) return run_by_pairs(job, execution);
  if (2 * b.size() <= simd().distance.panel_rows && a.size() > b.size())
    return run_swapped(job, execution);
  run_by_tiles(job, execution);
}

}  // namespace seqassoc::distance
