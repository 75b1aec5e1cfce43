"""Importance sampling of who carries a gene's haplotypes and of what their reads show.

At a Poisson depth, right ALT reads, wrong ones and REF reads are independent. Each ALT read adds to
a rough score, and a tilt is a direction in those scores. People of one depth and similar residuals
form a stratum.
"""

import numpy as np
from scipy import special, stats

from seqassoc.likelihoods import DEFAULT_ERROR
from tests.stats.tilting import DIVERGENCES, burden_weights, rough_statistics, waves

# The last number of ALT reads stands for any more.
READS, STRATA_PER_DEPTH, RANDOM_DIRECTIONS = np.arange(5), 4, 96
STRENGTHS = np.geomspace(0.15, 9, 14)


def _rough_dosage(odds, alt, ref):
    return special.expit(np.log(odds) + alt * np.log(0.5 / DEFAULT_ERROR) - ref * np.log(2))


class Strata:
    """`chances` are those of carrying a haplotype."""

    def __init__(self, depths, chances, residuals, x):
        design, weights = np.c_[np.ones(len(x)), x], np.minimum(depths / 5, 1)
        slopes = np.linalg.solve(design.T * weights @ design, design.T * weights @ residuals)
        residuals = residuals - design @ slopes
        order = np.argsort(residuals)
        self.members = [
            people
            for depth in np.unique(depths)
            for people in np.array_split(order[depths[order] == depth], STRATA_PER_DEPTH)
        ]
        self.chances = chances / chances.sum()
        self.sizes = np.array([len(people) for people in self.members])
        self.depths, self.residuals, means = (
            np.array([values[people].mean() for people in self.members])
            for values in (depths, residuals, self.chances)
        )
        self.shares = means * self.sizes
        self.rates = self.depths * (0.5 - DEFAULT_ERROR)
        self.beyond = stats.poisson.sf(READS - 1, self.rates[:, None])
        self.masses = -np.diff(self.beyond, append=0)
        self.errors = DEFAULT_ERROR * self.depths * self.sizes


