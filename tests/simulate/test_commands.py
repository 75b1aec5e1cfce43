import gzip

import cyvcf2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import stats

import seqassoc as sa
from seqassoc.cli import main
from seqassoc.simulate.cohort import FILES
from seqassoc.simulate.planning import rejection_rates


def run(line, **options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    return CliRunner().invoke(main, [*line.split(), *flags], catch_exceptions=False)


def contents(folder):
    return [(folder / name).read_bytes() for name in FILES]


def test_a_scan_finds_the_causal_sets_alone(tmp_path):
    assert (
        run(
            "simulate --samples 1500 --sets 60 --causal-sets 2 --length 5000", out=tmp_path
        ).exit_code
        == 0
    )
    vcf, bed, pheno, truth = (tmp_path / name for name in FILES)
    families = "gaussian,binomial,poisson"
    table = sa.scan(
        vcf, bed, pheno, covar_cols="age,sex", family=families, tests="burden", max_maf=0.02
    )
    causal = table.set.isin(pd.read_csv(truth, sep="\t").set)
    assert list(table.trait[:3]) == ["quantitative", "binary", "count"]
    for trait in ("quantitative", "count"):
        assert causal[table[table.trait == trait].pvalue.nsmallest(2).index].all()
    assert causal[table[table.trait == "binary"].pvalue.idxmin()]
    assert stats.kstest(table.pvalue[~causal][::3], "uniform").pvalue > 1e-3


def test_the_same_seed_gives_the_same_files(tmp_path):
    for name, options in {"a": "--threads 1", "b": "--threads 2", "c": "--seed 2"}.items():
        run(f"simulate --samples 50 --sets 5 --depth 3 {options}", out=tmp_path / name)
    a, b, c = (contents(tmp_path / name) for name in "abc")
    assert (a == b, a[0] == c[0]) == (True, False)
    refused = run("simulate --samples 60", out=tmp_path / "a")
    assert (refused.exit_code, "exists" in refused.stderr, contents(tmp_path / "a")) == (1, True, a)


def test_htslib_reads_and_indexes_the_reads(tmp_path, tool):
    truth = sa.simulate.write_cohort(tmp_path, 400, 2, depth=8, case_depth=2, error=0.01, effect=1)
    tool("tabix", vcf := tmp_path / FILES[0])
    records = {
        r.ID: (r.POS, r.gt_types.copy(), r.format("AD"), r.format("PL"))
        for r in cyvcf2.VCF(vcf, gts012=True)
    }
    reads, phred = (np.stack([one[j] for one in records.values()], axis=1) for j in (2, 3))
    is_case = pd.read_csv(tmp_path / FILES[2], sep="\t").binary == 1
    assert_allclose(
        [reads[group].sum(axis=2).mean() for group in (is_case, ~is_case)], [2, 8], 0.05
    )
    exact = sa.posterior.likelihoods_from_read_counts(reads[..., 0], reads[..., 1], 0.01)
    assert_allclose(phred, -10 * np.log10(exact), atol=0.501)
    for row in truth.itertuples():
        position, calls, *_ = records[row.variant]
        assert (position, 0.5 - abs(calls.mean() / 2 - 0.5)) == pytest.approx((row.pos, row.maf))


def test_resampling_and_no_causal_set(tmp_path):
    sa.simulate.write_cohort(tmp_path / "a", 60, 3)
    source = tmp_path / "a" / FILES[0]
    done = run(
        "simulate --samples 90 --sets 4 --causal-sets 0", resample=source, out=tmp_path / "b"
    )
    lines = gzip.decompress(contents(tmp_path / "b")[0]).splitlines()
    assert (done.exit_code, lines[-1].count(b"/"), contents(tmp_path / "b")[3].count(b"\n")) == (
        0,
        90,
        1,
    )
    assert "one of the inputs" in run("simulate --force", resample=source, out=source.parent).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate --samples 99999999", "samples must be a whole number from 2 to 1,000,000"),
        ("simulate --sets 3 --causal-sets 4", "causal_sets must be a whole number from 0 to 3"),
        ("simulate --depth nan", "depth must be from"),
        ("simulate --case-depth 2", "case_depth needs depth"),
        ("simulate --model S5", "model must be one of S1"),
        ("power --samples 1e3", "samples must be whole numbers"),
        ("power --samples 90000 --depth 4", "samples with reads must be from 10 to 50,000"),
        ("power --depth 10/2", "need the binomial family"),
        ("power --tests skta", "did you mean 'skat'"),
    ],
)
def test_bad_options_are_named(tmp_path, line, message):
    done = run(line, out=tmp_path)
    assert (done.exit_code, message in done.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_power_rises_with_samples_and_depth(tmp_path):
    line = "power --samples 200,1500 --depth 0.3,calls --tests burden --replicates 12 --alpha 0.001"
    assert run(f"{line} --length 5000 --effect 0.8", out=tmp_path).exit_code == 0
    power = pd.read_csv(tmp_path / "power.tsv", sep="\t").set_index(["samples", "depth"]).power
    assert power[1500, "calls"] > max(power[200, "calls"], power[1500, "0.3"]) + 0.25
    assert (tmp_path / "power.png").read_bytes().startswith(b"\x89PNG")


def test_power_without_an_effect_is_the_level():
    options = {"family": "binomial", "prevalence": 0.01, "effect": 0, "length": 3000, "alpha": 0.2}
    table = sa.simulate.power(300, "calls", "burden,skat,combined", replicates=400, **options)
    assert_allclose(table.power, 0.2, atol=0.07)


def test_the_error_of_a_rate_is_that_of_the_genes_mean(rng):
    counts = pd.DataFrame({"test": "a", "gene": range(9), "rejections": rng.integers(0, 20, 9)})
    row, rates = rejection_rates(counts.assign(replicates=20)).iloc[0], counts.rejections / 20
    assert (row.power, row.se, row.replicates) == pytest.approx((rates.mean(), rates.sem(), 180))
