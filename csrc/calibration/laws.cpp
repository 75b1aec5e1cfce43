#include "calibration/laws.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace seqassoc::calibration {
namespace {

// A finer lattice changes nothing that matters, and costs more terms.
constexpr double kFinestStep = 0.15;
// On such a lattice, the Cornish-Fisher series is within 0.05 deviations up to this skewness.
constexpr double kSeriesSkewness = 0.2;
constexpr std::size_t kLongestSupport = 4096;

double cell_centre(int cell) { return (cell + 0.5 - kCells / 2) / kCellsPerUnit; }

// The chance of lying beyond each cell of the table's upper half.
const std::array<double, kCells / 2>& cell_tails() {
  static const auto tails = [] {
    std::array<double, kCells / 2> values;
    for (int i = 0; i < kCells / 2; ++i) values[i] = normal_tail(cell_centre(kCells / 2 + i));
    return values;
  }();
  return tails;
}

std::vector<double> successes(const Law& law) {
  std::vector<double> masses(law.trials + 1);
  masses[0] = 1;
  for (Index trial = 0; trial < law.trials; ++trial) {
    const double chance = law.skewness < 0 ? 1 - law.chances[trial] : law.chances[trial];
    for (Index k = trial + 1; k > 0; --k) masses[k] += chance * (masses[k - 1] - masses[k]);
    masses[0] *= 1 - chance;
  }
  return masses;
}

// The three families share one recursion (Katz, 1965). The masses are not normalised.
std::vector<double> counts(double skewness, double step) {
  const double excess = (skewness / step - 1) / 2, mean = 1 / (step * step * (1 + excess));
  std::vector<double> masses{1};
  double largest = 1;
  while (masses.size() < kLongestSupport) {
    const double k = masses.size() - 1, room = mean + excess * k;
    if (room <= 1e-9 * mean || masses.back() < 1e-18 * largest) break;
    masses.push_back(masses.back() * room / ((1 + excess) * (k + 1)));
    largest = std::max(largest, masses.back());
  }
  return masses;
}

void tabulate_masses(const std::vector<double>& masses, double sign, float* table) {
  double total = 0, mean = 0, variance = 0;
  const Index size = masses.size();
  for (Index k = 0; k < size; ++k) total += masses[k], mean += k * masses[k];
  mean /= total;
  for (Index k = 0; k < size; ++k) variance += (k - mean) * (k - mean) * masses[k] / total;
  const double scale = variance > 0 ? sign / std::sqrt(variance) : 0;
  const auto& tails = cell_tails();
  // Each half is filled from its own end, so that small tails keep their digits.
  for (const int direction : {1, -1}) {
    auto filled = tails.rbegin();
    double beyond = 0;
    for (Index k = direction > 0 ? 0 : size - 1; filled != tails.rend(); k += direction) {
      beyond += masses[k] / total;
      const auto reached = std::upper_bound(filled, tails.rend(), beyond);
      const Index done = filled - tails.rbegin(), count = reached - filled;
      std::fill_n(table + (direction > 0 ? done : kCells - done - count), count,
                  scale * (k - mean));
      filled = reached;
    }
  }
}

void tabulate_series(double skewness, double step, double sign, float* table) {
  const double kurtosis = (3 * skewness * skewness - step * step) / 2;
  const double cubic = kurtosis / 24 - skewness * skewness / 18;
  const float a = -sign * skewness / 6, d = sign * cubic;
  const float b = sign * (1 - kurtosis / 8 + 5 * skewness * skewness / 36);
  for (int cell = 0; cell < kCells; ++cell) {
    const float x = (cell + 0.5f - kCells / 2) / kCellsPerUnit;
    table[cell] = a + x * (b + x * (x * d - a));
  }
}

}  // namespace

double normal_tail(double z) { return std::erfc(z * std::sqrt(0.5)) / 2; }

void tabulate(const Law& law, float* table) {
  const double sign = law.skewness < 0 ? -1 : 1, skewness = std::abs(law.skewness);
  if (law.trials > 0) return tabulate_masses(successes(law), sign, table);
  if (law.step < kFinestStep && skewness < kSeriesSkewness) {
    return tabulate_series(skewness, law.step, sign, table);
  }
  const double step = std::max({law.step, kFinestStep, skewness / 100});
  tabulate_masses(counts(skewness, step), sign, table);
}

}  // namespace seqassoc::calibration
