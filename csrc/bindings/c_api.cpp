// The table of seqassoc.h: each entry calls a kernel and turns its exceptions into a status.
#include <new>

#include "bindings/bindings.hpp"
#include "common/errors.hpp"
#include "distance/distance.hpp"
#include "posterior/posterior.hpp"
#include "quadform/contour.hpp"
#include "quadform/davies.hpp"
#include "simd/levels.hpp"

namespace seqassoc::bindings {
namespace {

template <typename Body>
seqassoc_status guarded(Body body) noexcept {
  try {
    body();
    return SEQASSOC_OK;
  } catch (const std::invalid_argument&) {
    return SEQASSOC_BAD_ARGUMENT;
  } catch (const NotConverged&) {
    return SEQASSOC_NOT_CONVERGED;
  } catch (...) {
    return SEQASSOC_NO_MEMORY;  // bad_alloc or length_error
  }
}

const char* status_message(seqassoc_status status) noexcept {
  switch (status) {
    case SEQASSOC_OK:
      return "success";
    case SEQASSOC_BAD_ARGUMENT:
      return "an argument is outside its range";
    case SEQASSOC_NO_MEMORY:
      return "out of memory";
    case SEQASSOC_NOT_CONVERGED:
      return "the tail probability did not converge";
  }
  return "unknown status";
}

seqassoc_status log_sf(const seqassoc_form* form, double q, double* out) noexcept {
  return guarded([&] { *out = quadform::log_tails(quadform::Form(*form), q).upper; });
}

seqassoc_status davies(const seqassoc_form* form, double q, Index lim, double acc,
                       seqassoc_davies_result* out) noexcept {
  return guarded([&] { *out = quadform::davies(*form, q, lim, acc); });
}

seqassoc_status cdist(const Matrix* a, const Matrix* b, double p, const double* weights,
                      double* out) noexcept {
  return guarded([&] { distance::distances(*a, b, p, weights, out); });
}

seqassoc_status pdist(const Matrix* x, double p, const double* weights, double* out) noexcept {
  return cdist(x, nullptr, p, weights, out);
}

seqassoc_status pdist_sparse(const Sparse* x, double p, const double* weights,
                             double* out) noexcept {
  return guarded([&] { distance::distances(*x, nullptr, p, weights, out); });
}

seqassoc_status likelihoods_from_read_counts(const Matrix* ref, const Matrix* alt, double error,
                                             double* out) noexcept {
  return guarded([&] {
    const Matrix errors = constant_matrix(error, ref->rows, ref->columns);
    posterior::from_read_counts(*ref, *alt, errors, nullptr, out);
  });
}

seqassoc_status allele_frequency(const double* site, Index samples, double* out) noexcept {
  return guarded([&] {
    *out = posterior::maximum_likelihood_frequency(posterior::site_at(site, 0, samples));
  });
}

seqassoc_status moments(const double* site, Index samples, double frequency, double* mean,
                        double* variance) noexcept {
  return guarded([&] {
    const posterior::Prior prior = posterior::make_prior(&frequency, 1);
    simd().posterior.moments(posterior::site_at(site, 0, samples), prior, mean, variance);
  });
}

constexpr seqassoc_api kApi{
    SEQASSOC_API_VERSION,         status_message,   log_sf, davies, pdist, cdist, pdist_sparse,
    likelihoods_from_read_counts, allele_frequency, moments};

}  // namespace

void bind_c_api(py::module_& module) { module.attr("_api") = py::capsule(&kApi, SEQASSOC_CAPSULE); }

}  // namespace seqassoc::bindings
