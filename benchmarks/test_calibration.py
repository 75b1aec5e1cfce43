"""What calibration adds to a null scan with 10% cases, with no time spent on reading."""

import numpy as np
import pytest

import seqassoc as sa
from seqassoc.scanning.specs import parse_tests
from seqassoc.simulate import models
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region


@pytest.mark.parametrize("names", ["burden,skat", "burden,skato,acato", "ggrf,sfpca,joint"])
@pytest.mark.parametrize("samples", [5000, 100_000])
def test_null_scan(compare, rng, size, samples, names):
    x = rng.normal(size=(size(samples), 10))
    null = sa.NullModel(models.trait(rng, "binomial", 0.5 * x[:, 0] - 2.3), x, "binomial")
    sizes = rng.lognormal(np.log(120), 0.5, size(60)).astype(int)
    genes = [models.rare_genotypes(rng, len(x), count) for count in sizes]

    def scan(calibrate):
        tests = parse_tests([f"{name}:calibrate={calibrate}" for name in names.split(",")]).values()
        analyses = (Analysis(null, Region(gene)) for gene in genes)
        return [test.evaluate(analysis).pvalue for analysis in analyses for test in tests]

    job = f"`{names}`, 60 null genes by {samples:,}, 10% cases"
    compare(job, lambda: scan(True), limit=("uncalibrated", lambda: scan(False)))
