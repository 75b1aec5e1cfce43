#include "quadform/davies_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quadform/saddlepoint.hpp"
#include "simd/levels.hpp"

namespace seqassoc::quadform {
namespace {

// Searches stop here, well inside the range of the product of factors.
constexpr double kFarthest = 1e60;

struct Trial {
  double point, excess;
};

// A point where the falling function `excess` is at most 0, within 3% of the first such point.
template <typename Excess>
double first_safe_point(Excess excess, double guess) {
  Trial unsafe{0, HUGE_VAL}, safe{HUGE_VAL, -HUGE_VAL};
  for (double point = guess, leap = 2; safe.point > 1.03 * unsafe.point; leap *= leap) {
    if (point > kFarthest || point < 1 / kFarthest) break;
    const Trial trial{point, excess(point)};
    (trial.excess <= 0 ? safe : unsafe) = trial;
    leap = std::min(leap, 1e8);
    if (std::isinf(safe.point) || unsafe.point == 0) {
      point = trial.excess <= 0 ? point / leap : point * leap;
      continue;
    }
    // Interpolate in log(point), keeping away from the ends so that the bracket always shrinks.
    const double share = unsafe.excess / (unsafe.excess - safe.excess);
    const double kept = std::isnan(share) ? 0.5 : std::clamp(share, 0.15, 0.85);
    point = unsafe.point * std::pow(safe.point / unsafe.point, kept);
  }
  return safe.point;
}

}  // namespace

DaviesBounds::DaviesBounds(const Form& form)
    : form_(form), mirror_(form.negated()), work_(form.size()) {}

// The tail of the integral is at most that of |phi(t)| / (pi t). The function -log|phi| splits into
// a central part, convex in log t, and a noncentral part that only rises; so past u it grows at
// least as fast as the central part's slope there, and the integral is |phi(u)| / (pi slope).
double DaviesBounds::log_truncation_error(double u, double variance) {
  ++evaluations;
  double slope = variance * u * u, decay = slope / 2;
  for (std::size_t j = 0; j < form_.size(); ++j) {
    const double x = work_[j] = 4 * (form_.weights[j] * u) * (form_.weights[j] * u);
    const double saturation = 0.5 * x / (1 + x);
    slope += form_.df[j] * saturation;
    decay += form_.noncentrality[j] * saturation;
  }
  decay += simd().quadform.weighted_log1p_sum(work_.data(), form_.df.data(), form_.size()) / 4;
  return -decay - std::log(kPi * slope);
}

double DaviesBounds::truncation_point(double variance, double error, double guess) {
  const double log_error = std::log(error);
  return first_safe_point([&](double u) { return log_truncation_error(u, variance) - log_error; },
                          guess);
}

// Chernoff's bound: for any c > 0, P(Q > x) <= exp(K(c) - c x). The c that gives the nearest x has
// c K'(c) - K(c) = -log error, but the bound holds wherever the search stops.
TailBound DaviesBounds::tail_bound(int side, double variance, double error) {
  const Form& form = side > 0 ? form_ : mirror_;
  const double added = std::max(variance - form.sigma * form.sigma, 0.0), depth = -std::log(error);
  Tilt tilt(form);
  TailBound best{form.largest == 0 && variance == 0 ? 0 : HUGE_VAL, HUGE_VAL};
  double y = std::sqrt(2 * depth / (form.variance + added));
  for (int iteration = 0; iteration < 40 && y < kFarthest; ++iteration) {
    ++evaluations;
    tilt.move_to(y);
    const double normal = added * tilt.c * tilt.c, cumulant = tilt.cumulant() + normal / 2;
    const double point = (cumulant + depth) / tilt.c;
    if (point < best.point) best = {point, tilt.c};
    const double reached = tilt.first + normal - cumulant, curvature = tilt.second + normal;
    // To second order, the best c would then lower the bound by less than a tenth.
    if (!((reached - depth) * (reached - depth) > 0.2 * curvature)) break;
    const double order = curvature / (reached * (1 + 2 * form.largest * y));
    y *= std::clamp(std::pow(depth / reached, 1 / order), 1e-3, 1e6);
  }
  return best;
}

// The change is an inversion integral with the factor 1 - exp(tau^2 s^2 / 2). Along the ray
// s = r exp(i pi / 4) that factor is at most tau^2 r^2 / 2, terms of the sign opposite to x are at
// most 1, and each other term is at most both 2^(n / 4) and exp(n |weight| Re s), with
// n = df + noncentrality. The first bound serves large weights and the second small ones.
double DaviesBounds::smoothing_cost(double x, double period) {
  ++evaluations;
  if (by_size_.empty()) {
    by_size_.resize(form_.size());
    std::iota(by_size_.begin(), by_size_.end(), 0);
    std::sort(by_size_.begin(), by_size_.end(), [&](std::size_t a, std::size_t b) {
      return std::abs(form_.weights[a]) < std::abs(form_.weights[b]);
    });
  }
  auto order = [&](std::size_t j) {
    return form_.weights[j] * x > 0 ? form_.df[j] + form_.noncentrality[j] : 0;
  };
  double large_order = 0, room = std::abs(x), best = HUGE_VAL;
  for (std::size_t j : by_size_) large_order += order(j);
  auto consider = [&] {
    if (room <= 0 || large_order > 400) return;  // 2^100 is of no use
    const double farther = period > 0 ? 1 / (period * (room + period / 2)) : 0;
    best = std::min(best, std::exp2(large_order / 4) * (1 / (room * room) + farther) / kPi);
  };
  consider();
  for (std::size_t j : by_size_) {
    if (order(j) == 0) continue;
    large_order -= order(j);
    room -= std::abs(form_.weights[j]) * order(j);
    consider();
  }
  return best;
}

}  // namespace seqassoc::quadform
