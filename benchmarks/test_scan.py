"""Whole scans, beside the time that htslib takes to parse the same file."""

import shutil
import subprocess

import cyvcf2
import numpy as np
import pandas as pd
import pytest

import seqassoc as sa
from seqassoc.simulate import models
from tests.scanning.files import write_vcf

GENES, VARIANTS = 24, 130


@pytest.fixture(scope="module")
def cohort(tmp_path_factory, size):
    if shutil.which("bcftools") is None:
        pytest.skip("bcftools is not installed")
    folder, rng = tmp_path_factory.mktemp("cohort"), np.random.default_rng(1)
    samples = [f"s{number}" for number in range(size(20_000))]
    calls = models.rare_genotypes(rng, len(samples), GENES * VARIANTS).T.toarray()
    cells = np.array(["0/0", "0/1", "1/1"], object)
    records = [f"1 {200 * k + 1} . A G . . . GT {' '.join(cells[g])}" for k, g in enumerate(calls)]
    plain = write_vcf(folder / "cohort.vcf", samples, records)
    for kind, name in (("-Oz", "cohort.vcf.gz"), ("-Ob", "cohort.bcf")):
        subprocess.run(["bcftools", "view", kind, "-o", folder / name, plain], check=True)
        subprocess.run(["bcftools", "index", folder / name], check=True)
    length = 200 * VARIANTS
    bed = (f"1\t{gene * length}\t{(gene + 1) * length}\n" for gene in range(GENES))
    (folder / "sets.bed").write_text("".join(bed))
    table = pd.DataFrame({"IID": samples, "x": rng.normal(size=len(samples))})
    table["y"] = models.trait(rng, "binomial", table.x.to_numpy() - 1)
    table.to_csv(folder / "pheno.tsv", sep="\t", index=False)
    return folder


@pytest.mark.parametrize("who", ["1 thread", "2 threads", "parsing alone"])
@pytest.mark.parametrize("name", ["cohort.vcf.gz", "cohort.bcf"])
def test_scan(measure, cohort, name, who):
    def scan():
        files = cohort / name, cohort / "sets.bed", cohort / "pheno.tsv"
        return sa.scan(*files, "y", covar_cols="x", threads=int(who[0])).n_variants[::4].sum()

    def parse():
        return sum(1 for _ in cyvcf2.VCF(cohort / name))

    variants = measure(f"scan of {name}, four tests", parse if who == "parsing alone" else scan)
    assert variants == GENES * VARIANTS
