// Genotype likelihoods and posteriors, with one sample in each lane.

using posterior::Site;
using posterior::Triples;

struct Triple {
  Vec none, one, two;
};

// Lanes past the end hold a sample with no reads.
template <typename At, typename T>
SEQASSOC_INLINE Triple read(At at, Triples<T> from) {
  return {at.read(from.none, 1), at.read(from.one, 1), at.read(from.two, 1)};
}

template <typename At>
SEQASSOC_INLINE void write(At at, Triples<double> to, Triple values) {
  at.write(to.none, values.none);
  at.write(to.one, values.one);
  at.write(to.two, values.two);
}

bool score_reads(const double* refs, const double* alts, const double* errors, bool shared_error,
                 Triples<double> out) {
  Vec faults{}, wrong = log(splat(errors[0])), right = log1p(splat(-errors[0]));
  for_lanes(out.size, [&](auto at) {
    if (!shared_error) wrong = log(at.read(errors)), right = log1p(-at.read(errors));
    const Vec ref = at.read(refs), alt = at.read(alts);
    faults = min(ref, alt) < 0 ? splat(1) : faults;
    faults = ref + alt <= 1e15 ? faults : splat(1);
    write(at, out, {ref * right + alt * wrong, -kLn2 * (ref + alt), ref * wrong + alt * right});
  });
  return sum(faults) == 0;
}

bool normalise(Triples<double> values, double unit, const double* haploid) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Vec floor = splat(std::exp(posterior::kLogFloor));
  Vec faults{};
  for_lanes(values.size, [&](auto at) {
    Triple x = read(at, values);
    const Vec single = haploid ? at.read(haploid) : Vec{};
    x.one = single != 0 ? x.none : x.one;
    // A triple with any NaN is missing, and becomes flat.
    const Vec presence = abs(x.none) + abs(x.one) + abs(x.two);
    auto clean = [&](Vec value) { return presence == presence ? value : splat(1); };
    x = {clean(x.none), clean(x.one), clean(x.two)};
    if (unit == 0) {
      const Vec best = max(x.none, max(x.one, x.two));
      faults = min(x.none, min(x.one, x.two)) < 0 ? splat(1) : faults;
      faults = best / best == 1 ? faults : splat(1);
      x = {max(x.none / best, floor), max(x.one / best, floor), max(x.two / best, floor)};
    } else {
      x = {x.none * unit, x.one * unit, x.two * unit};
      const Vec best = max(x.none, max(x.one, x.two));
      faults = abs(best) < infinity ? faults : splat(1);
      // The best becomes exactly 1, so only the other two need an exponential.
      const Vec lower = min(x.none, x.one), worst = min(lower, x.two);
      const Vec middle = max(lower, min(max(x.none, x.one), x.two));
      const Vec at_worst = exp_in_range(max(worst - best, splat(posterior::kLogFloor)));
      const Vec at_middle = exp_in_range(max(middle - best, splat(posterior::kLogFloor)));
      auto relative = [&](Vec value) {
        return value == best ? splat(1) : value == middle ? at_middle : at_worst;
      };
      x = {relative(x.none), relative(x.one), relative(x.two)};
    }
    x.one = single != 0 ? Vec{} : x.one;
    write(at, values, x);
  });
  return sum(faults) == 0;
}

posterior::Derivatives derivatives(Site site, double f) {
  Vec first{}, second{};
  for_lanes(site.size, [&](auto at) {
    const Triple x = read(at, site);
    // With this middle value, the diploid marginal is the haploid one.
    const Vec one = x.one == 0 ? 0.5 * (x.none + x.two) : x.one;
    const Vec with_ref = (1 - f) * x.none + f * one, with_alt = (1 - f) * one + f * x.two;
    const Vec inverse = 2 / ((1 - f) * with_ref + f * with_alt);
    const Vec slope = ((1 - f) * (one - x.none) + f * (x.two - one)) * inverse;
    first += slope;
    second += (x.none - 2 * one + x.two) * inverse - slope * slope;
  });
  return {sum(first), sum(second)};
}

posterior::AlleleCounts count_called(Site site) {
  Vec alt{}, total{};
  for_lanes(site.size, [&](auto at) {
    const Triple x = read(at, site);
    const Vec ploidy = x.one == 0 ? splat(1) : splat(2), best = max(x.none, max(x.one, x.two));
    // Equal homozygotes at the top say nothing; a tie with the heterozygote goes to the homozygote.
    const Vec alleles = min(x.none, x.two) == best ? Vec{} : ploidy;
    alt += alleles * (x.none == best ? Vec{} : x.two == best ? splat(1) : splat(0.5));
    total += alleles;
  });
  return {sum(alt), sum(total)};
}

template <typename At>
SEQASSOC_INLINE Triple posterior_at(At at, Site site, posterior::Prior prior) {
  const Triple x = read(at, site);
  const Vec f = prior.individual ? at.read(prior.individual) : splat(prior.shared), g = 1 - f;
  const Triple joint{x.none * (x.one == 0 ? g : g * g), x.one * (2 * f * g),
                     x.two * (x.one == 0 ? f : f * f)};
  const Vec inverse = 1 / (joint.none + joint.one + joint.two);
  return {joint.none * inverse, joint.one * inverse, joint.two * inverse};
}

void probabilities(Site site, posterior::Prior prior, Triples<double> out) {
  for_lanes(site.size, [&](auto at) { write(at, out, posterior_at(at, site, prior)); });
}

void moments(Site site, posterior::Prior prior, double* mean, double* variance) {
  for_lanes(site.size, [&](auto at) {
    const Triple p = posterior_at(at, site, prior);
    at.write(mean, min(p.one + 2 * p.two, splat(2)));
    if (variance) at.write(variance, p.one * (p.none + p.two) + 4 * p.none * p.two);
  });
}

// log(L1^2 / (L0 L2)) is proportional to the number of reads, whatever alleles they show. Where
// capped likelihoods spoil it, two thirds of the log range stands in. Both stop at 39, which a
// PL of 255 reaches, and past which a genotype is all but certain.
void add_evidence(Site site, double* total) {
  const Vec least = splat(std::exp(-39.0));
  for_lanes(site.size, [&](auto at) {
    const Triple x = read(at, site);
    const Vec worst = min(x.none, x.two);
    const Vec flatness = min(max(x.none * x.two / (x.one * x.one), least), splat(1));
    const Vec cubed =
        max(min(flatness * flatness * flatness, worst * worst), least * least * least);
    // Ten reads of one allele reach the cap too, however low the caller kept their range.
    const auto is_deep = (x.one < 1e-3) & (x.one > 0);
    at.write(total, at.read(total) + (is_deep ? splat(39) : log(cubed) * (-1.0 / 3)));
  });
}

constexpr posterior::Loops posterior_loops{score_reads,   normalise, derivatives, count_called,
                                           probabilities, moments,   add_evidence};
