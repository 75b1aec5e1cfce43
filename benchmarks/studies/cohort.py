"""Writes an exome-like cohort as PLINK files, with the side files that regenie reads."""

import shutil
import subprocess
from pathlib import Path

import click
import numpy as np
import pandas as pd
from tqdm import tqdm

from seqassoc.simulate import models
from tests.scanning.formats import write_lines

COMMON_SHARE, CAUSAL_SHARE = 0.01, 0.3
# The two bits of a .bed file for 0, 1 and 2 ALT alleles, and for a missing call.
CODES = np.array([3, 2, 0, 1], np.uint8)


def haplotypes(rng, samples, variants, linked):
    """Each variant's carriers. If linked, half of them are among those of a commoner one."""
    possible = np.arange(1, max(int(0.02 * samples), 3))
    counts = rng.choice(possible, variants, p=possible**-1.5 / (possible**-1.5).sum())
    common = rng.random(variants) < COMMON_SHARE
    counts[common] = 2 * samples * 0.01 * 50 ** rng.random(common.sum())
    chosen = {}
    for k in np.argsort(-counts):
        is_nested = linked and chosen and rng.random() < 0.5
        pool = chosen[rng.choice(list(chosen))] if is_nested else 2 * samples
        chosen[k] = rng.choice(pool, counts[k], replace=False)
    return [chosen[k] for k in range(variants)]


def packed(samples, carriers, counts):
    row = np.full((samples + 3) // 4, 0xFF, np.uint8)
    np.subtract.at(row, carriers // 4, (3 - CODES[counts]) << (2 * (carriers % 4)).astype(np.uint8))
    row[-1] &= 0xFF >> 2 * (-samples % 4)
    return row.tobytes()


def write_genotypes(rng, path, samples, sizes, missing, linked):
    """Returns each sample's genetic value. Every tenth gene has an effect."""
    value = np.zeros(samples)
    with path.open("wb") as file:
        file.write(b"\x6c\x1b\x01")
        for gene, size in enumerate(tqdm(sizes, unit="gene", disable=None)):
            for alleles in haplotypes(rng, samples, size, linked):
                carriers, counts = np.unique(alleles // 2, return_counts=True)
                frequency = len(alleles) / (2 * samples)
                if gene % 10 == 0 and frequency < 0.01 and rng.random() < CAUSAL_SHARE:
                    value[carriers] -= 22 / samples**0.5 * np.log10(frequency) * counts
                lost = rng.choice(samples, rng.binomial(samples, missing), replace=False)
                carriers, first = np.unique(np.r_[lost, carriers], return_index=True)
                file.write(packed(samples, carriers, np.r_[np.full_like(lost, 3), counts][first]))
    return value


def write_cohort(prefix, samples, genes, *, variants=None, missing=0, linked=False, seed=1):
    rng, path = np.random.default_rng(seed), lambda suffix: Path(f"{prefix}.{suffix}")
    sizes = [variants] * genes if variants else rng.lognormal(5, 0.7, genes).astype(int) + 5
    value = write_genotypes(rng, path("bed"), samples, sizes, missing, linked)
    owners, names = np.repeat(range(genes), sizes), [f"s{i}" for i in range(samples)]
    write_lines(path("bim"), ((1, f"v{k}", 0, 20 * k + 1, "C", "A") for k in range(len(owners))))
    write_lines(path("fam"), ((name, name, 0, 0, 0, -9) for name in names))
    write_lines(path("anno"), ((f"v{k}", f"G{gene}", "mis") for k, gene in enumerate(owners)))
    members = (",".join(f"v{k}" for k in np.flatnonzero(owners == gene)) for gene in range(genes))
    write_lines(path("setlist"), ((f"G{gene}", 1, 1, ids) for gene, ids in enumerate(members)))
    write_lines(path("mask"), [("M1", "mis")])

    x, ids = rng.normal(size=(samples, 10)), pd.DataFrame({"FID": names, "IID": names})
    predictor = x @ np.linspace(0.3, 0.03, 10) + value
    quantitative = models.trait(rng, "gaussian", predictor)
    binary = models.trait(rng, "binomial", predictor + 1.5 * value - 2.3 - 2.5 * value.mean())
    tables = {"covar": ids.join(pd.DataFrame(x).add_prefix("C"))}
    tables["pheno"] = ids.assign(YQ=quantitative, YB=binary.astype(int))
    for suffix, table in tables.items():
        table.to_csv(path(suffix), sep=" ", index=False, float_format="%.5f")
    if shutil.which("plink2"):
        convert = ["plink2", "--bfile", prefix, "--make-pgen", "--out", prefix, "--memory", "2000"]
        subprocess.run(convert, check=True, capture_output=True)


@click.command(help=__doc__)
@click.argument("prefix")
@click.argument("samples", type=int)
@click.argument("genes", type=int)
@click.option("--variants", type=int, help="In each gene. [default: about 150, log-normal]")
@click.option("--missing", default=0.0, help="The share of missing calls.")
@click.option("--linked", is_flag=True)
@click.option("--seed", default=1)
def main(prefix, samples, genes, **options):
    write_cohort(prefix, samples, genes, **options)


if __name__ == "__main__":
    main()
