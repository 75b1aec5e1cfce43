#include "posterior/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "common/errors.hpp"
#include "simd/levels.hpp"

namespace seqassoc::posterior {
namespace {

// A block of sample-major input stays in cache while its sites are read one after another.
constexpr Index kBlockSamples = 256, kBlockSites = 64;
using Buffer = std::array<double, kBlockSamples>;

bool same_shape(const Matrix& a, const Matrix& b) {
  return a.rows == b.rows && a.columns == b.columns;
}

void check_haploid(const Matrix* haploid, const Matrix& shape) {
  require(!haploid || same_shape(*haploid, shape), "haploid must match the samples and sites");
}

void check_shapes(const Matrix& ref, const Matrix& alt, const Matrix& error,
                  const Matrix* haploid) {
  require(same_shape(ref, alt), "ref and alt must have the same shape");
  require(same_shape(ref, error), "error must match the samples and sites");
  check_haploid(haploid, ref);
}

// Calls fill(site, first sample, target) for each run of samples, then normalises the run.
template <typename Fill>
void fill_blocks(const Matrix& shape, double unit, const Matrix* haploid, double* out,
                 const Execution& execution, Fill fill) {
  const Index sample_blocks = ceil_divide(shape.rows, kBlockSamples);
  const Index tasks = sample_blocks * ceil_divide(shape.columns, kBlockSites);
  for_each_task(tasks, execution, [&](Index task) {
    const Index first = task % sample_blocks * kBlockSamples;
    const Index count = std::min(kBlockSamples, shape.rows - first);
    const Index first_site = task / sample_blocks * kBlockSites;
    Buffer flags;
    for (Index k = first_site; k < std::min(first_site + kBlockSites, shape.columns); ++k) {
      const Triples<double> site = site_at(out, k, shape.rows);
      const Triples<double> run{site.none + first, site.one + first, site.two + first, count};
      fill(k, first, run);
      if (haploid) read_column(*haploid, k, first, count, flags.data());
      require(simd().posterior.normalise(run, unit, haploid ? flags.data() : nullptr),
              "likelihoods must be finite, not negative on the linear scale, and leave each sample "
              "a possible genotype");
    }
  });
}

}  // namespace

void from_read_counts(const Matrix& ref, const Matrix& alt, const Matrix& error,
                      const Matrix* haploid, double* out, const Execution& execution) {
  check_shapes(ref, alt, error, haploid);
  const bool shared_error = error.row_stride == 0;
  fill_blocks(ref, 1, haploid, out, execution, [&](Index site, Index first, Triples<double> run) {
    Buffer refs, alts, errors;
    const Index rates = shared_error ? 1 : run.size;
    read_column(ref, site, first, run.size, refs.data());
    read_column(alt, site, first, run.size, alts.data());
    read_column(error, site, first, rates, errors.data());
    require(std::all_of(errors.begin(), errors.begin() + rates,
                        [](double rate) { return rate >= 0 && rate < 0.5; }),
            "error must be at least 0 and below 0.5");
    require(
        simd().posterior.score_reads(refs.data(), alts.data(), errors.data(), shared_error, run),
        "ref and alt must be read counts: finite and not negative");
  });
}

void moments_from_read_counts(const Matrix& ref, const Matrix& alt, const Matrix& error,
                              const Matrix* haploid, double* frequencies, double* mean,
                              double* variance, const Execution& execution) {
  check_shapes(ref, alt, error, haploid);
  // Eight 64-bit counts fill a cache line.
  const Index group = std::min<Index>(8, ref.columns), samples = ref.rows;
  const std::unique_ptr<double[]> stored(new double[3 * group * samples]);
  for (Index first = 0; first < ref.columns; first += group) {
    execution.poll();
    const Index count = std::min(group, ref.columns - first);
    auto part = [&](const Matrix& matrix) { return column_range(matrix, first, count); };
    const Matrix flags = part(haploid ? *haploid : ref);
    from_read_counts(part(ref), part(alt), part(error), haploid ? &flags : nullptr, stored.get());
    for (Index k = first; k < first + count; ++k) {
      const Site site = site_at<const double>(stored.get(), k - first, samples);
      frequencies[k] = maximum_likelihood_frequency(site);
      simd().posterior.moments(site, {frequencies[k]}, mean + k * samples, variance + k * samples);
    }
  }
}

void from_triples(const std::array<Matrix, 3>& values, Scale scale, const Matrix* haploid,
                  double* out, const Execution& execution) {
  check_haploid(haploid, values[0]);
  const double ln10 = std::log(10.0);
  const double unit = scale == Scale::kLinear ? 0 : scale == Scale::kPhred ? -ln10 / 10 : ln10;
  fill_blocks(values[0], unit, haploid, out, execution,
              [&](Index site, Index first, Triples<double> run) {
                read_column(values[0], site, first, run.size, run.none);
                read_column(values[1], site, first, run.size, run.one);
                read_column(values[2], site, first, run.size, run.two);
              });
}

// Newton's method on f (1 - f) times the score, which is linear in f when genotypes are certain.
double maximum_likelihood_frequency(Site site) {
  const auto derivatives = simd().posterior.derivatives;
  double f = 0.5, low = 0, high = 1;
  if (site.size >= 2048) {
    // An estimate from a sixteenth of the samples saves about half of the passes over all of them.
    const Site part{site.none, site.one, site.two, site.size / 16};
    f = std::clamp(maximum_likelihood_frequency(part), 1.0 / part.size, 1 - 1.0 / part.size);
  }
  bool zero_excluded = false, one_excluded = false;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const Derivatives at = derivatives(site, f);
    (at.first > 0 ? low : high) = f;
    const double spread = f * (1 - f), slope = spread * at.second + (1 - 2 * f) * at.first;
    double next = f - spread * at.first / slope;
    // Convergence is quadratic, so the error after this step is near the square of the bound.
    if (slope < 0 && std::abs(next - f) <= 1e-6 * spread) return next;
    if (!(slope < 0 && next > low && next < high)) next = (low + high) / 2;
    // Long strides toward an end of the range suggest that the maximum is there.
    if (low == 0 && next < 0.7 * f && !std::exchange(zero_excluded, true)) {
      if (derivatives(site, 0).first <= 0) return 0;
    }
    if (high == 1 && 1 - next < 0.7 * (1 - f) && !std::exchange(one_excluded, true)) {
      if (derivatives(site, 1).first >= 0) return 1;
    }
    f = next;
  }
  return f;
}

double called_frequency(Site site) {
  const AlleleCounts counts = simd().posterior.count_called(site);
  return counts.total > 0 ? counts.alt / counts.total : 0;
}

Prior make_prior(const double* frequencies, Index count) {
  require(std::all_of(frequencies, frequencies + count, [](double f) { return f >= 0 && f <= 1; }),
          "frequencies must lie between 0 and 1");
  return count == 1 ? Prior{frequencies[0]} : Prior{0, frequencies};
}

}  // namespace seqassoc::posterior
