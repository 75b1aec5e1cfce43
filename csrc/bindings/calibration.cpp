#include <pybind11/stl.h>

#include <cmath>
#include <optional>
#include <tuple>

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
using Places = py::array_t<std::int32_t, py::array::c_style | py::array::forcecast>;
// The fields of SparseTerms: mixing, start, row and value.
using SparseArrays = std::tuple<Singles, Offsets, Places, Singles>;

constexpr const char* kBadlyScaled = "the statistic is too badly scaled to sample";

template <typename Array>
bool all_within(const Array& values, double low, double high) {
  bool within = true;
  const auto* data = values.data();
  for (Index i = 0, size = values.size(); i < size; ++i)
    within &= data[i] >= low && data[i] <= high;
  return within;
}

void require_scaled(const Singles& values) {
  if (!all_within(values, -1e9, 1e9)) throw NotConverged(kBadlyScaled);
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

SparseTerms sparse_terms(const SparseArrays& arrays, Index parts, Index rows) {
  const auto& [mixing, start, row, value] = arrays;
  require(mixing.ndim() == 2 && mixing.shape(0) > 0 && mixing.shape(1) == parts &&
              start.size() > 0 && start.size() <= parts + 1 && row.size() == value.size() &&
              all_within(start, 0, row.size()) && all_within(row, 0, rows - 1),
          "the sparse terms do not fit the statistic");
  require_scaled(mixing), require_scaled(value);
  return {mixing.data(), mixing.shape(0), start.size() - 1, start.data(), row.data(), value.data()};
}

py::tuple sample(const Singles& tables, const std::string& name, const Singles& projection,
                 const Singles& weights, const Singles& condition, double threshold,
                 std::uint64_t seed, const std::optional<SparseArrays>& arrays) {
  require(tables.ndim() == 2 && tables.shape(0) > 0 && tables.shape(1) == kCells &&
              projection.ndim() == 2 && weights.ndim() == 2 &&
              weights.shape(1) == projection.shape(0) && projection.shape(0) > 0 &&
              (condition.size() == 0 || condition.size() == tables.shape(0)),
          "the statistic does not fit the tables");
  const Index parts = tables.shape(0), rows = projection.shape(0);
  const SparseTerms sparse = arrays ? sparse_terms(*arrays, parts, rows) : SparseTerms{};
  require(projection.shape(1) == (arrays ? sparse.mixed : parts), "the projection does not fit");
  const Statistic statistic{reduction_named(name),
                            projection.data(),
                            weights.data(),
                            rows,
                            weights.shape(0),
                            condition.size() ? condition.data() : nullptr,
                            sparse};
  require(statistic.reduction != Reduction::kForm || (rows == parts && statistic.sums == 1),
          "a form must be square, with one row of weights");
  require_scaled(projection), require_scaled(weights);
  if (!std::isfinite(threshold)) throw NotConverged(kBadlyScaled);
  SampledTail tail;
  {
    py::gil_scoped_release released;
    tail = sampled_tail(tables.data(), parts, statistic, threshold, seed);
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
