#pragma once

#include <vector>

#include "quadform/form.hpp"

namespace seqassoc::quadform {

// The cumulant generating function K at a real point c between 0 and its first singularity 1 / m,
// where m is twice the largest weight. The point is given as y = c / (1 - m c), which runs over
// (0, infinity) and keeps its digits at both ends.
class Tilt {
 public:
  explicit Tilt(const Form& form) : form_(form), slopes(form.size()), ratios(form.size()) {}

  void move_to(double y);
  double cumulant() const;  // K(c)

 private:
  const Form& form_;

 public:
  std::vector<double> slopes;  // b = 2 w c / (1 - 2 w c)
  std::vector<double> ratios;  // 1 + b
  double c = 0;
  double first = 0, second = 0;  // c K'(c) and c^2 K''(c)
};

// Moves near the minimum of K(s) - q s - log s, for q at or above the mean and inside the support.
void find_saddlepoint(const Form& form, double q, Tilt& tilt);

}  // namespace seqassoc::quadform
