#include "calibration/splitting.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "calibration/population.hpp"

namespace seqassoc::calibration {
namespace {

// Plain draws stop at this many hits, for a relative error of 10% at most.
constexpr int kEnoughHits = 100;
constexpr double kKeptShare = 0.2;
// A level is the last if this share of it reaches the threshold.
constexpr double kFinalShare = 0.08;
// The tables end at a chance of 1e-15, and the chains mix ever more slowly.
constexpr double kSmallestChance = 1e-11;
constexpr std::size_t kMostLevels = 40;

struct Level {
  double value, log_chance;
};

// Continues -log chance as a power of the statistic's excess over the first level. The power lies
// between that of a Poisson tail and that of a normal one.
double extrapolate(const std::vector<Level>& levels, double threshold) {
  const Level first = levels.front(), middle = levels[levels.size() / 2], last = levels.back();
  if (!(first.value < middle.value && middle.value < last.value)) return last.log_chance;
  auto excess = [&](double value) { return (value - first.value) / (last.value - first.value); };
  const double fall = (first.log_chance - middle.log_chance) / (first.log_chance - last.log_chance);
  const double power = std::clamp(std::log(fall) / std::log(excess(middle.value)), 0.55, 1.0);
  return last.log_chance + (last.log_chance - middle.log_chance) *
                               (std::pow(excess(threshold), power) - 1) /
                               (1 - std::pow(excess(middle.value), power));
}

}  // namespace

SampledTail sampled_tail(const float* tables, Index parts, const Statistic& statistic,
                         double threshold, std::uint64_t seed) {
  Population population(tables, parts, statistic, seed);
  if (population.draw_plainly(threshold, kEnoughHits) >= kEnoughHits / 2) {
    return {std::log(population.mass_from(threshold)), Route::kPlain};
  }

  std::vector<Level> levels;
  for (double level = -HUGE_VAL, chance = 1;;) {
    population.force_extremes(level, chance);
    const double total = population.mass_from(-HUGE_VAL), hit = population.mass_from(threshold);
    level = population.upper_quantile(kKeptShare * total);
    if (hit >= kFinalShare * total || level >= threshold) return {std::log(hit), Route::kSplit};
    chance = population.keep_above(level);
    // Nothing lies above the statistic's largest value, so that bounds the chance.
    if (chance == 0) return {std::log(population.mass_from(level)), Route::kSplit};
    levels.push_back({level, std::log(chance)});
    if (chance < kSmallestChance || levels.size() == kMostLevels) {
      return {extrapolate(levels, threshold), Route::kExtrapolated};
    }
    population.regrow(level, chance);
  }
}

}  // namespace seqassoc::calibration
