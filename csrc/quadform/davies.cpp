// Davies' method. With phi the characteristic function and u = (k + 1/2) step,
//   P(Q > q) = 1/2 + sum over k of Im[phi(u) exp(-i u q)] / (pi (k + 1/2)),
// up to the mass of Q farther than 2 pi / step from q and the tail of the sum. Where phi decays
// slowly, a small normal variable is added to Q. Its effect is either negligible or is integrated
// apart, with a far coarser step. Every source of error draws on one budget.
#include "quadform/davies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "quadform/davies_bounds.hpp"
#include "simd/levels.hpp"

namespace seqassoc::quadform {
namespace {

enum Fault { kNone, kTooManyTerms, kRoundOff, kBadParameters, kNoParameters };
enum Trace { kMagnitude, kTerms, kIntegrations, kStep, kTruncation, kSmoothing, kEvaluations };

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
// Shares of the accuracy. Smoothing, when it is used, takes its share from truncation.
constexpr double kRoundOffShare = 0.05, kAliasingShare = 0.1;
// Below this many terms, the search for a convergence factor costs more than it could save.
constexpr double kFewTerms = 200;

class Inversion {
 public:
  Inversion(const Form& form, double q, double max_terms, double accuracy,
            const Execution& execution)
      : form_(form),
        bounds_(form),
        execution_(execution),
        q_(q),
        max_terms_(max_terms),
        accuracy_(accuracy),
        budget_((1 - kRoundOffShare - kAliasingShare) * accuracy),
        variance_(form.sigma * form.sigma) {}

  seqassoc_davies_result run() {
    result_.ifault = solve();
    if (result_.ifault == kNone && round_off() > kRoundOffShare * accuracy_) {
      result_.ifault = kRoundOff;
    }
    const bool usable = result_.ifault == kNone || result_.ifault == kRoundOff;
    result_.sf = usable ? std::clamp(result_.sf, 0.0, 1.0) : kNaN;
    result_.trace[kStep] /= form_.scale;
    result_.trace[kTruncation] /= form_.scale;
    result_.trace[kSmoothing] *= form_.scale;
    result_.trace[kEvaluations] = bounds_.evaluations;
    return result_;
  }

 private:
  Fault solve() {
    if (!find_period()) return kNone;
    cutoff_ = bounds_.truncation_point(variance_, budget_, 6 / std::sqrt(form_.variance));
    if (terms(period_) > kFewTerms && smooth_unnoticed() && !find_period()) return kNone;
    if (!std::isfinite(terms(period_))) return kNoParameters;
    while (smooth_and_correct()) {
      if (!find_period()) return kNone;
    }
    if (result_.trace[kTerms] + terms(period_) > max_terms_) return kTooManyTerms;
    result_.trace[kStep] = 2 * kPi / period_;
    result_.trace[kTruncation] = cutoff_;
    result_.sf += 0.5 + integrate(period_, 0);
    return kNone;
  }

  // False if q lies so far out that 0 or 1 is within the budget, which settles the answer.
  bool find_period() {
    const double aliasing = kAliasingShare * accuracy_, slack = std::log1p(budget_ / aliasing);
    const int likelier_side = q_ > form_.mean ? 1 : -1;
    period_ = 0;
    for (int side : {likelier_side, -likelier_side}) {
      const TailBound bound = bounds_.tail_bound(side, variance_, aliasing);
      const double distance = bound.point - side * q_;
      if (distance <= slack / bound.rate) {
        result_.sf += side < 0;
        return false;
      }
      period_ = std::max(period_, distance);
    }
    return true;
  }

  // The last node is at or past the cutoff, so that the integral bounds the terms left out.
  double terms(double period) const { return std::ceil(cutoff_ * period / (2 * kPi) + 0.5); }

  // Adds as much variance as two thirds of the budget hides, if that shortens the sum.
  bool smooth_unnoticed() {
    const double spent = budget_ * 2 / 3, added = spent / bounds_.smoothing_cost(q_);
    if (!(added > 0) || std::isinf(added)) return false;
    const double guess = std::min(cutoff_, 3 / std::sqrt(added));
    const double cutoff = bounds_.truncation_point(variance_ + added, budget_ - spent, guess);
    if (cutoff >= cutoff_) return false;
    result_.trace[kSmoothing] = std::sqrt(added);
    accept(added, spent, cutoff);
    return true;
  }

