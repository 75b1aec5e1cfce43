"""Against R SKAT 2.2.5, whose own p-values are unreliable in the far tail."""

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


def test_skat_example_runs_as_it_is(reference_data):
    folder = reference_data / "skat_example"
    files = {"sets": folder / "Example1.SetID", "covar": folder / "Example1.Cov"}
    table = sa.scan(folder / "Example1.bed", **files, tests="skat,burden:weights=beta,skato")
    expected = pd.read_csv(folder / "expected.tsv", sep="\t")
    for j, (name, tolerance) in enumerate(TOLERANCES.items()):
        assert list(table.n_variants[j::3]) == list(expected.n_variants)
        assert_allclose(table.pvalue_asymptotic[j::3], expected[name], rtol=tolerance)
