"""The first few seeds of each target, and what longer runs have found."""

import gzip
import shutil

import numpy as np
import pytest

import seqassoc as sa
from tests.fuzzing import files, kernels
from tests.scanning.files import make_study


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


def test_an_index_with_a_wild_count_of_contigs_does_not_reach_htslib(tmp_path, rng, convert):
    """It would take many seconds to make room for them."""
    study = make_study(tmp_path, rng)
    geno = convert(tmp_path / "cohort.vcf", ".vcf.gz", "tbi")
    index = gzip.decompress((path := tmp_path / f"{geno.name}.tbi").read_bytes())
    path.write_bytes(gzip.compress(index[:7] + b"\x70" + index[8:]))
    with pytest.raises(sa.InputError, match="tbi is damaged"):
        study.scan(geno=geno)
