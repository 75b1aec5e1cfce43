"""Studies in which a gene has no effect, drawn so that small p-values are common, with weights.

Weighted counts of rejections estimate a test's size without bias, and owe nothing to the test's own
null distribution. Traits have two strong covariates, one of which also shifts allele frequencies.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special, stats

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles.ggrf import similarity
from tests.stats.tilted_reads import Strata, TiltedReads
from tests.stats.tilting import NO_TILT, Landing, draw_cases, land, rough_statistics, subsample

POPULATION, FEWEST_CASES = 30_000, 20
# A site counts as discovered if the likelihood ratio against a frequency of 0 has p < 0.001.
DISCOVERY = 10.83


@dataclass(frozen=True)
class Design:
    trait: float | str  # the share of cases, "log-normal" or "overdispersed"
    samples: int
    gene: str  # "singletons" or "linkage", or with many more variants, "exome" or "crowded"
    depths: tuple[float, float] | None = None  # in cases and in controls
    discovered: bool = False
    tilted: bool = True


class People:
    """A population that studies are sampled from, or with depths, the cohort of them all."""

    def __init__(self, rng, design):
        self.design, size = design, design.samples if design.depths else POPULATION
        self.x = np.column_stack([rng.normal(size=size), rng.integers(0, 2, size)])
        tails, self.shares = rng.random(size), np.ones(size)
        if not design.depths:
            # A third of the people stand for the rare ones with very high traits.
            tails = np.where(rng.random(size) < 1 / 3, 1e-9**tails, tails)
            self.shares = 1 / (2 + 1 / (tails * np.log(1e9)))
        self._draw_traits(tails, self.x.sum(axis=1) - 0.5)
        scores = self.residuals if self.family == "binomial" else -special.ndtri(tails)
        carrying = self.shares * np.exp(0.3 * self.x[:, 0])
        self.haplotypes = Landing(carrying, scores)
        if design.depths:
            self.depths = np.where(self.y, *design.depths)
            self.strata = Strata(self.depths, carrying, self.residuals, self.x)
            self.null = sa.NullModel(self.y, self.x, self.family)

    def _draw_traits(self, tails, predictor):
        if self.design.trait == "log-normal":
            self.family, self.residuals = "gaussian", -special.ndtri(tails)
            self.y, self.variances = predictor + np.exp(self.residuals), np.ones(len(tails))
        elif self.design.trait == "overdispersed":
            means = np.exp(0.5 + predictor / 2)
            self.family, self.y = "poisson", stats.nbinom.isf(tails, 2, 2 / (2 + means))
            self.residuals, self.variances = np.array([self.y - means, means]) / (1 + means / 2)
        else:
            share = max(self.design.trait, 1.1 * FEWEST_CASES / self.design.samples)
            shift = optimize.brentq(lambda a: special.expit(a + predictor).mean() - share, -20, 20)
            means = special.expit(shift + predictor)
            self.family, self.y = "binomial", (tails < means).astype(float)
            self.residuals, self.variances = self.y - means, means * (1 - means)

    def studies(self, rng, count):
        """About `count` of (null model, genotypes or likelihoods, weight), for one random gene."""
        counts, alleles = _haplotypes(rng, self.design)
        if self.design.depths:
            is_equal = len(set(self.design.depths)) == 1 and self.design.tilted
            draw = self._relabelled_studies if is_equal else self._sequenced_studies
            yield from draw(rng, counts, alleles, count)
            return
        landed, weights = self._land(rng, counts, alleles, count)
        sums, squares, variances = (
            alleles.T @ np.array([values[people].sum(axis=1) for people in landed])
            for values in (self.residuals, self.residuals**2, self.variances)
        )
        scores = sums - (sums @ weights / weights.sum())[:, None]
        # Centred GGRF, if no one carried two variants.
        below = (counts @ alleles - 2) @ sums**2 + squares.sum(axis=0)
        gamma = (sums**2 - squares).sum(axis=0) / (below + 1e-9)
        guesses = [*rough_statistics(scores, variances, weights), gamma]
        for draw, weight in zip(*subsample(rng, weights, guesses, count), strict=True):
            people = np.concatenate([each[draw] for each in landed])
            if study := self._sampled_study(rng, people, counts, alleles):
                yield *study, weight

    def _relabelled_studies(self, rng, counts, alleles, count):
        """At equal depths the reads owe nothing to the trait, so they stay while it is drawn."""
        calls = np.zeros((self.design.samples, alleles.shape[1]), int)
        people = self.haplotypes.draw(rng, np.array([NO_TILT]), counts.sum())[0]
        np.add.at(calls, people, np.repeat(alleles, counts, axis=0).astype(int))
        likelihoods = self._likelihoods(*models.read_counts(rng, calls.clip(0, 2), self.depths))
        frequencies = likelihoods.allele_frequencies()
        if not frequencies.any():
            return
        dosages, chances = likelihoods.moments()[0][:, frequencies > 0], self.y - self.residuals
        rare = dosages[:, frequencies[frequencies > 0] <= 0.01]
        any_rare = 1 - (1 - np.minimum(rare, 1)).prod(axis=1)
        design = np.column_stack([np.ones(len(chances)), self.x])
        hat = design @ np.linalg.solve(design.T * self.variances @ design, design.T)
        adjust = np.eye(len(hat)) - hat * self.variances
        adjusted = adjust @ np.column_stack([dosages, any_rare])
        cases, weights = draw_cases(rng, chances, adjusted, 400 * count)

        residuals = (cases - chances) @ adjust
        scores, variances = adjusted.T @ residuals.T, (self.variances @ adjusted**2)[:, None]
        guesses = [*rough_statistics(scores[:-1], variances[:-1], weights), np.abs(scores[-1])]
        omega = (1 - frequencies[frequencies > 0]) ** 48
        image = residuals @ similarity(dosages, omega, 1, centered=True)
        guesses.append((image * residuals).sum(axis=1) / np.square(image).sum(axis=1))
        for draw, weight in zip(*subsample(rng, weights, guesses, count), strict=True):
            yield sa.NullModel(cases[draw], self.x, "binomial"), likelihoods, weight

    def _sequenced_studies(self, rng, counts, alleles, count):
        draws = count * (100 if self.design.tilted else 1)
        drawn = TiltedReads(rng, self.strata, counts, alleles, draws, self.design.tilted)
        guesses = drawn.rough_statistics()
        for draw, weight in zip(*subsample(rng, drawn.weights, guesses, count), strict=True):
            yield self.null, self._likelihoods(*drawn.reads(rng, draw)), weight

    def _land(self, rng, counts, alleles, count):
        if self.design.tilted:
            draws = int(count * np.clip(1e5 / counts.sum(), 40, 200))
            return land(rng, self.haplotypes, counts, alleles, draws)
        tilts = np.full(count, NO_TILT)
        return [self.haplotypes.draw(rng, tilts, copies) for copies in counts], np.ones(count)

    def _sampled_study(self, rng, carriers, counts, alleles):
        chances = self.shares / self.shares.sum()
        cohort = np.repeat(np.arange(POPULATION), rng.multinomial(self.design.samples, chances))
        places = rng.integers(0, len(cohort), len(carriers))
        cohort[places] = carriers
        if self.family == "binomial" and self.y[cohort].sum() < FEWEST_CASES:
            return None
        parts = np.ones(len(places)), places, np.r_[0, np.cumsum(counts)]
        calls = sparse.csc_array(parts, (len(cohort), len(counts))) @ sparse.csc_array(alleles)
        calls.data = np.minimum(calls.data, 2)
        try:
            return sa.NullModel(self.y[cohort], self.x[cohort], self.family), calls
        except sa.NullModelError:
            return None  # all of a few cases share one value of the binary covariate

    def _likelihoods(self, ref, alt):
        likelihoods = sa.GenotypeLikelihoods.from_read_counts(ref, alt)
        if not self.design.discovered:
            return likelihoods
        f, values = likelihoods.allele_frequencies(), likelihoods.values
        prior = np.stack([(1 - f) ** 2, 2 * f * (1 - f), f**2], axis=1)
        ratios = np.einsum("ikg,kg->ik", values, prior) / values[:, :, 0]
        found = 2 * np.log(ratios).sum(axis=0) > DISCOVERY
        return sa.GenotypeLikelihoods.from_read_counts(ref[:, found], alt[:, found])


def _haplotypes(rng, design):
    """The number of copies of each kind of haplotype, and which variants it has."""
    if size := {"singletons": 24, "exome": 120}.get(design.gene):
        possible = np.arange(1, int(0.02 * design.samples) + 1)
        return rng.choice(possible, size, p=possible**-1.5 / (possible**-1.5).sum()), np.eye(size)
    # A genealogy: each kind has its ancestors' variants and its own, and a few have recombined.
    kinds, rarest = (36, 3) if design.gene == "crowded" else (10, 1)
    ancestry = np.eye(kinds)
    for kind in range(1, kinds):
        for parent in rng.integers(-2, kind, 1 + (rng.random() < 0.2)):
            ancestry[kind] = np.maximum(ancestry[kind], ancestry[parent] * (parent >= 0))
    counts = np.exp(rng.uniform(*np.log([rarest, 0.04 * design.samples]), kinds)).astype(int)
    return counts, ancestry[:, rng.permutation(np.r_[np.arange(kinds), rng.integers(0, kinds, 6)])]
