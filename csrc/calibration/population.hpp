// Weighted draws of the normal variables behind a statistic's parts.
#pragma once

#include <cstdint>
#include <vector>

#include "calibration/loops.hpp"

namespace seqassoc::calibration {

// SplitMix64, which gives the same stream on every platform.
struct Random {
  std::uint64_t state;

  std::uint64_t bits();
  double uniform() { return ((bits() >> 11) + 0.5) * 0x1p-53; }
};

class Population {
 public:
  Population(const float* tables, Index parts, const Statistic&, std::uint64_t seed);

  Index size() const { return weights_.size(); }
  // Draws until `enough` reach the threshold or the population is full; returns how many do.
  Index draw_plainly(double threshold, int enough);
  // Replaces the draws with a variable too extreme to be common at a level of this chance.
  void force_extremes(double level, double chance);
  double mass_from(double value) const;
  // The lowest value that has no more than this mass above it.
  double upper_quantile(double mass) const;
  // Picks the starts of the next chains among the draws above the level, and returns their mass.
  double keep_above(double level);
  // Replaces the draws by those of the chains.
  void regrow(double level, double chance);

 private:
  // A block has a row for each variable, one for the statistic and one for the largest variable.
  using Block = std::vector<Row>;

  Block& add_block();
  void move(const Block& from, float spread, Block& to);
  void evaluate(Block& block);
  void advance(Block& block, double level);
  float value(Index draw) const { return blocks_[draw / kDraws][parts_].value[draw % kDraws]; }

  const float* tables_;
  const Index parts_;
  const Statistic statistic_;
  const Loops& loops_;
  Random random_;
  float spread_ = 0.6f;
  double counted_share_ = 1;
  std::vector<Block> blocks_, starts_;
  std::vector<double> weights_;
  Block origin_, proposal_, work_;
  std::vector<std::uint16_t> offsets_;
};

}  // namespace seqassoc::calibration
