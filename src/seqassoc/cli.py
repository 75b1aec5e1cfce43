"""The `seqassoc` command. It imports the library only once a subcommand runs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from seqassoc.errors import InputError

_force = click.option("--force", is_flag=True, help="Replace output files that exist.")


@contextmanager
def _reporting(level: int) -> Iterator[None]:
    """Logs to standard error, and ends with one line if the input cannot be used."""
    log, handler = logging.getLogger("seqassoc"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(level)
    try:
        yield
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from None
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="seqassoc")
def main() -> None:
    """Test genes and regions for association with a trait in sequencing data."""


def _file(name: str, text: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(name, help=text, type=click.Path(path_type=Path), metavar="FILE", **more)


def _value(name: str, metavar: str, text: str, kind: type = str) -> Callable[[Any], Any]:
    return click.option(name, help=text, type=kind, metavar=metavar)


def _flag(text: str, *names: str) -> Callable[[Any], Any]:
    return click.option(*names, is_flag=True, help=text)


@main.command()
@click.option(
    "--geno",
    required=True,
    multiple=True,
    metavar="FILE",
    help="VCF, BCF, .bed, .pgen, .bgen or .beagle.gz. For one file per chromosome, repeat it or "
    "give a pattern such as 'chr{chr}.pgen'.",
)
@_file("--sets", "BED, GTF, GFF3, refFlat, or a list for SKAT, regenie, SAIGE, GMMAT or rvtests.")
@_file("--pheno", "A table of traits. [default: the .fam, .psam or .sample file]")
@_value("--trait", "NAME[,NAME]", "Columns of that table. [default: all but the covariates]")
@_value(
    "--tests",
    "LIST",
    "Tests with their options, as in ggrf:p=2:centered=true,skat:model=dominant. "
    "The names are ggrf, ggrf-o, sfpca, joint, burden, skat, skato, acatv, acato, wss, cast, cmc, "
    "vt, t2, mpca, single, lct, qt and dt; combined adds one p-value over all of them. "
    "[default: ggrf,sfpca,joint,burden]",
)
@_file("--out", "The tab-separated results. The log goes to FILE.log.", required=True)
@_file("--variants-out", "Also list each variant's frequency and fate.")
@_value(
    "--family",
    "F[,F]",
    "gaussian, binomial or poisson: one for all traits, or one each. "
    "[default: binomial for 0/1 or 1/2, otherwise gaussian]",
)
@_file("--covar", "A table of covariates. [default: the --pheno table]")
@_value("--covar-cols", "A,B", "Covariates. [default: all those of --covar]")
@_value("--categorical", "A,B", "Covariates whose numbers name categories.")
@_flag("Give quantitative traits normal scores.", "--rank-normalise", "--rank-normalize")
@_value("--condition", "FILE|ID,ID", "Variants to adjust for.")
@_file("--predictions", "regenie's list of leave-one-chromosome-out predictions.")
@_flag("The tables have no IDs, and follow the genotypes' order.", "--in-order")
@_file("--annotations", "regenie's annotations: variant, set and category.")
@_value("--masks", "FILE|LIST", "regenie's mask file, or categories as in lof,missense:lof.")
@_value("--max-maf", "X[,X]", "Test the variants up to each frequency, or the 'singleton' ones.")
@_file("--frequency-file", "ALT frequencies from elsewhere, for --max-maf.")
@_file("--weights", "Rows of a variant and its per-allele weight.")
@_value("--weights-col", "K", "The column of --annotations that has such weights.", int)
@_value("--window", "BASES", "Test sliding windows of this size instead of --sets.", int)
@_value("--step", "BASES", "The distance between windows. [default: their size]", int)
@_value(
    "--feature", "gene|exon|cds", "The part of each gene of GTF, GFF3 or refFlat. [default: gene]"
)
@_value("--sets-format", "NAME", "For a --sets file that is taken for another kind.")
@_file("--keep", "Use only these samples.")
@_file("--remove", "Leave out these samples.")
@_file("--extract", "Use only these variants.")
@_file("--exclude", "Leave out these variants.")
@_file("--extract-sets", "Test only these sets.")
@_value("--min-mac", "X", "Leave out variants with fewer minor alleles.", float)
@_value("--max-missing", "X", "Leave out variants with a larger share of missing calls.", float)
@_flag("Leave out VCF records that failed a FILTER.", "--pass-only")
@_value("--field", "GT|DS|GP|PL|GL|AD", "[default: the first that the file has]")
@_value("--frequencies", "mle|called|INFO/KEY", "The prior for PL, GL and AD. [default: mle]")
@_value("--error", "X", "The chance that a read of AD is wrong. [default: 0.005]", float)
@_file("--samples", "The IDs of the genotyped samples, in their order.")
@_value("--sex", "NAME", "A column with 1 or M for males, who are haploid on X and Y.")
@_value("--build", "37|38|none", "Where the pseudoautosomal regions of X lie.")
@_value("--threads", "N", "[default: all cores]", int)
@_value("--shard", "I/N", "Test the I-th of N parts of the sets, from 1; see seqassoc merge.")
@_value("--scheduler", "ADDRESS", "Run on this Dask cluster.")
@_flag("Go on with a scan that was stopped.", "--resume")
@_force
@click.option("--progress/--no-progress", default=None, help="[default: on a terminal]")
def scan(**options: Any) -> None:
    """Test every set of variants against every trait."""
    from seqassoc.scanning.options import Options
    from seqassoc.scanning.run import finished_scan

    given = {name: value for name, value in options.items() if value is not None}
    with _reporting(logging.INFO), finished_scan(Options(**given)):
        pass


@main.command()
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@_file("--out", "The whole table.", required=True)
@_force
def merge(shards: tuple[Path, ...], out: Path, force: bool) -> None:
    """Join the outputs of scan --shard, and check that all are there."""
    from seqassoc.scanning.shards import merge as merge_shards

    with _reporting(logging.INFO):
        merge_shards(shards, out, force=force)


@main.command()
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR")
@_force
def demo(out: Path, force: bool) -> None:
    """Simulate a small cohort with a planted signal, and scan it."""
    from seqassoc.simulate.demo import PLANTED, gene_name, run_demo

    with _reporting(logging.WARNING):
        results = run_demo(out, force=force)
    top = results.nsmallest(8, "pvalue")[["set", "test", "n_variants", "statistic", "pvalue"]]
    click.echo(top.to_string(index=False, float_format="{:.3g}".format))
    click.echo(f"\nThe signal was planted in {gene_name(PLANTED)}. All rows: {out / 'results.tsv'}")
