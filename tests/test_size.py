"""A quick slice of the study in benchmarks/studies/size.py."""

import numpy as np
import pytest

from seqassoc.simulate import models
from tests.stats.null_genes import Design, People
from tests.stats.sizes import size_table, tally
from tests.stats.tilted_reads import TiltedReads

NAMES = ["ggrf", "ggrf-o", "sfpca", "joint", "burden", "skat", "acatv"]


@pytest.mark.parametrize(
    ("design", "published_fails"),
    [
        (Design(0.01, 700, "singletons"), True),
        (Design("log-normal", 700, "singletons"), True),
        (Design("overdispersed", 700, "linkage"), True),
        (Design(0.2, 1000, "linkage", (10, 1), discovered=True), False),
        (Design(0.2, 1000, "singletons", (1, 10), discovered=True), False),
    ],
    ids=str,
)
def test_default_pvalues_hold_their_size(design, published_fails):
    table = size_table(NAMES, [tally(design, NAMES, (1, gene)) for gene in range(60)])
    assert table.low.max() < 1.5
    assert table.query("alpha == 0.05").high.min() > 0.5
    assert 0.4 < table.query("alpha == 0.001").ratio.median() < 2
    if published_fails:
        assert table.query("alpha == 1e-4").published.median() > 5


def test_weighted_draws_of_reads_have_the_law_of_plain_ones(rng):
    people = People(rng, Design(0.2, 500, "linkage", (1, 6)))
    counts, alleles = np.array([12, 5]), np.array([[1.0, 0], [1, 1]])
    drawn = TiltedReads(rng, people.strata, counts, alleles, 3000, True)

    def summary(ref, alt):
        return *alt[people.y == 1].sum(axis=0), (alt.min(axis=1) > 0).sum(), alt.max(), ref.mean()

    def plain():
        calls = np.zeros((500, 2), int)
        carriers = rng.choice(500, counts.sum(), p=people.strata.chances)
        np.add.at(calls, carriers, alleles.repeat(counts, axis=0).astype(int))
        return models.read_counts(rng, calls.clip(0, 2), people.depths)

    weighted = drawn.weights @ [summary(*drawn.reads(rng, draw)) for draw in range(3000)] / 3000
    expected = np.mean([summary(*plain()) for _ in range(2000)], axis=0)
    np.testing.assert_allclose(weighted, expected, rtol=0.1)
