#pragma once

#include "calibration/loops.hpp"

namespace seqassoc::calibration {

// log P(|S| >= observed) for S, the sum of the terms and of a normal variable with this variance,
// by the saddlepoint approximation. On a lattice it is near the mid-p value. NaN if too few events
// make up a tail for the approximation to hold.
double log_two_sided_tail(const CountTerms& terms, double normal_variance, double observed);

}  // namespace seqassoc::calibration