class TiltedReads:
    """Draws for one gene. `scores` and `totals` of rough dosages are variants x draws."""

    def __init__(self, rng, strata, counts, alleles, draws, tilted):
        self.strata, self.counts, self.alleles = strata, counts, alleles
        self.kinds, self.sites = np.nonzero(alleles)
        odds = (counts @ alleles / strata.sizes.sum())[:, None]
        # Variants x strata, and for right reads, x their number.
        self.right = _rough_dosage(odds[..., None], READS, strata.depths[:, None] / 2) * (READS > 0)
        self.wrong = _rough_dosage(odds, 1, 0.8 * strata.depths)
        information = odds * strata.sizes * (strata.masses * self.right**2).sum(axis=2)
        information += strata.errors * self.wrong**2
        centres = information @ strata.residuals / information.sum(axis=1)
        self.residuals = strata.residuals - centres[:, None]

        tilts, shares = np.zeros((1, len(odds))), np.ones(1)
        self._draw(rng, tilts, np.zeros(400, int))
        self.covariance = np.cov(self.scores) + 1e-9 * np.eye(len(odds))
        self.usual_scores, self.usual_totals = self.scores.mean(axis=1), self.totals.mean(axis=1)
        if tilted:
            tilts, shares = self._tilts(rng)
        self._draw(rng, tilts, rng.choice(len(shares), draws, p=shares))
        logs = tilts @ self.scores - self._laws(tilts)[0][:, None]
        self.weights = np.exp(-special.logsumexp(logs, axis=0, b=shares[:, None]))

    def _laws(self, tilts):
        """The log of each tilt's total, and its laws of landing, of right reads and of wrong."""
        slopes = self._bounded(tilts)[:, :, None] * self.residuals
        reads = self.strata.masses * np.exp(slopes[..., None] * self.right)
        totals = reads.sum(axis=3)
        landing = np.log(self.strata.shares) + self.alleles @ np.log(totals)
        by_kind = special.logsumexp(landing, axis=2)
        errors = self.strata.errors * np.exp(slopes * self.wrong)
        logs = by_kind @ self.counts + (errors - self.strata.errors).sum(axis=(1, 2))
        return logs, np.exp(landing - by_kind[..., None]), reads / totals[..., None], errors

    def _tilts(self, rng):
        """Along burdens, waves, each variant and random mixtures, both ways, at each divergence."""
        spread = np.sqrt(self.covariance.diagonal())
        # The rarest sites are seldom tested, so little is spent on them.
        worth = np.minimum(self.usual_totals / 3, 1) ** 3 + 0.01
        values, vectors = np.linalg.eigh(self.covariance)
        noise = rng.standard_normal((RANDOM_DIRECTIONS, len(spread)))
        mixtures = noise * values ** np.linspace(-0.5, 0.5, len(noise))[:, None] @ vectors.T
        common = self.usual_totals >= np.quantile(self.usual_totals, [[0], [0.6], [0.75], [0.9]])
        sums = np.vstack([burden_weights(spread**2), common, common / spread, 1 - common])
        groups = [sums, waves(len(spread), 2), mixtures, np.abs(mixtures[::8])]
        shares = [np.full(len(g), s / len(g)) for g, s in zip(groups, [5, 1, 4, 2], strict=True)]
        shares = np.tile(np.concatenate([*shares, 5 * worth / worth.sum()]), 2)
        directions = np.vstack([np.vstack(groups) * worth + 1e-9, np.eye(len(spread))])
        directions /= np.sqrt(((directions @ self.covariance) * directions).sum(axis=1))[:, None]
        directions = np.vstack([directions, -directions])
        rays = directions[:, None] * STRENGTHS[:, None]
        logs = self._laws(rays.reshape(-1, len(spread)))[0].reshape(rays.shape[:2])
        divergences = STRENGTHS * np.gradient(logs, STRENGTHS, axis=1, edge_order=2) - logs
        reached = np.maximum.accumulate(divergences, axis=1)
        strengths = np.array([np.interp(DIVERGENCES, ray, STRENGTHS) for ray in reached])
        tilts = (directions[:, None] * strengths[:, :, None]).reshape(-1, len(spread))
        shares = np.repeat(shares, len(DIVERGENCES))
        shares = np.r_[0.2, 0.8 * shares / shares.sum()]
        return np.vstack([0 * spread, self._bounded(tilts)]), shares

    def _bounded(self, tilts):
        return tilts.clip(*np.outer([-30, 30], 1 / np.abs(self.residuals).max(axis=1)))

    def _draw(self, rng, tilts, ways):
        _, landing, reads, errors = self._laws(tilts)
        self.landed = rng.multinomial(self.counts, landing[ways])
        self.shown = rng.multinomial(self.landed[:, self.kinds], reads[:, self.sites][ways])
        self.errors = rng.poisson(errors[ways])
        by_copy = np.einsum("dpsr,psr->dps", self.shown, self.right[self.sites])
        dosages = self.errors * self.wrong + np.eye(len(self.right))[:, self.sites] @ by_copy
        self.scores, self.totals = (dosages * self.residuals).sum(axis=2).T, dosages.sum(axis=2).T

    def rough_statistics(self):
        """With variances that follow each draw's frequencies, and without the rarest sites."""
        growth = (self.totals + 0.5) / (self.usual_totals[:, None] + 0.5)
        growth = np.maximum(2 * growth - 1, growth) ** 0.75
        variances, guesses = self.covariance.diagonal()[:, None] * growth, []
        for least in (0, 2.5, 6):
            scores = (self.scores - self.usual_scores[:, None]) * (self.totals > least)
            guesses += rough_statistics(scores, variances, self.weights)
            order = np.argsort(self.totals, axis=0)
            sums, spreads = (
                np.take_along_axis(values * (self.totals > least), order, 0).cumsum(axis=0)
                for values in (scores, variances)
            )
            guesses.append((sums**2 / (spreads + 1e-9)).max(axis=0))
            scores /= np.sqrt(growth)
            guesses.append((scores * np.linalg.solve(self.covariance, scores)).sum(axis=0))
        return guesses

    def reads(self, rng, draw):
        """REF and ALT reads, people x variants."""
        strata = self.strata
        alt, calls = np.zeros((2, strata.sizes.sum(), len(self.right)), int)
        depths = np.empty(len(alt))
        for s, members in enumerate(strata.members):
            depths[members] = strata.depths[s]
            chances = strata.chances[members] / strata.shares[s]
            landed = self.landed[draw, :, s]
            carriers = np.split(rng.choice(members, landed.sum(), p=chances), np.cumsum(landed))
            people = np.concatenate([rng.permutation(carriers[kind]) for kind in self.kinds])
            sites, shown = self.sites.repeat(landed[self.kinds]), self.shown[draw, :, s]
            reads = np.resize(READS, shown.size).repeat(shown.ravel())
            many = np.arange(READS[-1], 20 + 4 * int(strata.rates[s]))
            masses = np.exp(many * np.log(strata.rates[s]) - special.gammaln(many + 1))
            more = rng.choice(many, len(reads), p=masses / masses.sum())
            np.add.at(alt, (people, sites), np.where(reads < READS[-1], reads, more))
            np.add.at(calls, (people, sites), 1)
            wrong = np.arange(alt.shape[1]).repeat(self.errors[draw, :, s])
            np.add.at(alt, (rng.choice(members, len(wrong)), wrong), 1)
        shows_ref = 1 - DEFAULT_ERROR - np.minimum(calls, 2) * (0.5 - DEFAULT_ERROR)
        return rng.poisson(depths[:, None] * shows_ref), alt
