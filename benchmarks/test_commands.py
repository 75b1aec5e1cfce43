"""Whole commands, start-up included. regenie and ANGSD run beside them if they are on the PATH."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import seqassoc as sa
from benchmarks import limits
from benchmarks.cohorts import Cohort, write_reads
from benchmarks.measuring import Command

# By name: the cohort, its format, and any options that differ from the usual ones.
SCANS = {
    ".bed": (Cohort(), "bed", {}),
    ".pgen": (Cohort(), "pgen", {}),
    "binary trait": (Cohort(), "pgen", {"trait": "B"}),
    "with SKAT-O and ACAT-O": (Cohort(), "pgen", {"tests": "burden,skato,acato"}),
    "with GGRF and SFPCA": (Cohort(), "pgen", {"tests": "burden,skat,ggrf,sfpca"}),
    "the same on two cores": (Cohort(), "pgen", {"tests": "burden,skat,ggrf,sfpca", "threads": 2}),
    "5% missing": (Cohort(missing=0.05), "bed", {}),
    "common variants with LD": (Cohort(20_000, common=0.5, nested=0.9), "bed", {"max_maf": 0.5}),
    "50 covariates": (Cohort(covariates=50), "bed", {}),
    "50 traits": (
        Cohort(20_000, traits=50),
        "bed",
        {"trait": ",".join(f"Q{j}" for j in range(50))},
    ),
    "small sets": (Cohort(5000, 20_000, 5, even=True), "bed", {}),
    "one large set": (Cohort(20_000, 1, 5000, even=True), "bed", {}),
    "a biobank": (Cohort(500_000, 20), "pgen", {}),
    "BGEN dosages": (Cohort(50_000), "bgen", {}),
    "VCF.gz": (Cohort(50_000), "vcf.gz", {}),
    "BCF": (Cohort(50_000), "bcf", {}),
}


def seqassoc(*words, answer=lambda: None, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return Command(sys.executable, "-m", "seqassoc", *words, *flags, "--force", answer=answer)


def regenie(prefix, kind, options, out):
    """At the block size at which it is fastest. It has no GGRF or SFPCA, and reads no VCF."""
    if shutil.which("regenie") is None or kind in ("vcf.gz", "bcf"):
        return None
    files = {"anno-file": "anno", "set-list": "setlist", "mask-def": "mask"}
    files |= {"phenoFile": "pheno", "covarFile": "covar"}
    genotypes = (
        [f"{prefix}.bgen", "--sample", f"{prefix}.sample", "--ref-first"]
        if kind == "bgen"
        else [prefix]
    )
    trait, cutoff = options["trait"].split(",")[0], min(options["max_maf"], 0.4999)

    def answer():
        rows = pd.read_csv(f"{out}_{trait}.regenie", sep=" ", comment="#")
        rows = rows[(rows.TEST == "ADD") & ~rows.ID.str.endswith("singleton")]
        return _first_sets(rows.CHISQ.set_axis(rows.ID.str.split(".").str[0]))

    return "regenie", Command(
        *["regenie", "--step", 2, "--ignore-pred", f"--{kind}", *genotypes, "--bsize", 16],
        *(word for flag, suffix in files.items() for word in (f"--{flag}", f"{prefix}.{suffix}")),
        *["--phenoColList", options["trait"], "--bt" if trait == "B" else "--qt"],
        *["--aaf-bins", cutoff, "--vc-maxAAF", cutoff, "--build-mask", "sum", "--minMAC", 1],
        *["--vc-tests", "skato,acato" if "skato" in options["tests"] else "skat"],
        *["--threads", options["threads"], "--out", out],
        answer=answer,
    )


def _first_sets(statistics):
    """The burden test's z scores, without their signs."""
    return np.sqrt(statistics.reindex([f"G{j}" for j in range(20)]).to_numpy())


@pytest.mark.parametrize("name", SCANS)
def test_scan(compare, inputs, size, tmp_path, name):
    cohort, kind, changes = SCANS[name]
    prefix, out = cohort.shrunk(size).files(inputs, kind), tmp_path / "out.tsv"
    options = {"trait": "Q0", "tests": "burden,skat", "max_maf": 0.01, "threads": 1, **changes}
    suffixes = {"geno": kind, "sets": "setlist", "annotations": "anno", "masks": "mask"}
    files = {
        k: f"{prefix}.{v}" for k, v in {**suffixes, "pheno": "pheno", "covar": "covar"}.items()
    }

    def answer():
        rows = pd.read_csv(out, sep="\t").query("test == 'burden'").drop_duplicates("set")
        return _first_sets(rows.statistic.set_axis(rows.set))

    compare(
        f"`scan` of {cohort.genes:,} by {cohort.samples:,}: {name}",
        seqassoc("scan", **files, **options, out=out, answer=answer),
        regenie(prefix, kind, options, tmp_path / "regenie"),
        limits.reading(*files.values()),
        rtol=0.02,
        atol=0.02 + 2 * cohort.missing,  # regenie counts a missing call as 0
    )


