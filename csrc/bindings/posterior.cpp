#include "posterior/posterior.hpp"

#include <optional>

#include "bindings/bindings.hpp"
#include "common/errors.hpp"
#include "simd/levels.hpp"

namespace seqassoc::bindings {
namespace {

using posterior::site_at;

class HaploidFlags {
 public:
  explicit HaploidFlags(py::handle object) {
    if (!object.is_none()) held_.emplace(object, "haploid");
  }
  const Matrix* view() const { return held_ ? &held_->view : nullptr; }

 private:
  std::optional<HeldMatrix> held_;
};

// Allocates an array and calls fill(its data, execution) without the GIL.
template <typename Fill>
Doubles filled(std::vector<py::ssize_t> shape, Fill fill) {
  Doubles result(shape);
  double* out = result.mutable_data();
  const Execution execution = interruptible(1);
  {
    py::gil_scoped_release release;
    fill(out, execution);
  }
  return result;
}

struct Reads {
  HeldMatrix ref, alt, error;
  HaploidFlags haploid;

  explicit Reads(const py::args& arguments)
      : ref(arguments[0], "ref"),
        alt(arguments[1], "alt"),
        error(arguments[2], "error"),
        haploid(arguments[3]) {}
};

Doubles from_read_counts(const py::args& arguments) {
  const Reads reads(arguments);
  const Matrix& ref = reads.ref.view;
  return filled({ref.columns, 3, ref.rows}, [&](double* out, const Execution& execution) {
    posterior::from_read_counts(ref, reads.alt.view, reads.error.view, reads.haploid.view(), out,
                                execution);
  });
}

py::tuple moments_from_read_counts(const py::args& arguments) {
  const Reads reads(arguments);
  const Matrix& ref = reads.ref.view;
  Doubles estimates(ref.columns);
  double* frequencies = estimates.mutable_data();
  const Doubles moments = filled({2, ref.columns, ref.rows}, [&](double* out,
                                                                 const Execution& execution) {
    posterior::moments_from_read_counts(ref, reads.alt.view, reads.error.view, reads.haploid.view(),
                                        frequencies, out, out + ref.columns * ref.rows, execution);
  });
  return py::make_tuple(estimates, moments);
}

template <posterior::Scale scale>
Doubles from_triples(py::handle values, const std::string& name, py::handle haploid) {
  const py::array array = as_readable(values, name.c_str());
  if (array.ndim() != 3 || array.shape(2) != 3) {
    throw py::value_error(name + " must have the shape samples x variants x 3");
  }
  std::array<Matrix, 3> planes;
  for (int copies = 0; copies < 3; ++copies) {
    planes[copies] = matrix_view(array);
    planes[copies].data = static_cast<const char*>(array.data()) + copies * array.strides(2);
  }
  const HaploidFlags flags(haploid);
  return filled({array.shape(1), 3, array.shape(0)}, [&](double* out, const Execution& execution) {
    posterior::from_triples(planes, scale, flags.view(), out, execution);
  });
}

struct Stored {
  const double* data;
  Index sites, samples;

  explicit Stored(const Doubles& array) : data(array.data()) {
    require(array.ndim() == 3 && array.shape(1) == 3, "likelihoods must be sites x 3 x samples");
    sites = array.shape(0);
    samples = array.shape(2);
  }

  // Calls body(number, site) for each site, without the GIL.
  template <typename Body>
  void for_each_site(Body body) const {
    const Execution execution = interruptible(1);
    py::gil_scoped_release release;
    for_each_task(sites, execution, [&](Index k) { body(k, site_at(data, k, samples)); });
  }

  // As above, with the site's prior from a sites x 1 or sites x samples array.
  template <typename Body>
  void for_each_site(const Doubles& frequencies, Body body) const {
    require(frequencies.ndim() == 2 && frequencies.shape(0) == sites &&
                (frequencies.shape(1) == 1 || frequencies.shape(1) == samples),
            "frequencies must have one value per variant, or one per sample and variant");
    const double* values = frequencies.data();
    const Index width = frequencies.shape(1);
    for_each_site([&](Index k, posterior::Site site) {
      body(k, site, posterior::make_prior(values + k * width, width));
    });
  }
};

template <double (*estimate)(posterior::Site)>
Doubles frequencies(const Doubles& likelihoods) {
  const Stored stored(likelihoods);
  Doubles result(stored.sites);
  double* out = result.mutable_data();
  stored.for_each_site([&](Index k, posterior::Site site) { out[k] = estimate(site); });
  return result;
}

Doubles probabilities(const Doubles& likelihoods, const Doubles& frequencies) {
  const Stored stored(likelihoods);
  Doubles result({stored.sites, Index{3}, stored.samples});
  double* out = result.mutable_data();
  stored.for_each_site(frequencies, [&](Index k, posterior::Site site, posterior::Prior prior) {
    simd().posterior.probabilities(site, prior, site_at(out, k, site.size));
  });
  return result;
}

// The means, and with `count` 2 the variances too.
template <Index count>
Doubles moments(const Doubles& likelihoods, const Doubles& frequencies) {
  const Stored stored(likelihoods);
  Doubles result({count, stored.sites, stored.samples});
  double* out = result.mutable_data();
  stored.for_each_site(frequencies, [&](Index k, posterior::Site site, posterior::Prior prior) {
    double* mean = out + k * site.size;
    simd().posterior.moments(site, prior, mean,
                             count == 2 ? mean + stored.sites * site.size : nullptr);
  });
  return result;
}

Doubles total_evidence(const Doubles& likelihoods) {
  const Stored stored(likelihoods);
  Doubles result(stored.samples);
  double* out = result.mutable_data();
  std::fill_n(out, stored.samples, 0.0);
  stored.for_each_site(
      [&](Index, posterior::Site site) { simd().posterior.add_evidence(site, out); });
  return result;
}

}  // namespace

void bind_posterior(py::module_& module) {
  module.def("likelihoods_from_read_counts", from_read_counts);
  module.def("moments_from_read_counts", moments_from_read_counts);
  module.def("likelihoods_from_linear", from_triples<posterior::Scale::kLinear>);
  module.def("likelihoods_from_phred", from_triples<posterior::Scale::kPhred>);
  module.def("likelihoods_from_log10", from_triples<posterior::Scale::kLog10>);
  module.def("maximum_likelihood_frequencies",
             frequencies<posterior::maximum_likelihood_frequency>);
  module.def("called_frequencies", frequencies<posterior::called_frequency>);
  module.def("posterior_probabilities", probabilities);
  module.def("posterior_means", moments<1>);
  module.def("posterior_moments", moments<2>);
  module.def("total_evidence", total_evidence);
}

}  // namespace seqassoc::bindings
