"""A small cohort with a planted signal, written as a user's files would be, and its scan."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seqassoc._arrays import Floats
from seqassoc.io.output import check_outputs, write_table
from seqassoc.likelihoods import GenotypeLikelihoods
from seqassoc.scanning.run import scan
from seqassoc.simulate import models

SAMPLES, GENES, VARIANTS, DEPTH = 800, 20, 30, 4
GENE_LENGTH = 10_000
PLANTED = 7

_HEADER = """\
##fileformat=VCFv4.2
##contig=<ID=1>
##FORMAT=<ID=GT,Number=1,Type=String,Description="True genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads per allele">
##FORMAT=<ID=PL,Number=G,Type=Integer,Description="Phred-scaled genotype likelihoods">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"""


def gene_name(number: int) -> str:
    return f"GENE{number:02d}"


def run_demo(folder: Path, *, force: bool = False) -> pd.DataFrame:
    """GGRF and SFPCA run on the genotypes, and the likelihood tests on the reads."""
    names = ("cohort.vcf", "sets.bed", "phenotypes.tsv", "results.tsv")
    vcf, bed, pheno, out = paths = [folder / name for name in names]
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs(paths, (), force=force)
    _simulate(vcf, bed, pheno)
    parts = [
        scan(vcf, bed, pheno, "trait", covar_cols="age,sex", field=field, tests=tests)
        for field, tests in (("GT", "ggrf,sfpca"), ("PL", "joint,burden"))
    ]
    results = pd.concat(parts).sort_values("start", kind="stable", ignore_index=True)
    write_table(results, out)
    return results


def _simulate(vcf: Path, bed: Path, pheno: Path) -> None:
    rng = np.random.default_rng(1)
    samples = [f"S{number:04d}" for number in range(1, SAMPLES + 1)]
    age, sex = rng.normal(55, 10, SAMPLES).round(1), rng.integers(0, 2, SAMPLES)
    predictor: Floats = 0.02 * age + 0.3 * sex
    with vcf.open("w") as records, bed.open("w") as sets:
        print(_HEADER + "\t".join(samples), file=records)
        for gene in range(1, GENES + 1):
            start = 2 * gene * GENE_LENGTH
            frequencies = 10 ** rng.uniform(-2.7, -1.5, VARIANTS)
            calls = models.genotypes(rng, SAMPLES, frequencies, linkage=0.5)
            if gene == PLANTED:
                predictor += 0.7 * calls[:, : VARIANTS // 2].sum(axis=1)
            positions = start + 1 + np.sort(rng.choice(GENE_LENGTH, VARIANTS, replace=False))
            for position, cells in zip(positions, _sample_cells(rng, calls), strict=True):
                print(f"1\t{position}\t.\tA\tG\t.\tPASS\t.\tGT:AD:PL\t{cells}", file=records)
            print(1, start, start + GENE_LENGTH, gene_name(gene), sep="\t", file=sets)
    trait = models.trait(rng, "gaussian", predictor).round(4)
    write_table(pd.DataFrame({"IID": samples, "trait": trait, "age": age, "sex": sex}), pheno)


def _sample_cells(rng: np.random.Generator, calls: models.Counts) -> Iterator[str]:
    """Each variant's tab-separated GT:AD:PL."""
    ref, alt = models.read_counts(rng, calls, DEPTH)
    phred = np.rint(-10 * np.log10(GenotypeLikelihoods.from_read_counts(ref, alt).values))
    fields = np.dstack([calls // 2, np.minimum(calls, 1), ref, alt, phred.astype(int)])
    template = "\t".join(["%d/%d:%d,%d:%d,%d,%d"] * len(calls))
    for variant in fields.transpose(1, 0, 2):
        yield template % tuple(variant.ravel().tolist())
