"""Importance sampling of where a gene's haplotypes land among people, or of who is a case.

The chance of landing on a person is tilted toward high or low residuals, in one of many ways. A
draw's weight is its true chance over its chance under the whole mixture of ways.
"""

import numpy as np
from scipy import special

TILTS = np.concatenate([-np.geomspace(8, 0.02, 16), [0], np.geomspace(0.02, 8, 24)])
NO_TILT = 16
# The divergences of tilted from true chances; one of 11 suits a p-value of 2.5e-6.
DIVERGENCES = np.array([2.0, 5.0, 8.0, 12.0])
MIXTURES = 24


class Landing:
    """The chances of landing on each person, under each tilt."""

    def __init__(self, base, scores):
        chances = base / base.sum()
        self.scores = scores - chances @ scores
        tilted = chances * np.exp(np.outer(TILTS, self.scores))
        totals = tilted.sum(axis=1)
        self.log_totals = np.log(totals)
        self.divergences = np.maximum(TILTS * (tilted @ self.scores) / totals - self.log_totals, 0)
        self.cumulative = np.cumsum(tilted, axis=1) / totals[:, None]

    def draw(self, rng, tilts, count):
        """`count` people for each tilt."""
        people = np.empty((len(tilts), count), np.intp)
        for tilt in np.unique(tilts):
            rows = tilts == tilt
            # Sorted points are found far faster, and then put in a random order.
            found = np.searchsorted(
                self.cumulative[tilt, :-1], np.sort(rng.random(rows.sum() * count))
            )
            people[rows] = rng.permutation(found).reshape(rows.sum(), count)
        return people


def land(rng, landing, counts, alleles, draws):
    """For each kind of haplotype, draws x copies of people; and each draw's weight."""
    divergences = counts[:, None] * landing.divergences
    tilts, shares = _directed_tilts(rng, counts, alleles, divergences)
    # In the other ways, each kind picks its own tilt, which widens all scores at once.
    spacing = np.gradient(np.sign(TILTS) * np.sqrt(divergences), axis=1).clip(1e-9)
    widths = np.array([0.3, 0.7, 1.3, 2.5])[:, None, None]
    loose = spacing * np.exp(-divergences / widths)
    loose /= loose.sum(axis=2, keepdims=True)
    shares = np.r_[0.55 * shares, np.full(len(loose), 0.45 / len(loose))]

    chances = np.concatenate([np.eye(len(TILTS))[tilts], loose]).cumsum(axis=2)[:, :, :-1]
    ways = rng.choice(len(shares), draws, p=shares)
    landed, directed, widened = [], 0, 0
    for kind, count in enumerate(counts):
        picked = (chances[ways, kind] < rng.random((draws, 1))).sum(axis=1)
        landed.append(landing.draw(rng, picked, count))
        logs = np.outer(TILTS, landing.scores[landed[-1]].sum(axis=1))
        logs -= count * landing.log_totals[:, None]
        directed += logs[tilts[:, kind]]
        widened += np.log(loose[:, kind] @ np.exp(logs.clip(-300, 300)))
    ratios = special.logsumexp(np.vstack([directed, widened]), axis=0, b=shares[:, None])
    return landed, np.exp(-ratios)


def burden_weights(mac):
    return np.array(
        [np.ones_like(mac), (1 - mac / mac.max() / 25) ** 48, mac**-0.5, mac <= np.median(mac)]
    )


def waves(size, harmonics):
    angles = 2 * np.pi * np.outer(np.arange(1, harmonics + 1), np.arange(size)) / size
    return np.vstack([np.cos(angles), np.sin(angles)])


