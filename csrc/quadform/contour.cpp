// P(Q > q) is the integral of exp(K(s) - q s) / (2 pi i s) up any line right of 0. Through the
// saddlepoint c the integrand has one sign where it is large, so the trapezoid rule keeps relative
// accuracy however small the tail is. With s = c (1 + z), z runs along a hyperbola that leans
// toward the side where the integrand decays.
#include "quadform/contour.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/errors.hpp"
#include "quadform/saddlepoint.hpp"
#include "simd/levels.hpp"

namespace seqassoc::quadform {
namespace {

constexpr double kFirstStep = 0.09;
constexpr double kLastNode = 150;      // keeps |z| within the range of the product of factors
constexpr double kNegligible = 1e-11;  // the integrand starts at about 1
constexpr double kRunaway = 1e3;       // beyond this, cancellation would cost digits
constexpr int kMaxHalvings = 6;

Exponent exponent_at(const Form& form, double q, const Tilt& tilt) {
  Exponent exponent;
  if (form.largest > 0) exponent.positive.reserve(form.size());
  if (form.smallest < 0) exponent.negative.reserve(form.size());
  for (std::size_t j = 0; j < form.size(); ++j) {
    exponent.add(tilt.slopes[j], form.df[j], 0.5 * form.noncentrality[j] * tilt.ratios[j]);
  }
  exponent.quadratic = 0.5 * (form.sigma * tilt.c) * (form.sigma * tilt.c);
  exponent.linear = 2 * exponent.quadratic - q * tilt.c;
  return exponent;
}

// +1 if the integrand falls to the right, judged where it first oscillates in earnest.
double downhill_side(const Form& form, const Tilt& tilt, double linear, double width) {
  double gradient = 0;
  for (double y = 4 * width; y < 1e12 * width; y *= 4) {
    gradient = linear - 1 / (1 + y * y);
    for (std::size_t j = 0; j < form.size(); ++j) {
      const double b = tilt.slopes[j], damping = 1 / (1 + (b * y) * (b * y));
      const double shift = form.noncentrality[j] * tilt.ratios[j] * (2 * damping - 1);
      gradient += 0.5 * b * damping * (form.df[j] + shift);
    }
    if (std::abs(gradient) * y > 6) break;
  }
  return gradient < 0 ? 1 : -1;
}

// The hyperbola keeps clear of the nearest singularity on each side: 1 / b, or the pole at -1.
Hyperbola make_path(const Tilt& tilt, double width, double angle) {
  double right = 0, left = 1;
  for (double slope : tilt.slopes) right = std::max(right, slope);
  const double sine = std::sin(angle), lean = std::abs(sine);
  const double near = angle > 0 ? right : left, far = angle > 0 ? left : right;
  const double scale = 1 / std::max({0.4 / width, near * (1 - lean), far * (2 * lean + 0.25)});
  return {scale, sine, std::cos(angle)};
}

struct NodeSums {
  double even = 0, odd = 0;
};

// Nothing if the integrand grows or fails to die out.
std::optional<NodeSums> sum_nodes(const Exponent& exponent, const Hyperbola& path, double first,
                                  double step) {
  NodeSums sums;
  for (int k = 0; first + k * step < kLastNode; k += kNodesPerBatch) {
    const NodeBatch batch = simd().quadform.contour_nodes(exponent, path, first + k * step, step);
    for (int i = 0; i < kNodesPerBatch; ++i) {
      if (!(batch.squared_size[i] < kRunaway * kRunaway)) return std::nullopt;
      (i % 2 ? sums.odd : sums.even) += batch.real[i];
      if (batch.squared_size[i] < kNegligible * kNegligible) return sums;
    }
  }
  return std::nullopt;
}

// The trapezoid rule converges geometrically, so agreement with the rule of twice the step to
// 1e-6 leaves an error below 1e-10.
std::optional<double> integrate(const Exponent& exponent, const Hyperbola& path) {
  double step = kFirstStep, tolerance = 1e-6;
  std::optional<NodeSums> sums = sum_nodes(exponent, path, 0, step);
  if (!sums) return std::nullopt;
  double coarse = sums->even - path.cosine / 2, between = sums->odd;
  for (int halvings = 0; std::abs(coarse - between) > tolerance * (coarse + between); ++halvings) {
    if (halvings == kMaxHalvings) return std::nullopt;
    sums = sum_nodes(exponent, path, step / 2, step);
    if (!sums) return std::nullopt;
    coarse += between;
    between = sums->even + sums->odd;
    step /= 2;
    tolerance = 1e-7;
  }
  return path.scale * step * (coarse + between) / kPi;
}

// For q at or above the mean, in the form's own scale.
double log_upper_tail(const Form& form, double q) {
  if (std::isinf(q) || (form.never_positive() && q >= 0)) return -HUGE_VAL;
  Tilt tilt(form);
  find_saddlepoint(form, q, tilt);
  const double log_bound = tilt.cumulant() - q * tilt.c;
  // So far out, the integral's logarithm is below 1e-11 of this Chernoff bound.
  if (log_bound < -1e13) return log_bound;
  if (std::isinf(q * tilt.c)) return -HUGE_VAL;

  const Exponent exponent = exponent_at(form, q, tilt);
  const double width = 1 / std::sqrt(tilt.second + 1);
  const double side = downhill_side(form, tilt, exponent.linear, width);
  for (double angle : {0.45, -0.45, 0.15, -0.15, 0.03, -0.03}) {
    if (auto integral = integrate(exponent, make_path(tilt, width, side * angle))) {
      return std::min(log_bound + std::log(*integral), 0.0);
    }
  }
  throw NotConverged("the contour integral did not converge for these weights and df");
}

double log_complement(double log_p) {
  return log_p < -0.693 ? std::log1p(0 - std::exp(log_p)) : std::log(-std::expm1(log_p));
}

}  // namespace

LogTails log_tails(const Form& form, double q) {
  if (std::isnan(q)) return {q, q};
  if (form.is_zero()) return q < 0 ? LogTails{0, -HUGE_VAL} : LogTails{-HUGE_VAL, 0};
  q /= form.scale;
  if (q >= form.mean) {
    const double upper = log_upper_tail(form, q);
    return {upper, log_complement(upper)};
  }
  const double lower = log_upper_tail(form.negated(), -q);
  return {log_complement(lower), lower};
}

}  // namespace seqassoc::quadform
