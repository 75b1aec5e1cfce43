// Genotype likelihoods, allele frequencies and posteriors under Hardy-Weinberg proportions.
// Inputs are samples x sites; likelihoods are stored as seqassoc.h describes.
#pragma once

#include <array>

#include "common/execution.hpp"
#include "posterior/loops.hpp"

namespace seqassoc::posterior {

enum class Scale { kLinear, kPhred, kLog10 };

template <typename T>
Triples<T> site_at(T* stored, Index site, Index samples) {
  T* first = stored + 3 * site * samples;
  return {first, first + samples, first + 2 * samples, samples};
}

// `haploid` may be null.
void from_read_counts(const Matrix& ref, const Matrix& alt, const Matrix& error,
                      const Matrix* haploid, double* out, const Execution& execution = {});
void from_triples(const std::array<Matrix, 3>& values, Scale scale, const Matrix* haploid,
                  double* out, const Execution& execution = {});

// Maximum-likelihood frequencies, and sites x samples moments under them. Only a few sites'
// likelihoods exist at a time.
void moments_from_read_counts(const Matrix& ref, const Matrix& alt, const Matrix& error,
                              const Matrix* haploid, double* frequencies, double* mean,
                              double* variance, const Execution& execution = {});

// Both give 0 for a site with no reads.
double maximum_likelihood_frequency(Site site);
double called_frequency(Site site);

// Checks that the frequencies lie in [0, 1].
Prior make_prior(const double* frequencies, Index count);

}  // namespace seqassoc::posterior