@pytest.mark.parametrize(("kind", "field"), [("vcf", "PL"), ("beagle", "GP")])
def test_scan_of_likelihoods(compare, inputs, size, tmp_path, kind, field):
    """Tests of sets, beside ANGSD's of each site. It takes a Beagle file for posteriors."""
    prefix, out = write_reads(inputs, 2000, size(10_000)), tmp_path / "out.tsv"
    geno, trait, covariates = (f"{prefix}.{suffix}" for suffix in (f"{kind}.gz", "trait", "covar"))

    def counts():
        return pd.read_csv(out, sep="\t").query("test == 'burden'").mac.to_numpy()

    def their_counts():
        frequencies = (
            pd.read_csv(tmp_path / "angsd.lrt0.gz", sep="\t").set_index("Position").Frequency
        )
        return 2 * 2000 * frequencies.groupby((frequencies.index - 1) // 5000).sum().to_numpy()

    own = {
        "geno": geno,
        "field": field,
        "sets": f"{prefix}.sets",
        "pheno": trait,
        "covar": covariates,
    }
    reading = ["-beagle", geno, "-doMaf", 4, "-fai", f"{prefix}.fai"]
    reading = ["-vcf-pl", geno, "-doMaf", 1, "-doPost", 1] if kind == "vcf" else reading
    testing = ["-yQuant", trait, "-cov", covariates, "-doAsso", 2, "-minHigh", 0, "-minCount", 0]
    angsd = Command(
        "angsd", *reading, *testing, "-P", 1, "-out", tmp_path / "angsd", answer=their_counts
    )
    compare(
        f"`scan` of 10,000 sites by 2,000, {field} in {kind}.gz",
        seqassoc(
            "scan", "--in-order", **own, tests="joint,burden", threads=1, out=out, answer=counts
        ),
        ("ANGSD", angsd) if shutil.which("angsd") else None,
        limits.reading(geno),
        rtol=0.01,
    )


@pytest.fixture(scope="module")
def results(inputs, size):
    """A whole exome's table, and the same as a single shard."""
    paths = inputs / "results.tsv", inputs / "shard.tsv"
    if not paths[1].exists():
        prefix = SCANS["small sets"][0].shrunk(size).files(inputs, "bed")
        files = (f"{prefix}.{suffix}" for suffix in ("bed", "setlist", "pheno"))
        sa.scan(*files, "Q0", tests="burden,skat,combined", shard="1/1", out=paths[1])
        sa.merge(paths[1:], paths[0], force=True)
    return paths


def test_report(compare, results, tmp_path):
    command = seqassoc("report", results[0], out=tmp_path / "page.html")
    compare("`report` of 60,000 rows", command, limit=limits.reading(results[0]))


def test_merge(compare, results, tmp_path):
    command = seqassoc("merge", results[1], out=tmp_path / "whole.tsv")
    compare("`merge` of 60,000 rows", command, limit=limits.reading(results[1]))


def coalescent(samples, genes):
    source, rng = sa.simulate.Coalescent(), np.random.default_rng(1)
    return "msprime", lambda: [source.gene(rng, samples) for _ in range(genes)]


@pytest.mark.parametrize("reads", [{}, {"depth": 4}], ids=["calls", "reads"])
def test_simulate(compare, size, tmp_path, reads):
    command = seqassoc(
        "simulate", samples=size(5000), sets=size(40), **reads, threads=1, out=tmp_path
    )
    job = f"`simulate` 40 sets by 5,000{', with reads' * len(reads)}"
    compare(job, command, limit=coalescent(size(5000), size(40)))


def test_power(compare, size, tmp_path):
    command = seqassoc("power", replicates=size(40), threads=1, out=tmp_path)
    compare("`power`, 40 replicates", command, limit=coalescent(10_000, size(40)))


@pytest.mark.parametrize(
    "words",
    [("-m", "seqassoc", "--help"), ("-c", "import seqassoc.quadform")],
    ids=["help", "import"],
)
def test_start_up(compare, words):
    numpy = "`import numpy`", Command(sys.executable, "-c", "import numpy")
    compare(f"`{' '.join(words[1:])}`", Command(sys.executable, *words), limit=numpy)
