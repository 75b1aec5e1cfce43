#include "quadform/saddlepoint.hpp"

#include <algorithm>
#include <cmath>

#include "simd/levels.hpp"

namespace seqassoc::quadform {

void Tilt::move_to(double y) {
  const double m = 2 * form_.largest, stretch = 1 + m * y;
  c = y / stretch;
  first = second = (form_.sigma * c) * (form_.sigma * c);
  for (std::size_t j = 0; j < form_.size(); ++j) {
    const double twice = 2 * form_.weights[j], inverse = 1 / (1 + (m - twice) * y);
    const double slope = slopes[j] = twice * y * inverse, ratio = ratios[j] = stretch * inverse;
    const double shift = form_.noncentrality[j] * ratio;
    first += 0.5 * slope * (form_.df[j] + shift);
    second += slope * slope * (0.5 * form_.df[j] + shift);
  }
}

double Tilt::cumulant() const {
  // log(1 + b) loses digits as b nears -1, and -log(1 - 2 w c) as b grows, so the sign decides.
  const std::size_t size = form_.size();
  std::vector<double> work(2 * size);
  double total = (form_.sigma * c) * (form_.sigma * c);
  for (std::size_t j = 0; j < size; ++j) {
    work[j] = slopes[j] > 0 ? slopes[j] : -2 * form_.weights[j] * c;
    work[size + j] = slopes[j] > 0 ? form_.df[j] : -form_.df[j];
    total += form_.noncentrality[j] * slopes[j];
  }
  return 0.5 * (total + simd().quadform.weighted_log1p_sum(work.data(), work.data() + size, size));
}

void find_saddlepoint(const Form& form, double q, Tilt& tilt) {
  const double m = 2 * form.largest, excess = q - form.mean;
  // Past this, the cube of a slope would overflow; c is then 1 / m to every digit.
  const double limit = std::min(1e100 / m, 1e307);
  const double gaussian = (excess + std::hypot(excess, 2 * std::sqrt(form.variance))) / 2;
  double y = std::min(gaussian / form.variance, limit);
  double low = 0, high = HUGE_VAL, leap = 2;
  for (int iteration = 0; iteration < 200; ++iteration) {
    tilt.move_to(y);
    const double slope = tilt.first - q * tilt.c - 1, curvature = tilt.second + 1;
    // Any point this close, in units of the saddle's width, gives a well-behaved integrand.
    if (std::abs(slope) < 0.05 * std::sqrt(curvature)) return;
    (slope < 0 ? low : high) = y;
    if (low >= limit || low > high * (1 - 1e-14)) return;
    double next = y * (1 - slope / curvature * (1 + m * y));
    // Newton's method can crawl across many orders of magnitude, so every fourth step is a leap.
    if (!(next > low && next < high) || iteration % 4 == 3) {
      leap = std::min(leap * leap, 1e60);
      next = low == 0           ? high / leap
             : std::isinf(high) ? low * leap
                                : std::sqrt(low) * std::sqrt(high);
    }
    y = std::min(next, limit);
  }
}

}  // namespace seqassoc::quadform