def _directed_tilts(rng, counts, alleles, divergences):
    """Tilts along variants, burdens, waves and mixtures, at each strength, and their shares."""
    mac = counts @ alleles + 1e-9
    # A large SKAT statistic is mostly a few of the commonest variants at once.
    mixtures = (
        rng.standard_normal((MIXTURES, len(mac))) * mac ** np.linspace(0, 1, MIXTURES)[:, None]
    )
    sums = np.vstack([burden_weights(mac), waves(len(mac), 2), np.eye(len(mac)), mixtures])
    directions = sums @ alleles.T
    directions /= np.abs(directions).max(axis=1, keepdims=True)
    singles = 0.2 / len(mac) + 0.15 * mac**2 / (mac @ mac)
    shares = np.r_[0.14, 0.06, 0.06, 0.03, [0.025] * 4, singles, np.full(MIXTURES, 0.26 / MIXTURES)]
    snapped = np.searchsorted((TILTS[1:] + TILTS[:-1]) / 2, directions[:, None] * TILTS[:, None])
    totals = divergences[np.arange(len(counts)), snapped].sum(axis=2) * np.sign(TILTS)
    targets = np.r_[DIVERGENCES, -DIVERGENCES]
    strengths = np.abs(totals[:, :, None] - targets).argmin(axis=1)
    tilts = snapped[np.arange(len(directions))[:, None], strengths].reshape(-1, len(counts))
    shares = np.outer(shares, np.where(targets > 0, 0.75, 0.25) / len(DIVERGENCES)).ravel()
    return np.vstack([tilts, np.full(len(counts), NO_TILT)]), np.r_[0.8 * shares, 0.2]


def rough_statistics(scores, variances, weights):
    """Stand-ins for the tests, from variants x draws of scores and their variances."""
    typical = (variances * weights).sum(axis=1) / weights.sum() + 1e-9
    burdens = burden_weights(typical)
    squares = scores**2 / (variances + 1e-9)
    z = np.abs(burdens @ scores) / np.sqrt(burdens**2 @ variances + 1e-9)
    sums = [burdens[1] @ scores**2, squares.sum(axis=0)]
    for harmonics in (1, 3, 8):
        smooth = np.vstack([burdens[0], waves(len(scores), harmonics)]) * np.sqrt(typical)
        whitened = np.linalg.qr(smooth.T).Q.T @ (scores / np.sqrt(typical)[:, None])
        sums.append(np.square(whitened).sum(axis=0))
    return *z, *sums, squares.max(axis=0)


def draw_cases(rng, chances, adjusted, draws):
    """Draws x people of who is a case, and each draw's weight.

    The chances are tilted along the columns of `adjusted`, their burdens and random mixtures.
    """
    variances = chances * (1 - chances)
    spread = np.sqrt(variances @ adjusted**2) + 1e-9
    mixtures = rng.standard_normal((24, len(spread))) / spread ** np.linspace(0, 1, 24)[:, None]
    sums = np.vstack([*[burden_weights(spread**2)] * 3, np.eye(len(spread)), mixtures])
    directions = sums @ adjusted.T
    directions /= np.sqrt(directions**2 @ variances + 1e-18)[:, None]
    strengths = [0.8, 1.6, 2.5, 3.5, 4.5, -3, -5]
    shifts = np.vstack([0 * chances, *(strength * directions for strength in strengths)])
    shares = np.r_[0.6, np.full(len(shifts) - 1, 0.4 / (len(shifts) - 1))]
    tilted = special.expit(special.logit(chances) + shifts)
    cases = rng.random((draws, len(chances))) < tilted[rng.choice(len(shares), draws, p=shares)]
    log_totals = np.logaddexp(np.log1p(-chances), np.log(chances) + shifts).sum(axis=1)
    return cases, 1 / (np.exp((cases @ shifts.T - log_totals).clip(-300, 300)) @ shares)


def subsample(rng, weights, statistics, count):
    """About `count` draws, spread evenly over the logarithm of their rarity, with new weights.

    Rarity is the smallest of the statistics' tail chances. A poor guess at it adds only noise.
    """
    if count >= len(weights):
        return np.arange(len(weights)), weights
    rarity = np.ones(len(weights))
    for values in statistics:
        order = np.argsort(-values, kind="stable")
        rarity[order] = np.minimum(rarity[order], np.cumsum(weights[order]) / len(weights))
    wanted = weights / (rarity + 2e-6)
    chances = np.minimum(count * (0.85 * wanted / wanted.sum() + 0.15 / len(weights)), 1)
    chosen = np.flatnonzero(rng.random(len(weights)) < chances)
    return chosen, (weights / chances)[chosen] * count / len(weights)
