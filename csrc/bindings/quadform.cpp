#include <cmath>
#include <optional>

#include "bindings/bindings.hpp"
#include "common/errors.hpp"
#include "quadform/contour.hpp"
#include "quadform/davies.hpp"
#include "quadform/quantile.hpp"

namespace seqassoc::bindings {
namespace {

using quadform::Form;

bool is_plain_number(py::handle object) {
  return PyFloat_Check(object.ptr()) || PyLong_CheckExact(object.ptr());
}

// A number, or an array of them. Plain numbers skip NumPy, which is a tenth of a short call.
class Numbers {
 public:
  Numbers(py::handle object, const char* name) {
    if (is_plain_number(object)) {
      single_ = PyFloat_AsDouble(object.ptr());
      if (PyErr_Occurred()) throw py::error_already_set();
      return;
    }
    const Doubles array = as_doubles(object, name);
    shape.assign(array.shape(), array.shape() + array.ndim());
    data_ = array.data();
    size = array.size();
    owner_ = array;
  }

  const double* data() const { return data_ ? data_ : &single_; }
  bool is_scalar() const { return shape.empty(); }

  std::vector<py::ssize_t> shape;
  Index size = 1;

 private:
  py::object owner_;
  const double* data_ = nullptr;
  double single_ = 0;
};

class HeldForm {
 public:
  HeldForm(py::handle weights, py::handle df, py::handle noncentrality, py::handle sigma)
      : weights_(weights, "weights") {
    require(weights_.shape.size() <= 1,
            "weights must have 1 dimension; sf_batch and logsf_batch take many spectra");
    df_ = per_term(df, "df", 1);
    noncentrality_ = per_term(noncentrality, "noncentrality", 0);
    const Numbers deviation(sigma, "sigma");
    require(deviation.is_scalar(), "sigma must be one number");
    sigma_ = *deviation.data();
  }

  seqassoc_form view() const {
    return {weights_.size, weights_.data(), df_.empty() ? nullptr : df_.data(),
            noncentrality_.empty() ? nullptr : noncentrality_.data(), sigma_};
  }

 private:
  // Empty if every term has the usual value.
  std::vector<double> per_term(py::handle object, const char* name, double usual) const {
    const Numbers given(object, name);
    if (given.is_scalar())
      return std::vector<double>(*given.data() == usual ? 0 : weights_.size, *given.data());
    if (given.shape.size() > 1 || given.size != weights_.size) {
      throw py::value_error(std::string(name) + " must be one number, or one per weight");
    }
    return {given.data(), given.data() + given.size};
  }

  Numbers weights_;
  std::vector<double> df_, noncentrality_;
  double sigma_;
};

double logsf(const Form& form, double q) { return quadform::log_tails(form, q).upper; }
double logcdf(const Form& form, double q) { return quadform::log_tails(form, q).lower; }
double sf(const Form& form, double q) { return std::exp(logsf(form, q)); }
double cdf(const Form& form, double q) { return std::exp(logcdf(form, q)); }

template <double (*function)(const Form&, double)>
py::object evaluate(py::handle points, py::handle weights, py::handle df, py::handle noncentrality,
                    py::handle sigma) {
  const HeldForm held(weights, df, noncentrality, sigma);
  const Numbers q(points, "q");
  double single = 0, *out = &single;
  py::object result;
  if (!q.is_scalar()) {
    Doubles array(q.shape);
    out = array.mutable_data();
    result = std::move(array);
  }
  const Execution execution = interruptible(1);
  {
    py::gil_scoped_release release;
    const Form form(held.view());
    for_each_task(q.size, execution, [&](Index i) { out[i] = function(form, q.data()[i]); });
  }
  return result ? result : py::float_(single);
}

// Each list has one item per spectrum.
Doubles logsf_batch(const Doubles& q, const py::list& weights, const py::list& df,
                    const py::list& noncentrality, const py::list& sigma, int threads) {
  std::vector<HeldForm> forms;
  forms.reserve(q.size());
  for (Index i = 0; i < q.size(); ++i)
    forms.emplace_back(weights[i], df[i], noncentrality[i], sigma[i]);
  Doubles result(q.size());
  double* out = result.mutable_data();
  const double* points = q.data();
  const Execution execution = interruptible(threads);
  {
    py::gil_scoped_release release;
    for_each_task(forms.size(), execution,
                  [&](Index i) { out[i] = logsf(Form(forms[i].view()), points[i]); });
  }
  return result;
}

py::tuple davies(py::handle points, py::handle weights, py::handle df, py::handle noncentrality,
                 py::handle sigma, double lim, double acc) {
  const HeldForm held(weights, df, noncentrality, sigma);
  const seqassoc_form form = held.view();
  require(std::all_of(form.weights, form.weights + form.size,
                      [](double w) { return std::isfinite(w); }),
          "weights must be finite");
  require(lim >= 1, "lim must be at least 1");
  require(acc > 0 && acc < 1, "acc must lie between 0 and 1");
  const Numbers q(points, "q");
  std::vector<seqassoc_davies_result> results(q.size);
  const Execution execution = interruptible(1);
  {
    py::gil_scoped_release release;
    for_each_task(q.size, execution, [&](Index i) {
      results[i] = quadform::davies(form, q.data()[i], std::min(lim, 1e18), acc, execution);
    });
  }
  std::vector<py::ssize_t> trace_shape = q.shape;
  trace_shape.push_back(7);
  Doubles trace(trace_shape);
  for (Index i = 0; i < q.size; ++i) std::copy_n(results[i].trace, 7, trace.mutable_data() + 7 * i);
  if (q.is_scalar()) return py::make_tuple(results[0].sf, results[0].ifault, trace);
  Doubles tails(q.shape);
  py::array_t<int> faults(q.shape);
  for (Index i = 0; i < q.size; ++i) {
    tails.mutable_data()[i] = results[i].sf;
    faults.mutable_data()[i] = results[i].ifault;
  }
  return py::make_tuple(tails, faults, trace);
}

}  // namespace

void bind_quadform(py::module_& module) {
  module.def("sf", evaluate<sf>);
  module.def("logsf", evaluate<logsf>);
  module.def("cdf", evaluate<cdf>);
  module.def("logcdf", evaluate<logcdf>);
  module.def("isf", evaluate<quadform::upper_quantile>);
  module.def("logsf_batch", logsf_batch);
  module.def("davies", davies);
}

}  // namespace seqassoc::bindings
