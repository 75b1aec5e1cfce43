"""The files that the manual's examples take for granted."""

import shutil
import subprocess

import numpy as np

from seqassoc.simulate.demo import run_demo
from tests.scanning import formats
from tests.scanning.files import make_study


def write_example_files(folder):
    run_demo(folder / "demo")
    study = make_study(folder, rng := np.random.default_rng(1))
    names, table, sites = study.samples, study.table, formats.usual_sites(30)
    formats.write_pgen(folder / "cohort", names, sites, study.calls)
    formats.write_bed(folder / "cohort", names, sites, study.calls)
    formats.write_beagle(folder / "cohort", names, sites, 10 ** (-0.1 * study.phred))
    formats.write_sam(folder / "reads.sam", folder / "reference.fa", rng, names, study.calls[:, 0])
    if shutil.which("samtools"):
        sort = ["samtools", "sort", "--write-index", "-o", "reads.bam", "reads.sam"]
        subprocess.run(sort, cwd=folder, check=True)
    variants = [site[2] for site in sites]
    labels = ["lof", "missense"] * 15
    files = {
        "cohort.fam": zip(names, names, *[[0] * len(names)] * 3, table.height, strict=True),
        "traits.txt": [("FID", "IID", "y"), *zip(names, names, table.height, strict=True)],
        "covariates.txt": [("FID", "IID", "age"), *zip(names, names, table.age, strict=True)],
        "y.loco": [("FID_IID", *(f"{x}_{x}" for x in names)), (1, *rng.normal(0, 0.1, len(names)))],
        "predictions.list": [("y", "y.loco")],
        "genes.bed": [(1, 0, 3000, "A")],
        "genes.setlist": [("A", 1, 1, ",".join(variants))],
        "genes.annotations": zip(variants, "A" * 30, labels, strict=True),
        "genes.masks": [("M1", "lof,missense")],
        "genes.SetID": zip("A" * 30, variants, strict=True),
        "groups.txt": [("A", "var", *variants), ("A", "anno", *labels)],
        "y.txt": zip(table.height),
        "x.txt": zip(table.age),
        "sites.tsv": [(1, 21)],
        "bams.txt": [("reads.bam",)],
    }
    for name, rows in files.items():
        formats.write_lines(folder / name, rows)
