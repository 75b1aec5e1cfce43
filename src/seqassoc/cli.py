"""The `seqassoc` command. It imports the library only once a subcommand runs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from seqassoc.errors import InputError

_FILE: dict[str, Any] = {"type": click.Path(path_type=Path), "metavar": "FILE"}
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


@main.command()
@click.option("--geno", required=True, help="VCF or BCF, with or without an index.", **_FILE)
@click.option("--sets", required=True, help="BED intervals, or a SetID list.", **_FILE)
@click.option("--pheno", required=True, help="A table with a header and sample IDs.", **_FILE)
@click.option("--trait", required=True, metavar="NAME[,NAME]", help="Columns of the --pheno table.")
@click.option(
    "--family",
    metavar="F[,F]",
    help="gaussian, binomial or poisson: one for all traits, or one each. "
    "[default: binomial for 0/1 or 1/2, otherwise gaussian]",
)
@click.option("--covar", help="A table of covariates. [default: the --pheno table]", **_FILE)
@click.option("--covar-cols", metavar="A,B", help="Covariates. [default: all those of --covar]")
@click.option("--field", metavar="GT|DS|PL|GL|AD", help="[default: the first that the file has]")
@click.option(
    "--frequencies",
    metavar="mle|called|INFO/KEY",
    help="Where the prior for PL, GL and AD comes from. [default: mle]",
)
@click.option("--error", type=float, help="The chance that a read of AD is wrong. [default: 0.005]")
@click.option("--max-maf", metavar="X[,X]", help="Test only variants up to each frequency.")
@click.option(
    "--tests",
    metavar="LIST",
    help="Tests with their options, as in ggrf:p=2:centered=true,skat:model=dominant. "
    "The names are ggrf, ggrf-o, sfpca, joint, burden, skat, skato, acatv, acato, wss, cast, cmc, "
    "vt, t2, mpca, single, lct, qt and dt; combined adds one p-value over all of them. "
    "[default: ggrf,sfpca,joint,burden]",
)
@click.option("--threads", type=int, metavar="N", help="[default: all cores]")
@click.option("--out", required=True, help="The tab-separated results.", **_FILE)
@click.option("--variants-out", help="Also list each variant's frequency and fate.", **_FILE)
@click.option("--progress/--no-progress", default=None, help="[default: on a terminal]")
@_force
def scan(**options: Any) -> None:
    """Test every set of variants against every trait."""
    from seqassoc.scanning import run

    with _reporting(logging.INFO):
        run.scan(**{name: value for name, value in options.items() if value is not None})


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
