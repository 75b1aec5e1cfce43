import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from seqassoc.cli import main


def run_scan(options, *flags):
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return CliRunner().invoke(main, ["scan", *arguments, *flags], catch_exceptions=False)


def test_writes_what_the_function_returns(study):
    out, tests = study.folder / "out.tsv", "ggrf:p=2:weights=uniform:centered=true,burden"
    done = run_scan(study.options(out=out, tests=tests), "--progress")
    written = pd.read_csv(out, sep="\t")
    assert done.exit_code == 0
    assert "3/3" in done.stderr
    assert list(written.test[:2]) == tests.split(",")
    assert_allclose(written.pvalue, study.scan(tests=tests).pvalue, rtol=1e-9)


def test_nothing_is_overwritten_by_accident(study):
    out, pheno = study.write("out.tsv", "earlier"), study.folder / "pheno.tsv"
    refused = run_scan(study.options(out=out))
    assert (refused.exit_code, out.read_text()) == (1, "earlier")
    assert refused.stderr == f"Error: {out} exists; use --force (force=True) to replace it\n"
    assert "is one of the inputs" in run_scan(study.options(out=pheno), "--force").stderr
    assert run_scan(study.options(out=out, trait="absent"), "--force").exit_code == 1
    assert out.read_text() == "earlier"
    assert run_scan(study.options(out=out), "--force").exit_code == 0
    assert out.read_text().startswith("set\t")


def test_names_do_not_run_as_formulas(study):
    out = study.folder / "out.tsv"
    run_scan(study.options(out=out, sets=study.write("s", "1 0 900 =1+1\n")))
    assert pd.read_csv(out, sep="\t").set[0] == "'=1+1"


def test_the_demo_finds_its_signal(tmp_path):
    command = [sys.executable, "-m", "seqassoc", "demo", "--out", tmp_path / "demo"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    top = pd.read_csv(tmp_path / "demo/results.tsv", sep="\t").query("pvalue < 1e-4")
    (planted,) = set(pd.read_csv(tmp_path / "demo/truth.tsv", sep="\t").set)
    assert set(zip(top.set, top.test, strict=True)) == {
        (planted, test) for test in ("ggrf", "sfpca", "joint", "burden")
    }
    assert planted in printed.splitlines()[1]
    assert planted in (tmp_path / "demo/report.html").read_text("utf-8")


@pytest.fixture
def scan_1000g(reference_data, tmp_path):
    """Runs the command on the real genotypes, and joins its rows to a table of expected values."""
    folder = reference_data / "1000g_chr20"

    def run(geno, sets, expected, **options):
        traits = {"trait": "quantitative,binary,count", "family": "gaussian,binomial,poisson"}
        files = {"geno": folder / geno, "sets": sets, "pheno": folder / "phenotypes.tsv"}
        tests, out = ",".join(expected.test.unique()), tmp_path / "out.tsv"
        done = run_scan(
            {**files, **traits, **options, "covar_cols": "age,sex", "tests": tests, "out": out}
        )
        assert done.exit_code == 0
        results = pd.read_csv(out, sep="\t")
        joined = expected.merge(
            results, "left", ["set", "trait", "test"], suffixes=("_expected", "")
        )
        assert list(joined.n_variants) == list(joined.n_variants_expected)
        return joined

    run.folder = folder
    return run


def test_ggrf_on_1000_genomes(scan_1000g, tmp_path):
    expected = pd.read_csv(scan_1000g.folder / "expected_ggrf.tsv", sep="\t")
    expected["test"] = [
        f"ggrf:p={r.p}:weights={r.weights}:centered={r.centered}" for r in expected.itertuples()
    ]
    windows = (scan_1000g.folder / "windows.bed").read_text().splitlines()
    (tmp_path / "sets.bed").write_text(
        "\n".join(w for w in windows if w.split()[3] in set(expected.set))
    )
    rows = scan_1000g("cohort.vcf.gz", tmp_path / "sets.bed", expected)
    exact = rows.query("trait == 'quantitative' and centered == 0")
    assert_allclose(rows.statistic, rows.gamma, rtol=1e-7)
    assert_allclose(rows.pvalue_asymptotic, rows.pvalue_expected, rtol=0.01)
    assert_allclose(exact.pvalue_asymptotic, exact.pvalue_expected, rtol=1e-6)


def test_likelihood_tests_on_1000_genomes(scan_1000g, tmp_path):
    expected = pd.read_csv(scan_1000g.folder / "expected_likelihood_tests.tsv", sep="\t")
    expected["test"] = expected.test.replace("collapse", "burden") + ":variance=observed"
    sets, listing = scan_1000g.folder / "depth2.setid", tmp_path / "variants.tsv"
    rows = scan_1000g("depth2.vcf.gz", sets, expected, field="PL", variants_out=listing)
    assert_allclose(rows.statistic, rows.statistic_expected, rtol=1e-5)
    assert_allclose(rows.pvalue_asymptotic, rows.pvalue_expected, rtol=1e-5)
    ours = pd.read_csv(listing, sep="\t").groupby("variant").alt_frequency.first()
    frequencies = pd.read_csv(scan_1000g.folder / "expected_frequencies.tsv", sep="\t")
    assert_allclose(ours[frequencies.variant], frequencies.alt_frequency, rtol=1e-7)
