#include "quadform/quantile.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "quadform/contour.hpp"

namespace seqassoc::quadform {
namespace {

struct Trial {
  double q, miss;
};

// The geometric mean bisects across orders of magnitude as well as within one.
double middle(double a, double b) {
  if (std::min(a, b) < 0 && std::max(a, b) > 0) return 0;
  const double tiny = std::numeric_limits<double>::min();
  return std::copysign(std::sqrt(std::abs(a) + tiny) * std::sqrt(std::abs(b) + tiny), a + b);
}

// The Illinois method, with a bisection whenever three steps have not cut the miss tenfold.
template <typename Function>
double refine(Function miss, Trial a, Trial b) {
  double target = HUGE_VAL;
  // The tails are right to about 1e-11, so a closer root would mean nothing.
  for (int iteration = 0; iteration < 400 && std::abs(b.miss) > 1e-12; ++iteration) {
    auto inside = [&](double q) { return q > std::min(a.q, b.q) && q < std::max(a.q, b.q); };
    double q = b.q - b.miss / (b.miss - a.miss) * (b.q - a.q);
    if (!inside(q) || (iteration % 3 == 2 && std::abs(b.miss) > target)) q = middle(a.q, b.q);
    if (!inside(q)) break;
    if (iteration % 3 == 0) target = std::abs(b.miss) / 10;
    const Trial next{q, miss(q)};
    a = (next.miss < 0) != (b.miss < 0) ? b : Trial{a.q, a.miss / 2};
    b = next;
  }
  return b.q;
}

}  // namespace

double upper_quantile(const Form& form, double probability) {
  if (!(probability >= 0 && probability <= 1)) return std::numeric_limits<double>::quiet_NaN();
  if (form.is_zero()) return 0;
  if (probability == 0) return form.never_positive() ? 0 : HUGE_VAL;
  if (probability == 1) return form.never_negative() ? 0 : -HUGE_VAL;
  // A rising map from the real line onto the support, logarithmic toward each end.
  auto point = [&](double t) {
    if (form.never_negative()) return form.scale * form.mean * std::exp(t);
    if (form.never_positive()) return form.scale * form.mean * std::exp(-t);
    return form.scale * (form.mean + std::sqrt(form.variance) * std::sinh(t));
  };
  const double log_odds = std::log(probability) - std::log1p(-probability);
  auto miss = [&](double q) {
    const LogTails tails = log_tails(form, q);
    return log_odds - (tails.upper - tails.lower);
  };
  Trial inner{point(0), miss(point(0))}, outer = inner;
  for (double t = inner.miss > 0 ? -1 : 1; inner.miss * outer.miss > 0; t *= 2) {
    if (std::abs(t) > 2048) return outer.q;  // the quantile is beyond the range of a double
    inner = outer;
    outer = {point(t), miss(point(t))};
  }
  return refine(miss, inner, outer);
}

}  // namespace seqassoc::quadform
