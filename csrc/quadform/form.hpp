#pragma once

#include <vector>

#include "common/matrix.hpp"

namespace seqassoc::quadform {

// A checked quadratic form without its null terms, divided by `scale` so that the largest of
// |weights| and sigma is 1.
struct Form {
  std::vector<double> weights, df, noncentrality;
  double sigma = 0, scale = 0;
  double mean = 0, variance = 0;
  double largest = 0, smallest = 0;  // of the weights and 0

  explicit Form(const seqassoc_form& source);

  Form negated() const;
  std::size_t size() const { return weights.size(); }
  bool is_zero() const { return scale == 0; }
  bool never_positive() const { return largest == 0 && sigma == 0; }
  bool never_negative() const { return smallest == 0 && sigma == 0; }
};

}  // namespace seqassoc::quadform
