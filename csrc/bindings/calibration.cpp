#include <cmath>
#include <vector>

#include "bindings/bindings.hpp"
#include "calibration/laws.hpp"
#include "calibration/linear_tail.hpp"
#include "calibration/splitting.hpp"
#include "common/errors.hpp"

namespace seqassoc::bindings {
namespace {

using namespace calibration;
using Singles = py::array_t<float, py::array::c_style | py::array::forcecast>;
using Offsets = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;

template <typename Array>
bool all_within(const Array& values, double low, double high) {
  bool within = true;
  const auto* data = values.data();
  for (Index i = 0, size = values.size(); i < size; ++i)
    within &= data[i] >= low && data[i] <= high;
  return within;
}

Singles law_tables(const Doubles& skewness, const Doubles& step, const Offsets& start,
                   const Doubles& chances) {
  const Index parts = skewness.size();
  require(step.size() == parts && start.size() == parts + 1, "the laws' sizes differ");
  require(all_within(start, 0, chances.size()) && all_within(chances, 0, 1) &&
              all_within(skewness, -1e100, 1e100) && all_within(step, 0, 1e100),
          "a law is out of range");
  Singles tables({parts, Index(kCells)});
  float* out = tables.mutable_data();
  py::gil_scoped_release released;
  for (Index j = 0; j < parts; ++j) {
    const Index first = start.data()[j], trials = start.data()[j + 1] - first;
    tabulate({skewness.data()[j], step.data()[j], chances.data() + first, trials},
             out + j * kCells);
  }
  return tables;
}

Reduction reduction_named(const std::string& name) {
  if (name == "largest square") return Reduction::kLargestSquare;
  if (name == "largest sum") return Reduction::kLargestSum;
  if (name == "fisher") return Reduction::kFisher;
  require(name == "form", "unknown reduction");
  return Reduction::kForm;
}

py::tuple sample(const Singles& tables, const std::string& name, const Singles& projection,
                 const Singles& weights, const Singles& condition, double threshold,
                 std::uint64_t seed) {
  require(tables.ndim() == 2 && tables.shape(0) > 0 && tables.shape(1) == kCells &&
              projection.ndim() == 2 && projection.shape(1) == tables.shape(0) &&
              weights.ndim() == 2 && weights.shape(1) == projection.shape(0) &&
              projection.shape(0) > 0 &&
              (condition.size() == 0 || condition.size() == tables.shape(0)),
          "the statistic does not fit the tables");
  const Statistic statistic{reduction_named(name), projection.data(),
                            weights.data(),        projection.shape(0),
                            weights.shape(0),      condition.size() ? condition.data() : nullptr};
  require(statistic.reduction != Reduction::kForm ||
              (statistic.rows == tables.shape(0) && statistic.sums == 1),
          "a form must be square, with one row of weights");
  if (!(all_within(projection, -1e9, 1e9) && all_within(weights, -1e9, 1e9)) ||
      !std::isfinite(threshold)) {
    throw NotConverged("the statistic is too badly scaled to sample");
  }
  SampledTail tail;
  {
    py::gil_scoped_release released;
    tail = sampled_tail(tables.data(), tables.shape(0), statistic, threshold, seed);
  }
  constexpr const char* routes[] = {"monte-carlo", "splitting", "splitting+extrapolated"};
  return py::make_tuple(tail.log_chance, routes[int(tail.route)]);
}

double saddlepoint(const Doubles& coefficient, const Doubles& mean, const Doubles& excess,
                   double normal_variance, double observed) {
  require(mean.size() == coefficient.size() && excess.size() == mean.size(),
          "the terms' sizes differ");
  const CountTerms terms{coefficient.data(), mean.data(), excess.data(), mean.size()};
  py::gil_scoped_release released;
  return log_two_sided_tail(terms, normal_variance, observed);
}

}  // namespace

void bind_calibration(py::module_& module) {
  module.def("law_tables", law_tables);
  module.def("sampled_tail", sample);
  module.def("saddlepoint_tail", saddlepoint);
}

}  // namespace seqassoc::bindings
