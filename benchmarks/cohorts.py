"""Writes exome-like cohorts in each format, with the side files that regenie and ANGSD read."""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import seqassoc as sa
from seqassoc.simulate import models
from tests.scanning.files import write_vcf
from tests.scanning.formats import usual_sites, write_beagle, write_lines

COMMON_SHARE, CAUSAL_SHARE = 0.01, 0.3
# The two bits of a .bed file for 0, 1 and 2 ALT alleles, and for a missing call.
CODES = np.array([3, 2, 0, 1], np.uint8)
EXPORTS = {
    "pgen": ["--make-pgen"],
    "bgen": ["--export", "bgen-1.2", "bits=8", "ref-first"],
    "vcf.gz": ["--export", "vcf", "bgz"],
    "bcf": ["--export", "bcf"],
}


def run_tool(name, *arguments):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")
    subprocess.run([name, *map(str, arguments)], check=True, capture_output=True)


@dataclass(frozen=True)
class Cohort:
    """Every tenth gene has an effect on each trait. Genes vary in size unless they are `even`."""

    samples: int = 100_000
    genes: int = 60
    variants: int = 150
    even: bool = False
    common: float = COMMON_SHARE
    nested: float = 0
    missing: float = 0
    covariates: int = 10
    traits: int = 1

    def shrunk(self, size):
        variants = size(self.variants) if self.variants > 999 else self.variants
        return replace(
            self, samples=max(size(self.samples), 1000), genes=size(self.genes), variants=variants
        )

    def files(self, folder, kind):
        """The prefix of its files, which are made unless they are there."""
        prefix = folder / "-".join(map(str, vars(self).values())).replace(".", "_")
        if not Path(f"{prefix}.pheno").exists():
            self._write(prefix)
        if not Path(f"{prefix}.{kind}").exists():
            run_tool("plink2", "--bfile", prefix, *EXPORTS[kind], "--out", prefix, "--memory", 2000)
            if kind in ("vcf.gz", "bcf"):
                run_tool("bcftools", "index", f"{prefix}.{kind}")
        return prefix

    def _write(self, prefix):
        rng, path = np.random.default_rng(1), lambda suffix: Path(f"{prefix}.{suffix}")
        sizes = np.rint(self.variants * rng.lognormal(0, 0.7 * (not self.even), self.genes)).astype(
            int
        )
        value = self._write_genotypes(rng, path("bed"), sizes)
        owners, names = np.repeat(range(self.genes), sizes), [f"s{i}" for i in range(self.samples)]
        write_lines(
            path("bim"), ((1, f"v{k}", 0, 20 * k + 1, "C", "A") for k in range(len(owners)))
        )
        write_lines(path("fam"), ((name, name, 0, 0, 0, -9) for name in names))
        write_lines(path("anno"), ((f"v{k}", f"G{gene}", "mis") for k, gene in enumerate(owners)))
        members = np.split([f"v{k}" for k in range(len(owners))], np.cumsum(sizes)[:-1])
        write_lines(
            path("setlist"), ((f"G{j}", 1, 1, ",".join(ids)) for j, ids in enumerate(members))
        )
        write_lines(path("mask"), [("M1", "mis")])
        self._write_tables(rng, path, value, pd.DataFrame({"FID": names, "IID": names}))

    def _write_tables(self, rng, path, value, ids):
        x = rng.normal(size=(self.samples, self.covariates))
        predictor = x @ np.geomspace(0.3, 0.03, self.covariates) + value
        traits = {f"Q{j}": models.trait(rng, "gaussian", predictor) for j in range(self.traits)}
        risks = models.with_case_share(predictor + 1.5 * value, 0.1)
        traits["B"] = models.trait(rng, "binomial", risks).astype(int)
        for suffix, table in {
            "covar": pd.DataFrame(x).add_prefix("C"),
            "pheno": pd.DataFrame(traits),
        }.items():
            ids.join(table).to_csv(path(suffix), sep=" ", index=False, float_format="%.5f")

    def _write_genotypes(self, rng, path, sizes):
        """Returns each sample's genetic value."""
        value, samples = np.zeros(self.samples), self.samples
        with path.open("wb") as file:
            file.write(b"\x6c\x1b\x01")
            for gene, size in enumerate(sizes):
                counts = models.exome_counts(rng, samples, size)
                is_common = rng.random(size) < self.common
                counts[is_common] = 0.02 * samples * 45 ** rng.random(is_common.sum())
                calls = models.placed_genotypes(rng, samples, counts, self.nested)
                causal = (gene % 10 == 0) & ~is_common & (rng.random(size) < CAUSAL_SHARE)
                value -= calls @ (causal * 22 / samples**0.5 * np.log10(counts / (2 * samples)))
                file.writelines(self._rows(rng, sparse.csc_array(calls)))
        return value

    def _rows(self, rng, calls):
        for part in map(slice, calls.indptr[:-1], calls.indptr[1:]):
            lost = rng.choice(self.samples, rng.binomial(self.samples, self.missing), replace=False)
            people, first = np.unique(np.r_[lost, calls.indices[part]], return_index=True)
            codes = CODES[np.r_[np.full_like(lost, 3), calls.data[part]][first]]
            row = np.full((self.samples + 3) // 4, 0xFF, np.uint8)
            np.subtract.at(row, people // 4, (3 - codes) << (2 * (people % 4)).astype(np.uint8))
            row[-1] &= 0xFF >> 2 * (-self.samples % 4)
            yield row.tobytes()


def write_reads(folder, samples, sites):
    """PL at depth 4, as VCF.gz and as Beagle, in sets of 50 sites. Gives their prefix."""
    prefix, rng = folder / f"reads-{samples}-{sites}", np.random.default_rng(1)
    if prefix.with_suffix(".fai").exists():
        return prefix
    names, places = [f"s{i}" for i in range(samples)], usual_sites(sites)
    calls = models.genotypes(rng, samples, 0.002 * 100 ** rng.random(sites))
    ref, alt = models.read_counts(rng, calls, 4)
    # In a Beagle file, ANGSD would count a sample without reads as a heterozygote.
    values = sa.GenotypeLikelihoods.from_read_counts(np.maximum(ref, alt == 0), alt).values
    phred = np.rint(-10 * np.log10(values)).astype(int).transpose(1, 0, 2).reshape(sites, -1)
    template = " ".join(["%d,%d,%d"] * samples)
    records = [
        f"1 {pos} . A G . . . PL " + template % tuple(row.tolist())
        for (_, pos, *_), row in zip(places, phred, strict=True)
    ]
    run_tool("bgzip", "-f", write_vcf(prefix.with_suffix(".vcf"), names, records, ["1"]))
    write_beagle(
        prefix, names, places, 10 ** (-0.1 * phred.reshape(sites, -1, 3).transpose(1, 0, 2))
    )
    write_lines(
        prefix.with_suffix(".sets"), ((1, a, a + 5000) for a in range(0, 100 * sites, 5000))
    )
    write_lines(prefix.with_suffix(".trait"), rng.normal(size=(samples, 1)))
    write_lines(prefix.with_suffix(".covar"), rng.normal(size=(samples, 2)))
    write_lines(prefix.with_suffix(".fai"), [(1, 100 * sites + 1, 0, 60, 61)])
    return prefix
