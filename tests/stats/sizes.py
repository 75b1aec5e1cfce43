"""Each test's true size over its nominal one, from weighted null genes."""

import numpy as np
import pandas as pd
from scipy import stats

import seqassoc as sa
from seqassoc.scanning.specs import parse_tests
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region
from seqassoc.stats.weights import NAMED
from tests.stats.null_genes import People

LEVELS = np.array([0.05, 1e-3, 1e-4, 2.5e-6])
DEEP_TESTS = ("ggrf", "ggrf-o", "sfpca", "burden", "skat")
STUDIES_PER_GENE = 20
SLOW_SHARE = 0.15


def _is_slow(name, design):
    """GGRF on dosages costs the cube of the number of samples, so it gets fewer studies."""
    return name.startswith("ggrf") and design.depths and len(set(design.depths)) == 1


def _evaluate(name, test, analysis, genotypes, design):
    """GGRF's published p-value on dosages is slow, and under unequal depths `pvalue` ignores it."""
    if not (name.startswith("ggrf") and design.depths and len(set(design.depths)) == 2):
        return test.evaluate(analysis)
    frequencies = genotypes.allele_frequencies()
    omega = NAMED["beta"](np.minimum(frequencies, 1 - frequencies))
    shares = {"ggrf": (1, 0), "ggrf-o": (2, 3)}.get(name, (0, 1))
    stand_ins = zip((sa.Burden(omega), sa.SKAT()), shares, strict=True)
    return sa.combine(r for each, n in stand_ins if n for r in [each.evaluate(analysis)] * n)


def tally(design, names, seed, studies=STUDIES_PER_GENE):
    """For one random gene, weighted counts of rejections and of studies that got a p-value.

    The first is tests x (calibrated, published) x levels.
    """
    rng, tests = np.random.default_rng(seed), parse_tests(names)
    rejected, tested = np.zeros((len(names) + 1, 2, len(LEVELS))), np.zeros(len(names) + 1)
    for null, genotypes, weight in People(rng, design).studies(rng, studies):
        analysis, luck, results = Analysis(null, Region(genotypes)), rng.random(), []
        for row, name in enumerate([*names, "combined"]):
            # A study too light to matter at a test's lowest level is usually skipped, else heavier.
            least = 3 * LEVELS[-1 if name in DEEP_TESTS else -2]
            share = min(weight / least, SLOW_SHARE if _is_slow(name, design) else 1)
            if luck > share:
                continue
            if name == "combined":
                result = sa.combine(results)
            else:
                result = _evaluate(name, tests[name], analysis, genotypes, design)
                results += [] if _is_slow(name, design) else [result]
            pvalues = np.array([[result.pvalue], [result.pvalue_asymptotic]])
            rejected[row] += weight / share * (pvalues <= LEVELS)
            tested[row] += weight / share * (result.status == "ok")
    return rejected, tested


def size_table(names, tallies):
    """Ratios with 95% intervals for weighted counts (Fay and Feuer, 1997), a gene being a unit."""
    rejected, tested = (np.array(part) for part in zip(*tallies, strict=True))
    totals = tested.sum(axis=0)[:, None] + 1e-300
    counts = rejected[:, :, 0] / totals / LEVELS
    ratios, heaviest = counts.sum(axis=0) + 1e-9, counts.max(axis=0) + 1e-9
    variances = np.square(counts - ratios * tested[:, :, None] / totals).sum(axis=0) + 1e-18
    above, wider = ratios + heaviest, variances + heaviest**2
    columns = {
        "ratio": ratios,
        "low": stats.gamma.ppf(0.025, ratios**2 / variances, scale=variances / ratios),
        "high": stats.gamma.ppf(0.975, above**2 / wider, scale=wider / above),
        "published": rejected[:, :, 1].sum(axis=0) / totals / LEVELS,
        "tested": np.broadcast_to(totals / totals.max(), ratios.shape),
    }
    index = pd.MultiIndex.from_product([[*names, "combined"], LEVELS], names=["test", "alpha"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    return table.reset_index().query("(alpha > 1e-5 or test in @DEEP_TESTS) and tested > 1e-9")
