"""The subcommands that make, join and show a scan's results."""

from pathlib import Path
from typing import Any

import click

from seqassoc.cli.shared import file, flag, force_option, given, reporting, value


@click.command()
@click.option(
    "--geno",
    required=True,
    multiple=True,
    metavar="FILE",
    help="VCF, BCF, .bed, .pgen, .bgen or .beagle.gz. For one file per chromosome, repeat it or "
    "give a pattern such as 'chr{chr}.pgen'.",
)
@file("--sets", "BED, GTF, GFF3, refFlat, or a list for SKAT, regenie, SAIGE, GMMAT or rvtests.")
@file("--pheno", "A table of traits. [default: the .fam, .psam or .sample file]")
@value("--trait", "NAME[,NAME]", "Columns of that table. [default: all but the covariates]")
@value(
    "--tests",
    "LIST",
    "Tests with their options, as in ggrf:p=2:centered=true,skat:model=dominant. "
    "The names are ggrf, ggrf-o, sfpca, joint, burden, skat, skato, acatv, acato, wss, cast, cmc, "
    "vt, t2, mpca, single, lct, qt and dt; combined adds one p-value over all of them. "
    "[default: skato,sfpca,combined]",
)
@file("--out", "The tab-separated results. The log goes to FILE.log.", required=True)
@file("--variants-out", "Also list each variant's frequency and fate.")
@value(
    "--family",
    "F[,F]",
    "gaussian, binomial or poisson: one for all traits, or one each. "
    "[default: binomial for 0/1 or 1/2, otherwise gaussian]",
)
@file("--covar", "A table of covariates. [default: the --pheno table]")
@value("--covar-cols", "A,B", "Covariates. [default: all those of --covar]")
@value("--categorical", "A,B", "Covariates whose numbers name categories.")
@flag("Give quantitative traits normal scores.", "--rank-normalise", "--rank-normalize")
@value("--condition", "FILE|ID,ID", "Variants to adjust for.")
@file("--predictions", "regenie's list of leave-one-chromosome-out predictions.")
@flag("The tables have no IDs, and follow the genotypes' order.", "--in-order")
@file("--annotations", "regenie's annotations: variant, set and category.")
@value("--masks", "FILE|LIST", "regenie's mask file, or categories as in lof,missense:lof.")
@value("--max-maf", "X[,X]", "Test the variants up to each frequency, or the 'singleton' ones.")
@file("--frequency-file", "ALT frequencies from elsewhere, for --max-maf.")
@file("--weights", "Rows of a variant and its per-allele weight.")
@value("--weights-col", "K", "The column of --annotations that has such weights.", int)
@value("--window", "BASES", "Test sliding windows of this size instead of --sets.", int)
@value("--step", "BASES", "The distance between windows. [default: their size]", int)
@value(
    "--feature", "gene|exon|cds", "The part of each gene of GTF, GFF3 or refFlat. [default: gene]"
)
@value("--sets-format", "NAME", "For a --sets file that is taken for another kind.")
@file("--keep", "Use only these samples.")
@file("--remove", "Leave out these samples.")
@file("--extract", "Use only these variants.")
@file("--exclude", "Leave out these variants.")
@file("--extract-sets", "Test only these sets.")
@value("--min-mac", "X", "Leave out variants with fewer minor alleles.", float)
@value("--max-missing", "X", "Leave out variants with a larger share of missing calls.", float)
@flag("Leave out VCF records that failed a FILTER.", "--pass-only")
@value("--field", "GT|DS|GP|PL|GL|AD", "[default: the first that the file has]")
@value("--frequencies", "mle|called|INFO/KEY", "The prior for PL, GL and AD. [default: mle]")
@value("--error", "X", "The chance that a read of AD is wrong. [default: 0.005]", float)
@file("--samples", "The IDs of the genotyped samples, in their order.")
@value("--sex", "NAME", "A column with 1 or M for males, who are haploid on X and Y.")
@value("--build", "37|38|none", "Where the pseudoautosomal regions of X lie.")
@value("--threads", "N", "[default: all cores]", int)
@value("--shard", "I/N", "Test the I-th of N parts of the sets, from 1; see seqassoc merge.")
@value("--scheduler", "ADDRESS", "Run on this Dask cluster.")
@flag("Go on with a scan that was stopped.", "--resume")
@force_option
@click.option("--progress/--no-progress", default=None, help="[default: on a terminal]")
def scan(**options: Any) -> None:
    """Test every set of variants against every trait."""
    from seqassoc.scanning.options import Options
    from seqassoc.scanning.run import finished_scan

    with reporting(), finished_scan(Options(**given(options))):
        pass


@click.command()
@click.argument("shards", nargs=-1, required=True, type=click.Path(path_type=Path))
@file("--out", "The whole table.", required=True)
@force_option
def merge(shards: tuple[Path, ...], out: Path, force: bool) -> None:
    """Join the outputs of scan --shard, and check that all are there."""
    from seqassoc.scanning.shards import merge as merge_shards

    with reporting():
        merge_shards(shards, out, force=force)


@click.command()
@click.argument("results", type=click.Path(path_type=Path))
@file("--out", "The page. [default: the name of RESULTS, ending in .html]")
@force_option
def report(results: Path, out: Path | None, force: bool) -> None:
    """Write one HTML page of a scan's results: top sets, plots, and what was skipped."""
    from seqassoc.reporting.page import report as write_report

    with reporting():
        click.echo(write_report(results, out, force=force))
