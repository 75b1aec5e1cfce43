"""Whole commands beside regenie and ANGSD, which must be on the PATH, on one core.

A rate leaves out start-up: it is the time of a whole run less that of a run on one set or site.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

import seqassoc as sa
from seqassoc.simulate import models
from tests.scanning.files import write_vcf
from tests.scanning.formats import usual_sites, write_beagle, write_lines

# Our tests, and regenie's beside its burden test.
JOBS = {
    "burden,skat": "skat",
    "burden,skato,acato": "skato,acato",
    "burden,skato,acato,ggrf,sfpca": "skat",
}
TRAITS = {"YQ": "--qt", "YB": "--bt"}


def run(command, repeats=1):
    """The least wall time in seconds, and the peak memory in MB."""
    times = []
    for _ in range(repeats):
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(map(str, command), stdout=quiet, stderr=quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise click.ClickException(f"this failed: {' '.join(map(str, command))}")
        times.append(time.perf_counter() - start)
    return min(times), usage.ru_maxrss / 1024


def ours(out, threads=1, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [
        sys.executable,
        "-m",
        "seqassoc",
        "scan",
        *flags,
        "--force",
        "--threads",
        threads,
        "--out",
        out,
    ]


def cohort_options(prefix):
    suffixes = {"sets": "setlist", "annotations": "anno", "masks": "mask", "pheno": "pheno"}
    files = {name: f"{prefix}.{suffix}" for name, suffix in suffixes.items()}
    return {**files, "covar": f"{prefix}.covar", "max_maf": 0.01}


def regenie_command(prefix, kind, trait, tests, out):
    """With the block size at which it is fastest."""
    files = {"anno-file": "anno", "set-list": "setlist", "mask-def": "mask"}
    files |= {"phenoFile": "pheno", "covarFile": "covar"}
    return [
        *[
            "regenie",
            "--step",
            2,
            "--ignore-pred",
            f"--{kind}",
            prefix,
            "--threads",
            1,
            "--bsize",
            16,
        ],
        *(word for flag, suffix in files.items() for word in (f"--{flag}", f"{prefix}.{suffix}")),
        *["--phenoCol", trait, TRAITS[trait], "--aaf-bins", 0.01, "--vc-maxAAF", 0.01],
        *["--vc-tests", tests, "--out", out],
    ]


@click.group(help=__doc__)
@click.pass_context
def main(context):
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.argument("prefix")
@click.option("--formats", default="bed,pgen", show_default=True)
@click.option("--jobs", default=len(JOBS), help="Run only so many of the lists of tests.")
@click.pass_obj
def regenie(folder, prefix, formats, jobs):
    """On the files of benchmarks.studies.cohort."""
    sets = [line.split() for line in Path(f"{prefix}.setlist").read_text().splitlines()]
    smallest = write_lines(folder / "one", [min(sets, key=lambda fields: len(fields[3]))[:1]])

    def rate(command, repeats):
        start, whole = run([*command, "--extract-sets", smallest], 3)[0], run(command, repeats)[0]
        return 1000 * (whole - start) / (len(sets) - 1), start

    rows, theirs = [], {}
    for kind in formats.split(","):
        for trait in TRAITS:
            for tests, peer in list(JOBS.items())[:jobs]:
                if (key := (kind, trait, peer)) not in theirs:
                    theirs[key] = rate(regenie_command(prefix, *key, folder / "regenie"), 1)
                options = {"geno": f"{prefix}.{kind}", "trait": trait, "tests": tests}
                own = rate(ours(folder / "ours", **cohort_options(prefix), **options), 3)
                rows.append((kind, trait, tests, *own, *theirs[key], theirs[key][0] / own[0]))
    names = ["ms/gene", "start s", "regenie ms/gene", "regenie start s", "ratio"]
    table = pd.DataFrame(rows, columns=["format", "trait", "tests", *names])
    click.echo(table.to_string(index=False, float_format="{:.2f}".format))


@main.command()
@click.argument("prefix")
@click.option("--tests", default="ggrf,sfpca,burden,skat", show_default=True)
@click.option("--threads", default="1", show_default=True, help="One or more numbers.")
@click.option("--repeats", default=1)
@click.pass_obj
def alone(folder, prefix, tests, threads, repeats):
    """Our time and memory on such files, as .bed, and the time that the log gives for the sets."""
    for trait in TRAITS:
        for count in threads.split(","):
            options = {"geno": f"{prefix}.bed", "trait": trait, "tests": tests, "threads": count}
            out = folder / f"{trait}-{count}"
            seconds, memory = run(ours(out, **cohort_options(prefix), **options), repeats)
            lines = Path(f"{out}.log").read_text().splitlines()
            testing = min(float(line.split()[-2]) for line in lines if line.startswith("Tested"))
            statuses = set(pd.read_csv(out, sep="\t").status)
            click.echo(
                f"{trait}, {count} threads: {seconds:.2f} s, {testing} s of it on sets, "
                f"{memory:.0f} MB, {statuses}"
            )


def write_reads(folder, name, samples, sites):
    """PL at depth 4, as VCF.gz and as Beagle, in sets of 50 sites."""
    rng, names = np.random.default_rng(1), [f"s{i}" for i in range(samples)]
    calls = models.genotypes(rng, samples, 0.002 * 100 ** rng.random(sites))
    values = sa.GenotypeLikelihoods.from_read_counts(*models.read_counts(rng, calls, 4)).values
    phred = np.rint(-10 * np.log10(values)).astype(int).transpose(1, 0, 2).reshape(sites, -1)
    template, places = " ".join(["%d,%d,%d"] * samples), usual_sites(sites)
    records = [
        f"1 {pos} . A G . . . PL " + template % tuple(row.tolist())
        for (_, pos, *_), row in zip(places, phred, strict=True)
    ]
    subprocess.run(["bgzip", write_vcf(folder / f"{name}.vcf", names, records, ["1"])], check=True)
    write_beagle(folder / name, names, places, values)
    write_lines(folder / f"{name}.sets", ((1, a, a + 5000) for a in range(0, 100 * sites, 5000)))
    write_lines(folder / "YQ", rng.normal(size=(samples, 1)))
    write_lines(folder / "YB", rng.integers(0, 2, (samples, 1)))
    write_lines(folder / "covariates", rng.normal(size=(samples, 2)))
    write_lines(folder / "contigs.fai", [(1, 100 * sites + 1, 0, 60, 61)])


@main.command()
@click.option("--samples", default=2000, show_default=True)
@click.option("--sites", default=5000, show_default=True)
@click.pass_obj
def angsd(folder, samples, sites):
    """The joint and burden tests of sets, beside ANGSD's score test of each site."""
    write_reads(folder, "one", samples, 1)
    write_reads(folder, "all", samples, sites)

    def commands(name, kind, trait):
        geno, covariates = folder / f"{name}.{kind}.gz", folder / "covariates"
        own = {"geno": geno, "sets": folder / f"{name}.sets", "tests": "joint,burden"}
        own |= {
            "pheno": folder / trait,
            "covar": covariates,
            "field": "PL" if kind == "vcf" else "GL",
        }
        theirs = ["-vcf-pl", geno, "-doMaf", 1, "-doPost", 1]
        if kind == "beagle":
            theirs = ["-beagle", geno, "-doMaf", 4, "-fai", folder / "contigs.fai"]
        theirs += ["-yQuant" if trait == "YQ" else "-yBin", folder / trait, "-cov", covariates]
        theirs += ["-doAsso", 2, "-minHigh", 0, "-minCount", 0, "-P", 1, "-out", folder / "angsd"]
        return [*ours(folder / "ours", **own), "--in-order"], ["angsd", *theirs]

    for kind in ("vcf", "beagle"):
        for trait in TRAITS:
            pairs = zip(commands("all", kind, trait), commands("one", kind, trait), strict=True)
            own, theirs = (samples * sites / (run(a, 2)[0] - run(b, 2)[0]) / 1e6 for a, b in pairs)
            click.echo(
                f"{kind} {trait}: {own:.1f} million genotypes/s, ANGSD {theirs:.2f}, "
                f"ratio {own / theirs:.1f}"
            )


if __name__ == "__main__":
    main()
