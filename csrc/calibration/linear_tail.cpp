#include "calibration/linear_tail.hpp"

#include <algorithm>
#include <cmath>

#include "calibration/laws.hpp"
#include "simd/levels.hpp"

namespace seqassoc::calibration {
namespace {

// A tail whose bound is this far below the other, in logarithms, is left out.
constexpr double kNegligible = 4.5;

struct Tail {
  double log_bound, log_chance;  // the chance is NaN unless the approximation holds
};

double log_normal_tail(double z) {
  if (z < 30) return std::log(normal_tail(z));
  return -z * z / 2 - std::log(std::sqrt(2 * kPi) * (z + 1 / z));
}

// Barndorff-Nielsen's r*. It needs a tilted distribution that is not squeezed against the end of
// its range, and either several events or events of one size.
Tail approximate(const Cumulants& at, double tilt, double log_bound) {
  const double root = std::sqrt(-2 * log_bound);
  double ratio = std::abs(tilt) * std::sqrt(at.curvature) / root;
  const bool several = at.curvature * at.curvature >= 2.5 * at.fourth;
  const double unevenness = at.fourth * at.curvature / (at.third * at.third);
  if (!(ratio > 0.6 && (several || unevenness < 1.15))) return {log_bound, NAN};
  // On a lattice, this turns an integral over the tail into a sum with half of its first term.
  const double half_step = std::abs(tilt) * at.fourth / at.third / 2;
  if ((!several || unevenness < 1.02) && half_step > 0) ratio *= std::tanh(half_step) / half_step;
  return {log_bound, log_normal_tail(root + std::log(ratio) / root)};
}

// Newton's method within a bracket. It gives up once the Chernoff bound is below `floor`.
Tail tail_beyond(const CountTerms& terms, double normal_variance, double variance, double point,
                 double floor) {
  double near = 0, far = std::copysign(HUGE_VAL, point), log_bound = 0;
  double tilt = std::clamp(point / variance, -8 / std::sqrt(variance), 8 / std::sqrt(variance));
  for (int iteration = 0; iteration < 100 && log_bound > floor; ++iteration) {
    Cumulants at = simd().calibration.cumulants(terms, tilt);
    at.value += normal_variance * tilt * tilt / 2;
    at.slope += normal_variance * tilt;
    at.curvature += normal_variance;
    const bool exists = std::isfinite(at.value) && std::isfinite(at.curvature);
    const double miss = at.slope - point;
    if (exists) log_bound = std::min(log_bound, at.value - tilt * point);
    if (exists && miss * miss < 1e-10 * at.curvature) return approximate(at, tilt, log_bound);
    (exists && miss * point < 0 ? near : far) = tilt;
    // The slope grows exponentially, so from far above it is its logarithm that is near a line.
    const double gap = miss / point > 1 ? at.slope * std::log(at.slope / point) : miss;
    const double next = tilt - gap / at.curvature, limit = std::isinf(far) ? 4 * tilt : far;
    tilt = exists && (next - near) * (limit - next) > 0 ? next : (near + limit) / 2;
  }
  return {log_bound, NAN};
}

}  // namespace

double log_two_sided_tail(const CountTerms& terms, double normal_variance, double observed) {
  double variance = normal_variance, skew = 0;
  for (Index i = 0; i < terms.size; ++i) {
    const double c = terms.coefficient[i], share = c * c * terms.mean[i] * (1 + terms.excess[i]);
    variance += share, skew += share * c * (1 + 2 * terms.excess[i]);
  }
  const double point = std::copysign(observed, skew);
  const double longer = tail_beyond(terms, normal_variance, variance, point, -1e9).log_chance;
  if (std::isnan(longer)) return NAN;
  const Tail other = tail_beyond(terms, normal_variance, variance, -point, longer - kNegligible);
  if (other.log_bound <= longer - kNegligible) return longer;
  const double gap = std::abs(longer - other.log_chance);
  return std::isnan(gap) ? NAN : std::max(longer, other.log_chance) + std::log1p(std::exp(-gap));
}

}  // namespace seqassoc::calibration
