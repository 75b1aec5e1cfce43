// Standardised distributions, tabulated as functions of a standard normal variable.
#pragma once

#include <vector>

#include "calibration/loops.hpp"

namespace seqassoc::calibration {

// The binomial, Poisson or negative binomial law with this skewness, whose possible values lie
// `step` standard deviations apart. A step of 0 gives their continuous limit. If `chances` is not
// empty, the law is instead that of the number of successes in trials with those chances.
struct Law {
  double skewness, step;
  const double* chances;
  Index trials;
};

// Writes kCells values. Each law's longer tail is at the end, whichever its sign.
void tabulate(const Law& law, float* table);

double normal_tail(double z);

}  // namespace seqassoc::calibration
