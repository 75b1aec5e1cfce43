"""True size over nominal size for every test, in unbalanced, skewed and low-depth studies."""

from dataclasses import replace
from functools import partial
from itertools import product

import click
import pandas as pd

from seqassoc.pools import Progress, run_all
from seqassoc.scanning.specs import TESTS
from tests.stats.null_genes import Design
from tests.stats.sizes import STUDIES_PER_GENE, size_table, tally

GENES = ("singletons", "linkage")
TRAITS = (0.5, 0.1, 0.01, "log-normal", "overdispersed")
DESIGNS = [
    *(Design(*cell) for cell in product(TRAITS, (700, 20_000), GENES)),
    *(
        Design(0.2, 300, gene, (depth, depth), discovered)
        for depth, gene, discovered in product((1, 4), GENES, (False, True))
    ),
    *(
        Design(0.2, 2000, gene, depths, discovered)
        for depths, gene, discovered in product(((1, 10), (10, 1)), GENES, (False, True))
    ),
    *(Design(cases, 20_000, "exome") for cases in (0.1, 0.01)),
    *(Design(0.2, 300, "crowded", depths) for depths in ((1, 10), (10, 1))),
]
# On large genes, the tests that take short cuts there.
EXOME_NAMES = ("ggrf", "sfpca", "burden", "skat", "skato", "acato")
# T2 and QT are the joint test under other names.
NAMES = [
    *(name for name in TESTS if name not in ("t2", "qt")),
    "ggrf:centered=true",
    "skat:kernel=ibs",
]


def label(design):
    trait = design.trait if isinstance(design.trait, str) else f"{design.trait:.0%} cases"
    depths = " depths {},{}".format(*design.depths) if design.depths else ""
    return f"{trait} N={design.samples} {design.gene}{depths}{' discovered' * design.discovered}"


@click.command(help=__doc__)
@click.option("--studies", default=3400, show_default=True, help="Null studies per design.")
@click.option("--only", default="", help="Run the designs whose labels contain this.")
@click.option("--tests", default=",".join(NAMES), help="As for seqassoc scan.")
@click.option("--plain", is_flag=True, help="No tilts: slower to reach a tail, but blind to none.")
@click.option("--seed", default=3)
@click.option("--out", type=click.Path(), default="size.tsv", show_default=True)
def main(studies, only, tests, plain, seed, out):
    tables = {}
    per_gene = STUDIES_PER_GENE * (5 if plain else 1)
    chosen = [
        (number, replace(d, tilted=not plain))
        for number, d in enumerate(DESIGNS)
        if only in label(d)
    ]
    for number, design in Progress(chosen, unit="design"):
        names = [n for n in tests.split(",") if design.gene != "exome" or n in EXOME_NAMES]
        seeds = [(seed, number, gene) for gene in range(studies // per_gene)]
        tallies = run_all(partial(tally, design, names, studies=per_gene), seeds, unit="gene")
        tables[label(design)] = size_table(names, tallies)
        table = pd.concat(tables, names=["design", "row"]).droplevel("row").reset_index()
        table.to_csv(out, sep="\t", index=False, float_format="%.3g")
    for alpha, rows in table.groupby("alpha", sort=False):
        ratios = rows.pivot_table("ratio", "design", "test", sort=False)
        click.echo(f"\nalpha = {alpha:g}\n{ratios.to_string(float_format='{:.2f}'.format)}")
    outside = table.query("low > 1.5 or high < 0.5").to_string(index=False)
    click.echo(f"\nSignificantly above 1.5 or below 0.5:\n{outside}")


if __name__ == "__main__":
    main()
