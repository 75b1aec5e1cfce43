#include "quadform/form.hpp"

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "quadform/loops.hpp"

namespace seqassoc::quadform {

Form::Form(const seqassoc_form& source) {
  require(source.size >= 0, "size must not be negative");
  require(std::isfinite(source.sigma) && source.sigma >= 0, "sigma must be finite and at least 0");
  for (auto* values : {&weights, &df, &noncentrality}) values->reserve(source.size);
  scale = source.sigma;
  for (Index j = 0; j < source.size; ++j) {
    const double weight = source.weights[j], freedom = source.df ? source.df[j] : 1;
    const double shift = source.noncentrality ? source.noncentrality[j] : 0;
    require(std::isfinite(weight), "weights must be finite");
    require(std::isfinite(freedom) && freedom > 0, "df must be finite and positive");
    require(std::isfinite(shift) && shift >= 0, "noncentrality must be finite and at least 0");
    if (weight == 0) continue;
    weights.push_back(weight);
    df.push_back(freedom);
    noncentrality.push_back(shift);
    scale = std::max(scale, std::abs(weight));
  }
  if (is_zero()) return;
  sigma = source.sigma / scale;
  variance = sigma * sigma;
  for (std::size_t j = 0; j < size(); ++j) {
    const double weight = weights[j] /= scale;
    mean += weight * (df[j] + noncentrality[j]);
    variance += 2 * weight * weight * (df[j] + 2 * noncentrality[j]);
    largest = std::max(largest, weight);
    smallest = std::min(smallest, weight);
  }
}

Form Form::negated() const {
  Form other = *this;
  for (double& weight : other.weights) weight = -weight;
  other.mean = -mean;
  other.largest = 0 - smallest;
  other.smallest = 0 - largest;
  return other;
}

void Exponent::add(double slope, double df, double gain) {
  // A logarithm of its own costs about as much as this many factors in the product.
  constexpr double max_repeats = 8;
  if (df <= max_repeats && df == static_cast<int>(df)) {
    std::vector<double>& slopes = slope > 0 ? positive : negative;
    for (int i = 0; i < df; ++i) slopes.push_back(slope);
  } else {
    powers.push_back({slope, df / 2});
  }
  if (gain > 0) shifts.push_back({slope, gain});
}

}  // namespace seqassoc::quadform
