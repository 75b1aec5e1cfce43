// Two rows that share no column have the sum of their own powers. Only the pairs that do share one
// are visited, through an index by column, so rare variants cost their carriers.
#include <numeric>

#include "distance/pairs.hpp"

namespace seqassoc::distance {
namespace {

// A sum below this share of the rows' own totals has lost digits, and is computed again directly.
constexpr double kCancelled = 1e-3;
// A visit to a shared column costs about as much as this many dense differences.
constexpr double kCostOfSharing = 40;

// |x|^p, by table for hard calls.
class PowerOf {
 public:
  explicit PowerOf(double p) : p_(p), table_{0, 1, std::exp2(p)} {}

  double operator()(double x) const {
    x = std::abs(x);
    if (p_ == 1) return x;
    if (p_ == 2) return x * x;
    return is_hard_call(x) ? table_[static_cast<int>(x)] : std::pow(x, p_);
  }

 private:
  double p_, table_[3];
};

std::vector<Index> column_counts(const SparseRows& rows, Index columns) {
  std::vector<Index> counts(columns);
  for (std::int32_t k : rows.column) ++counts[k];
  return counts;
}

struct ColumnIndex {
  struct Entry {
    Index row;
    double value, power;
  };
  std::vector<Index> start;
  std::vector<Entry> entries;

  ColumnIndex(const SparseRows& rows, std::vector<Index> counts, const PowerOf& power)
      : start(counts.size() + 1), entries(rows.value.size()) {
    std::partial_sum(counts.begin(), counts.end(), start.begin() + 1);
    for (Index j = 0; j < rows.size(); ++j) {
      for (Index e = rows.start[j]; e < rows.start[j + 1]; ++e) {
        const Index k = rows.column[e];
        entries[start[k + 1] - counts[k]--] = {j, rows.value[e], power(rows.value[e])};
      }
    }
  }
};

class SparseJob {
 public:
  SparseJob(const SparseRows& a, const SparseRows& b, std::vector<Index> b_counts, double p,
            const Columns& columns, const Output& output)
      : a_(a),
        b_(b),
        p_(p),
        power_(p),
        weights_(columns.weights),
        output_(output),
        index_(b, std::move(b_counts), power_),
        b_totals_(b.size()) {
    for (Index j = 0; j < b.size(); ++j) b_totals_[j] = total(b, j);
  }

  void fill_row(Index i) const {
    const Index first = output_.first_column(i), count = b_.size() - first;
    const double own = total(a_, i), *totals = b_totals_.data() + first;
    double* sums = output_.at(i, first);
    auto scaled = [&](Index offset) {
      return scaled_distance(p_, [&](auto add) { merge(i, first + offset, add); });
    };
    if (std::isinf(p_)) {
      for (Index j = 0; j < count; ++j)
        sums[j] = std::isnan(totals[j]) ? totals[j] : std::max(own, totals[j]);
      for_each_shared(i, [&](Index j, double, double, const auto&) { sums[j] = -1; });
      for_each_shared(i, [&](Index j, double, double, const auto&) {
        if (sums[j] < 0) sums[j] = scaled(j);
      });
      return;
    }
    for (Index j = 0; j < count; ++j) sums[j] = own + totals[j];
    for_each_shared(i, [&](Index j, double weight, double value, const ColumnIndex::Entry& other) {
      sums[j] += weight * (power_(value - other.value) - power_(value) - other.power);
    });
    for (Index j = 0; j < count; ++j) {
      if (sums[j] >= kCancelled * (own + totals[j])) continue;
      double sum = 0;
      merge(i, first + j, [&](double weight, double d) { sum += weight * power_(d); });
      sums[j] = sum;
    }
    finish(p_, sums, count, scaled);
  }

 private:
  // A row's sum of powers against a row of zeros; for infinite p, its distance.
  double total(const SparseRows& rows, Index i) const {
    auto visit = [&](auto add) {
      for (Index e = rows.start[i]; e < rows.start[i + 1]; ++e) {
        add(weights_[rows.column[e]], rows.value[e]);
      }
    };
    if (std::isinf(p_)) return scaled_distance(p_, visit);
    double sum = 0;
    visit([&](double weight, double value) { sum += weight * power_(value); });
    return sum;
  }

  // Calls visit(place in the output row, weight, value in row i, entry of b) for shared columns.
  template <typename Visit>
  void for_each_shared(Index i, Visit visit) const {
    const Index first = output_.first_column(i);
    for (Index e = a_.start[i]; e < a_.start[i + 1]; ++e) {
      const Index k = a_.column[e];
      const double weight = weights_[k], value = a_.value[e];
      for (Index other = index_.start[k + 1] - 1;
           other >= index_.start[k] && index_.entries[other].row >= first; --other) {
        visit(index_.entries[other].row - first, weight, value, index_.entries[other]);
      }
    }
  }

  // Calls add(weight, difference) for each column that either row has.
  template <typename Add>
  void merge(Index i, Index j, Add add) const {
    Index x = a_.start[i], y = b_.start[j];
    const Index x_end = a_.start[i + 1], y_end = b_.start[j + 1];
    while (x < x_end || y < y_end) {
      const bool in_a = y == y_end || (x < x_end && a_.column[x] <= b_.column[y]);
      const bool in_b = x == x_end || (y < y_end && b_.column[y] <= a_.column[x]);
      add(weights_[in_a ? a_.column[x] : b_.column[y]],
          (in_a ? a_.value[x] : 0) - (in_b ? b_.value[y] : 0));
      x += in_a;
      y += in_b;
    }
  }

  const SparseRows &a_, &b_;
  double p_;
  PowerOf power_;
  const double* weights_;
  Output output_;
  ColumnIndex index_;
  std::vector<double> b_totals_;
};

}  // namespace

bool sparse_distances(const SparseRows& a, const SparseRows& b, double p, const Columns& columns,
                      const Output& output, const Execution& execution) {
  const std::vector<Index> a_counts = column_counts(a, columns.size());
  std::vector<Index> b_counts = column_counts(b, columns.size());
  double shared = 0;
  for (Index k = 0; k < columns.size(); ++k)
    shared += static_cast<double>(a_counts[k]) * b_counts[k];
  if (kCostOfSharing * shared > static_cast<double>(a.size()) * b.size() * columns.size())
    return false;

  const SparseJob job(a, b, std::move(b_counts), p, columns, output);
  constexpr Index rows_per_task = 16;
  for_each_task(ceil_divide(a.size(), rows_per_task), execution, [&](Index task) {
    const Index first = task * rows_per_task;
    for (Index i = first; i < std::min(first + rows_per_task, a.size()); ++i) job.fill_row(i);
  });
  return true;
}

}  // namespace seqassoc::distance
