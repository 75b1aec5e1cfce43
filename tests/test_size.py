"""A quick slice of the study in benchmarks/studies/size.py."""

import pytest

from tests.stats.null_genes import Design
from tests.stats.sizes import size_table, tally

NAMES = ["ggrf", "ggrf-o", "sfpca", "joint", "burden", "skat", "acatv"]


@pytest.mark.parametrize(
    ("design", "published_fails"),
    [
        (Design(0.01, 700, "singletons"), True),
        (Design("log-normal", 700, "singletons"), True),
        (Design("overdispersed", 700, "linkage"), True),
        (Design(0.2, 1000, "linkage", (10, 1), discovered=True), False),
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
