"""The power of each test's default p-value, and of their combinations, in ten kinds of gene."""

import click
import numpy as np
import pandas as pd

from benchmarks.studies.papers import output
from seqassoc.simulate.planning import count_rejections, rejection_rates, replicate

ALPHA, SAMPLES = 1e-4, 3000
TESTS = [
    "burden",
    "burden:weights=beta",
    "ggrf",
    "skat",
    "skato",
    "ggrf-o",
    "sfpca",
    "acatv",
    "joint",
]
COMBINATIONS = [
    ("ggrf", "sfpca", "joint", "burden"),
    ("skato", "sfpca"),
    ("burden", "skat", "sfpca"),
    ("ggrf-o", "sfpca", "burden"),
]
# The effect of a causal allele shrinks as the root of their share, so all have one signal.
GENES = {
    "half causal": {"causal": 0.5},
    "half causal, both directions": {"causal": 0.5, "protective": 0.5},
    "a tenth causal": {"causal": 0.1},
    "a fifth causal, clustered": {"causal": 0.2, "clustered": True},
    "two opposite clusters": {"causal": 0.4, "protective": 0.5, "clustered": True},
}
EFFECTS = {"gaussian": 0.3, "binomial": 0.65}


@click.command(help=__doc__)
@click.option("--replicates", default=400, show_default=True)
@output.out_option
def main(replicates, out):
    tables = {}
    for family, effect in EFFECTS.items():
        for kind, gene in GENES.items():
            options = {"family": family, "effect": effect / gene["causal"] ** 0.5, "cases": 0.3}
            rows = replicate(SAMPLES, "calls", TESTS, replicates=replicates, **options, **gene)
            pvalues = rows.pivot_table("pvalue", ["gene", "replicate"], "test", sort=False)
            terms = 1 / np.tan(np.pi * pvalues.clip(1e-300, 0.99))
            for names in COMBINATIONS:
                pvalues["+".join(names)] = np.arctan2(1, terms[list(names)].mean(axis=1)) / np.pi
            rows = pvalues.stack().rename("pvalue").reset_index()
            tables[family, kind] = rejection_rates(count_rejections(rows, ALPHA))
    table = pd.concat(tables, names=["family", "kind", None]).reset_index(["family", "kind"])
    output.save(table, out, "choice")


if __name__ == "__main__":
    main()
