"""Writes small input files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import seqassoc as sa
from seqassoc.simulate import models

FORMATS = {
    "GT": ("1", "String"),
    "DP": ("1", "Integer"),
    "DS": ("A", "Float"),
    "GQ": ("1", "Integer"),
    "GP": ("G", "Float"),
    "LAA": (".", "Integer"),
    "LA": (".", "Integer"),
    "LGT": ("1", "String"),
    "LPL": (".", "Integer"),
    "LAD": (".", "Integer"),
    "PL": ("G", "Integer"),
    "GL": ("G", "Float"),
    "AD": ("R", "Integer"),
}


def write_vcf(path, samples, records, contigs=("1", "2", "X")):
    """Each record is the nine fixed columns and the samples' cells, separated by spaces."""
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={name}>" for name in contigs)]
    lines += ['##INFO=<ID=END,Number=1,Type=Integer,Description="">', "##FILTER=<ID=low>"]
    lines += ['##INFO=<ID=AF,Number=A,Type=Float,Description="">']
    lines += [
        f'##FORMAT=<ID={k},Number={n},Type={t},Description="">' for k, (n, t) in FORMATS.items()
    ]
    lines += ["\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples])]
    path.write_text("\n".join(lines + [record.replace(" ", "\t") for record in records]) + "\n")
    return path


@dataclass
class Study:
    """Three genes of ten variants each, at positions 100, 200, ..., 3000 of chromosome 1."""

    folder: Path
    samples: list
    records: list
    calls: np.ndarray
    reads: tuple
    phred: np.ndarray
    table: pd.DataFrame

    def options(self, **changes):
        paths = {"geno": "cohort.vcf", "sets": "sets.bed", "pheno": "pheno.tsv"}
        usual = {name: self.folder / file for name, file in paths.items()}
        usual["tests"] = "ggrf,sfpca,joint,burden"
        return {**usual, "trait": "height", "covar_cols": "age", "threads": 1, **changes}

    def scan(self, **changes):
        return sa.scan(**self.options(**changes))

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.folder / name


def make_study(folder, rng, size=150):
    samples = [f"{number:04d}" for number in range(size - 1)] + ["1e5"]
    calls = models.genotypes(rng, size, rng.uniform(0.02, 0.2, 30))
    ref, alt = models.read_counts(rng, calls, 4)
    phred = np.rint(-10 * np.log10(sa.posterior.likelihoods_from_read_counts(ref, alt))).astype(int)
    records = []
    for k in range(30):
        cells = (
            f"{g // 2}/{min(g, 1)}:{0.9 * g}:{r},{a}:{x},{y},{z}:{-x / 10},{-y / 10},{-z / 10}"
            for g, r, a, (x, y, z) in zip(
                calls[:, k], ref[:, k], alt[:, k], phred[:, k], strict=True
            )
        )
        records.append(f"1 {100 * (k + 1)} rs{k} A G . . AF=0.125 GT:DS:AD:PL:GL {' '.join(cells)}")
    table = pd.DataFrame({"IID": samples, "age": rng.normal(50, 9, size).round(1)})
    table["height"] = models.trait(rng, "gaussian", 0.5 * calls[:, :10].sum(axis=1)).round(2)
    table["sick"] = rng.integers(0, 2, size)
    write_vcf(folder / "cohort.vcf", samples, records)
    table.to_csv(folder / "pheno.tsv", sep="\t", index=False)
    (folder / "sets.bed").write_text("1\t0\t1000\ta\n1\t1000\t2000\tb\n1\t2000\t3000\tc\n")
    return Study(folder, samples, records, calls, (ref, alt), phred, table)
