"""The `seqassoc` command. It imports the library only once a subcommand runs."""

import click

from seqassoc.cli.scanning import merge, report, scan
from seqassoc.cli.simulating import demo, power, simulate


@click.group(
    commands=[scan, report, merge, simulate, power, demo],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="seqassoc")
def main() -> None:
    """Test genes and regions for association with a trait in sequencing data."""
