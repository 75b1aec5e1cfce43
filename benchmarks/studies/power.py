"""Power at 0.001: GGRF-O beside burden and SKAT, and SKAT beside R's SKATBinary_Robust."""

import shutil
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import special

import seqassoc as sa
from seqassoc.pools import run_all
from seqassoc.simulate import models

ALPHA, BATCH = 0.001, 25
# The share of causal variants, and of those that raise the trait.
SCENARIOS = {"60%, one direction": (0.6, 1), "30%, both directions": (0.3, 0.5), "null": (0, 1)}
# Samples, share of cases, the spectrum, and each scenario's effect per allele.
STUDIES = {
    "quantitative": (20_000, None, "even", (0.152, 0.256, 0)),
    "10% cases, large": (20_000, 0.1, "even", (0.42, 0.8, 0)),
    "10% cases": (4000, 0.1, "exome", (0.85, 2.3, 0)),
    "1% cases": (4000, 0.01, "exome", (1.4, 2.6, 0)),
    "1% cases, large": (20_000, 0.01, "exome", (1.1, 2.15, 0)),
}
# A null replicate is given to R only below this p-value of ours, so R's size is a lower bound.
SCREEN, NULLS_PER_REPLICATE = 0.03, 40
TESTS = {"burden": sa.Burden("beta"), "skat": sa.SKAT(), "ggrf": sa.GGRF(), "ggrf-o": sa.GGRFO()}


def rare_calls(rng, samples, spectrum):
    if spectrum == "exome":
        return models.rare_genotypes(rng, samples, 60)
    return models.placed_genotypes(rng, samples, rng.integers(5, 80, 40))


def simulate(rng, study, scenario):
    samples, cases, spectrum, sizes = STUDIES[study]
    causal, raising = SCENARIOS[scenario]
    g, x = rare_calls(rng, samples, spectrum), rng.normal(size=(samples, 2))
    chosen = rng.permutation(g.shape[1]) < causal * g.shape[1]
    signs = np.where(rng.random(len(chosen)) < raising, 1, -1) * chosen
    predictor = x @ [0.5, 0.5] + g @ signs * sizes[list(SCENARIOS).index(scenario)]
    if cases is None:
        return g, x, models.trait(rng, "gaussian", predictor), "gaussian"
    return g, x, models.trait(rng, "binomial", predictor + special.logit(cases)), "binomial"


def robust_skat(studies):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.bin" for number in range(len(studies))]
        for path, (g, x, y, _) in zip(paths, studies, strict=True):
            np.column_stack([y, x, g.toarray()]).T.tofile(path)
        command = ["Rscript", Path(__file__).with_name("robust_skat.R"), str(len(y)), *paths]
        return list(map(float, subprocess.check_output(command, text=True).split()))


def run_batch(job):
    study, scenario, seed, with_r = job
    rng, is_null = np.random.default_rng(seed), scenario == "null"
    tests, rows, for_r = {"skat": TESTS["skat"]} if is_null else TESTS, [], {}
    for row in range(BATCH * (NULLS_PER_REPLICATE if is_null else 1)):
        g, x, y, family = simulated = simulate(rng, study, scenario)
        null = sa.NullModel(y, x, family)
        rows.append({name: test.test(null, g).pvalue for name, test in tests.items()})
        if not is_null or rows[-1]["skat"] < SCREEN:
            for_r[row] = simulated
    table = pd.DataFrame(rows)
    if with_r:
        table["R robust"] = pd.Series(robust_skat(list(for_r.values())), list(for_r))
    return table.assign(study=study, scenario=scenario)


@click.command(help=__doc__)
@click.option("--replicates", default=500, show_default=True)
@click.option("--spectrum", type=click.Choice(["even", "exome"]), help="[default: both]")
@click.option("--seed", default=0)
def main(replicates, spectrum, seed):
    has_r = shutil.which("Rscript") is not None
    jobs = [
        (study, scenario, (number, batch, seed), has_r and STUDIES[study][2] == "exome")
        for number, (study, scenario) in enumerate(product(STUDIES, SCENARIOS))
        if spectrum in (None, STUDIES[study][2])
        and (scenario != "null" or STUDIES[study][2] == "exome")
        for batch in range(replicates // BATCH)
    ]
    pvalues = pd.concat(run_all(run_batch, jobs)).set_index(["study", "scenario"])
    table = (
        (pvalues < ALPHA)
        .astype(float)
        .where(pvalues.notna().groupby(level=[0, 1]).transform("any"))
    )
    if "R robust" in table:
        sizes = table["R robust"].xs("null", level="scenario").groupby("study").mean()
        studies = table.index.get_level_values("study")
        levels = sizes.reindex(studies).to_numpy()
        table["skat at R's size"] = np.where(levels > 0, pvalues.skat < levels, np.nan)
        # The p-value of R's that the share ALPHA of null replicates reach.
        nulls = pvalues["R robust"].xs("null", level="scenario").fillna(1)
        cuts = nulls.groupby("study").quantile(ALPHA).reindex(studies).to_numpy()
        table["R at true size"] = np.where(cuts > 0, pvalues["R robust"] < cuts, np.nan)
    table["skat less R"] = table.skat - table.get("R robust", np.nan)
    groups = table.groupby(["study", "scenario"], sort=False)
    power = groups.mean().assign(its_error=groups["skat less R"].sem())
    power["ggrf-o share"] = power["ggrf-o"] / power[["burden", "skat"]].max(axis=1)
    click.echo(power.round(4).to_string())


if __name__ == "__main__":
    main()
