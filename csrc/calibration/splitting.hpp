// The chance that a statistic of independent parts reaches a threshold, by seeded sampling.
//
// Each part is a function of a standard normal variable. Plain draws settle a chance above a few
// percent. A smaller one is a product of conditional chances: the top fifth of the draws seed
// Markov chains that stay above their level, whose draws give the next level (Au and Beck, 2001).
// Such chains seldom find a rare jump of one part, such as a case among the carriers of a
// singleton. So at each level the draws with an extreme variable are replaced by a weighted sample
// that forces each variable in turn to be extreme.
#pragma once

#include "calibration/loops.hpp"

namespace seqassoc::calibration {

enum class Route { kPlain, kSplit, kExtrapolated };

struct SampledTail {
  double log_chance;
  Route route;
};

SampledTail sampled_tail(const float* tables, Index parts, const Statistic&, double threshold,
                         std::uint64_t seed);

}  // namespace seqassoc::calibration
