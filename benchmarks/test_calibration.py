"""What calibration adds to a null scan with 10% cases, with no time spent on reading."""

import numpy as np
import pytest

import seqassoc as sa
from seqassoc.scanning.specs import TESTS, parse_tests
from seqassoc.simulate import models
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region

LISTS = ["ggrf,sfpca,joint,burden", "burden,skat", "burden,skato,acato", ",".join(TESTS)]


@pytest.mark.parametrize("calibrate", [True, False])
@pytest.mark.parametrize("names", LISTS, ids=lambda names: names if len(names) < 30 else "all")
@pytest.mark.parametrize("samples", [5000, 100_000])
def test_null_scan(measure, rng, size, samples, names, calibrate):
    x = rng.normal(size=(size(samples), 10))
    null = sa.NullModel(models.trait(rng, "binomial", 0.5 * x[:, 0] - 2.3), x, "binomial")
    sizes = rng.lognormal(np.log(120), 0.5, size(100)).astype(int)
    genes = [models.rare_genotypes(rng, len(x), count) for count in sizes]
    tests = parse_tests([f"{name}:calibrate={calibrate}" for name in names.split(",")]).values()

    def scan():
        analyses = (Analysis(null, Region(gene)) for gene in genes)
        return [test.evaluate(analysis).pvalue for analysis in analyses for test in tests]

    pvalues = measure(f"null scan of 100 genes, N = {samples}, {names[:30]}", scan)
    assert 0.1 < np.nanmedian(pvalues) < 0.9