  // Adds more variance and integrates the difference that it makes. That difference fades as
  // 1 / x^2, so a short period suffices. The cheapest of a few periods is taken, if any pays.
  bool smooth_and_correct() {
    if (terms(period_) <= kFewTerms) return false;
    const double aliasing = budget_ / 4, truncation = budget_ / 16, spent = aliasing + truncation;
    double best_period = 0, best_added = 0, best_cutoff = 0, best_cost = 0.9 * terms(period_);
    const double shortest = std::max(1.5 * std::abs(q_), 2 * kPi * kFewTerms / cutoff_);
    for (double period = shortest; terms(period) < best_cost; period *= 2) {
      const double added = aliasing / (bounds_.smoothing_cost(q_ + period, period) +
                                       bounds_.smoothing_cost(q_ - period, period));
      if (!(added * cutoff_ * cutoff_ > 1)) continue;
      const double cutoff =
          bounds_.truncation_point(variance_ + added, budget_ - spent, 3 / std::sqrt(added));
      // Later rounds can cut a long main sum again, at about this round's cost for each factor e.
      const double main = cutoff * period_ / (2 * kPi), gain = std::log(cutoff_ / cutoff);
      const double rounds = gain > 0.1 ? std::log(std::max(main / terms(period), 1.0)) / gain : 1e9;
      const double cost = terms(period) + std::min(main, 1.5 * terms(period) * (1 + rounds));
      if (cost >= best_cost) continue;
      best_period = period, best_added = added, best_cutoff = cutoff, best_cost = cost;
    }
    if (best_period == 0) return false;
    const double cutoff = bounds_.truncation_point(variance_, truncation, cutoff_);
    if (result_.trace[kTerms] + cutoff * best_period / (2 * kPi) + 2 > max_terms_) return false;
    cutoff_ = cutoff;
    result_.sf += integrate(best_period, best_added / 2);
    accept(best_added, spent, best_cutoff);
    return true;
  }

  void accept(double added_variance, double spent, double cutoff) {
    variance_ += added_variance;
    budget_ -= spent;
    cutoff_ = cutoff;
  }

  double integrate(double period, double damping) {
    Exponent exponent;
    for (std::size_t j = 0; j < form_.size(); ++j) {
      exponent.add(2 * form_.weights[j], form_.df[j], form_.noncentrality[j] / 2);
    }
    exponent.linear = -q_;
    exponent.quadratic = variance_ / 2;
    // Blocks bound the time between polls, and the growth of rounding error in a long sum.
    constexpr Index block = 4096;
    const Index count = static_cast<Index>(terms(period));
    double total = 0;
    for (Index first = 0; first < count; first += block) {
      if (first > 0) execution_.poll();
      const InversionSum sum = simd().quadform.inversion_sum(exponent, 2 * kPi / period, damping,
                                                             first, std::min(first + block, count));
      total += sum.value / kPi;
      result_.trace[kMagnitude] += sum.magnitude / kPi;
    }
    result_.trace[kTerms] += count;
    result_.trace[kIntegrations] += 1;
    return total;
  }

  // Each term's phase is a difference of sums about as large as |q| u, and the terms fade by
  // u = 1 / sd; the magnitude accounts for the phases that do not cancel.
  double round_off() const {
    if (result_.trace[kIntegrations] == 0) return 0;
    const double cancelled = std::abs(q_) / std::sqrt(form_.variance) + std::sqrt(form_.size());
    return std::numeric_limits<double>::epsilon() * (result_.trace[kMagnitude] + cancelled);
  }

  const Form& form_;
  DaviesBounds bounds_;
  const Execution& execution_;
  const double q_, max_terms_, accuracy_;
  double budget_, variance_, cutoff_ = 0, period_ = 0;
  seqassoc_davies_result result_{};
};

}  // namespace

seqassoc_davies_result davies(const seqassoc_form& source, double q, Index max_terms,
                              double accuracy, const Execution& execution) {
  const seqassoc_davies_result refused{kNaN, kBadParameters, {}};
  if (std::isnan(q) || max_terms < 1 || !(accuracy > 0 && accuracy < 1)) return refused;
  try {
    const Form form(source);
    if (form.is_zero()) return {q < 0 ? 1.0 : 0.0, kNone, {}};
    // Counts of terms are held in doubles, which are exact up to here.
    const double limit = std::min(static_cast<double>(max_terms), 0x1p52);
    return Inversion(form, q / form.scale, limit, accuracy, execution).run();
  } catch (const std::invalid_argument&) {
    return refused;
  }
}

}  // namespace seqassoc::quadform
