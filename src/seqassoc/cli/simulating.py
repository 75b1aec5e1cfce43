"""The subcommands that simulate studies."""

import logging
from pathlib import Path
from typing import Any

import click

from seqassoc.cli.shared import file, flag, force_option, given, reporting, value

_STUDY_OPTIONS = (
    value(
        "--model",
        "S1|S2|S3|S4",
        "Effects are equal, or follow the beta, wss or log weights. [default: S4]",
    ),
    value("--causal", "X", "The share of rare variants that are causal. [default: 0.5]", float),
    value("--causal-maf", "X", "The frequency up to which they may be. [default: 0.02]", float),
    value("--protective", "X", "The share of them that lower the trait. [default: 0]", float),
    flag("Causal variants of one direction are neighbours.", "--clustered"),
    value("--penetrance", "NAME", "multiplicative (the default), additive, dominant or recessive."),
    value("--error", "X", "The chance that a read is wrong. [default: 0.005]", float),
    value("--length", "BASES", "Of each set. [default: 10000]", int),
    value(
        "--resample",
        "FILE",
        "Draw samples and windows from these genotypes, and not from the coalescent.",
        multiple=True,
    ),
    value("--seed", "S", "[default: 1]", int),
    value("--threads", "N", "[default: all cores]", int),
    force_option,
)


def _study_options(command: Any) -> Any:
    for option in reversed(_STUDY_OPTIONS):
        command = option(command)
    return command


@click.command()
@file("--out", "The folder for the files.", "DIR", required=True)
@value("--samples", "N", "[default: 1000]", int)
@value("--sets", "M", "[default: 100]", int)
@value("--causal-sets", "C", "[default: one in 20, from 1 to 10]", int)
@value("--depth", "D", "Add reads at this mean depth, as AD and PL.", float)
@value("--case-depth", "D", "Another depth for the cases of the binary trait.", float)
@value("--cases", "X", "The share of cases. [default: 0.3]", float)
@value("--effect", "X", "Of a causal allele, on the link's scale. [default: plain to see]", float)
@_study_options
def simulate(**options: Any) -> None:
    """Write a simulated study: genotypes, sets, phenotypes and the truth."""
    from seqassoc.simulate.cohort import FILES, write_cohort

    with reporting():
        truth = write_cohort(**given(options))
    click.echo(f"Wrote {', '.join(FILES)} in {options['out']}")
    click.echo(f"Causal: {len(truth)} variants in {truth.set.nunique()} of the sets")


@click.command()
@file("--out", "The folder for power.tsv and power.png. [default: power]", "DIR", default="power")
@value("--samples", "N[,N]", "[default: 1000,2000,5000]")
@value(
    "--depth",
    "D[,D]",
    "Each is calls (the default) for true genotypes, a mean depth, or as in 10/2 that of cases "
    "and of controls.",
)
@value("--tests", "LIST", "As for scan. [default: burden:weights=beta,skat,skato,sfpca]")
@value("--alpha", "X", "The level of the tests. [default: 2.5e-6]", float)
@value("--replicates", "R", "[default: 200]", int)
@value("--max-maf", "X", "Test the variants up to this frequency. [default: 0.05]", float)
@value("--family", "F", "gaussian (the default), binomial or poisson.")
@value("--cases", "X", "The share of cases in the study. [default: 0.5]", float)
@value("--prevalence", "X", "That in the population. [default: the same]", float)
@value("--effect", "X", "Of a causal allele, on the link's scale. [default: 0.6]", float)
@_study_options
def power(out: Path, force: bool, **options: Any) -> None:
    """Estimate the power to find one gene, by test, sample size and depth."""
    from seqassoc.simulate.power_files import write_power

    with reporting():
        table = write_power(out, force=force, **given(options))
    click.echo(table.to_string(index=False, float_format="{:.3f}".format))
    click.echo(f"\nWrote power.tsv and power.png in {out}")


@click.command()
@file("--out", "The folder for its files.", "DIR", required=True)
@force_option
def demo(out: Path, force: bool) -> None:
    """Simulate a small cohort with a planted signal, scan it and write a report."""
    from seqassoc.simulate.demo import run_demo

    with reporting(logging.WARNING):
        results, planted = run_demo(out, force=force)
    top = results.nsmallest(8, "pvalue")[["set", "test", "n_variants", "statistic", "pvalue"]]
    click.echo(top.to_string(index=False, float_format="{:.3g}".format))
    click.echo(f"\nThe signal was planted in {planted}. Open {out / 'report.html'} to see more.")
