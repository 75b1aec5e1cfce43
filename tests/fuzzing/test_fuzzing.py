"""The first few seeds of each target, and what longer runs have found."""

import shutil

import numpy as np
import pytest

import seqassoc as sa
from tests.fuzzing import files, kernels


@pytest.mark.parametrize("name", kernels.TARGETS)
def test_kernels(name):
    for seed in range(150):
        kernels.TARGETS[name](np.random.default_rng(seed))


@pytest.mark.skipif(shutil.which("bcftools") is None, reason="bcftools is not installed")
def test_files(tmp_path):
    for target in files.prepare(tmp_path).values():
        for seed in range(6):
            target(np.random.default_rng(seed))


def test_acatv_with_a_pooled_weight_whose_square_underflows(rng):
    g = np.c_[np.arange(200) < 2, rng.integers(0, 3, 200)]
    null = sa.NullModel(rng.integers(0, 2, 200), family="binomial")
    pvalues = [sa.ACATV([weight, 1]).test(null, g).pvalue for weight in (1e-300, 0)]
    assert pvalues[0] == pvalues[1]
