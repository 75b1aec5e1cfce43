"""Against R SKAT 2.2.5, whose own p-values are unreliable in the far tail."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import seqassoc as sa

TOLERANCES = {"skat": 0.002, "burden": 0.002, "skato": 0.1}


@pytest.fixture(scope="module")
def windows(reference_data, tmp_path_factory):
    folder, sets = reference_data / "1000g_chr20", tmp_path_factory.mktemp("sets") / "sets.bed"
    sets.write_text("\n".join((folder / "windows.bed").read_text().splitlines()[:8]))
    files = folder / "cohort.vcf.gz", sets, folder / "phenotypes.tsv"
    tests = "skat,burden:weights=beta,skato,ggrf-o"
    table = sa.scan(*files, "quantitative,binary", covar_cols="age,sex", tests=tests)
    return table.replace({"test": {"burden:weights=beta": "burden"}}).set_index(
        ["test", "trait", "set"]
    )


@pytest.mark.parametrize("name", TOLERANCES)
def test_1000_genomes(reference_data, windows, name):
    table = pd.read_csv(reference_data / "1000g_chr20/expected_skat.tsv", sep="\t")
    expected = table.set_index(["trait", "set"])[name].loc[lambda p: p > 1e-3]
    ours = windows.pvalue_asymptotic[name][expected.index]
    assert_allclose(ours, expected, rtol=TOLERANCES[name])


def test_ggrf_omnibus_does_not_saturate(windows):
    signals = [("ggrf-o", "quantitative", f"w00{number}") for number in range(3, 8)]
    assert windows.pvalue[signals].max() < 1e-10


def test_skat_example(reference_data):
    folder = reference_data / "skat_example"
    fam, bim, sets = (
        pd.read_csv(folder / f"Example1.{suffix}", sep=r"\s+", header=None)
        for suffix in ("fam", "bim", "SetID")
    )
    packed = np.fromfile(folder / "Example1.bed", np.uint8, offset=3).reshape(len(bim), -1, 1)
    codes = (packed >> np.array([0, 2, 4, 6]) & 3).reshape(len(bim), -1)[:, : len(fam)]
    calls = pd.DataFrame(np.array([2, np.nan, 1, 0])[codes].T, columns=bim[1])
    covariates = pd.read_csv(folder / "Example1.Cov", sep=r"\s+", index_col="FID")
    null = sa.NullModel(fam[5].to_numpy(), covariates.loc[fam[0], ["X1", "X2"]].to_numpy())
    expected = pd.read_csv(folder / "expected.tsv", sep="\t", index_col="set")
    for name, test in {"skat": sa.SKAT(), "burden": sa.Burden("beta"), "skato": sa.SKATO()}.items():
        results = [test.test(null, calls[sets[1][sets[0] == gene]]) for gene in expected.index]
        assert [result.n_variants for result in results] == list(expected.n_variants)
        assert_allclose(
            [r.pvalue_asymptotic for r in results], expected[name], rtol=TOLERANCES[name]
        )
