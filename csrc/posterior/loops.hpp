// What the posterior kernel asks of each SIMD level.
#pragma once

#include "common/matrix.hpp"

namespace seqassoc::posterior {

// Parallel arrays for 0, 1 and 2 copies of the ALT allele.
template <typename T>
struct Triples {
  T *none, *one, *two;
  Index size;
};

using Site = Triples<const double>;

// Likelihoods below this share of the best are raised to it, so that no prior can leave a sample
// without a possible genotype. Its square is still a normal number.
constexpr double kLogFloor = -345;

// The log-likelihood's first and second derivatives in the allele frequency.
struct Derivatives {
  double first, second;
};

struct AlleleCounts {
  double alt, total;
};

// One frequency for all samples, or one each.
struct Prior {
  double shared;
  const double* individual = nullptr;
};

struct Loops {
  // Log-likelihoods. `error` holds one rate, or one per sample. False if a count is not a number
  // in [0, 1e15].
  bool (*score_reads)(const double* ref, const double* alt, const double* error, bool shared_error,
                      Triples<double> out);
  // From log-likelihoods divided by `unit`, or linear ones if unit is 0, to the stored form, in
  // place. `haploid` may be null. False if a triple is impossible.
  bool (*normalise)(Triples<double> values, double unit, const double* haploid);
  Derivatives (*derivatives)(Site, double frequency);
  AlleleCounts (*count_called)(Site);
  void (*probabilities)(Site, Prior, Triples<double> out);
  void (*moments)(Site, Prior, double* mean, double* variance);  // `variance` may be null
  void (*add_evidence)(Site, double* total);
};

}  // namespace seqassoc::posterior
