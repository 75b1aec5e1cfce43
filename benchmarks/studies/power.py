"""Power at 0.001: GGRF-O beside burden and SKAT, and SKAT beside R's SKATBinary_Robust."""

import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import seqassoc as sa
from seqassoc.simulate import models

ALPHA, VARIANTS, BATCH = 0.001, 60, 25
# The share of causal variants, and of those that raise the trait.
SCENARIOS = {"60%, one direction": (0.6, 1), "30%, both directions": (0.3, 0.5)}
# Samples, share of cases, and each scenario's effect per allele, set for a power near a half.
STUDIES = {
    "quantitative": (20_000, None, (0.225, 0.55)),
    "10% cases, large": (20_000, 0.1, (0.62, 1.6)),
    "10% cases": (4000, 0.1, (0.85, 2.3)),
    "1% cases": (4000, 0.01, (1.7, 3.3)),
}
TESTS = {"burden": sa.Burden("beta"), "skat": sa.SKAT(), "ggrf": sa.GGRF(), "ggrf-o": sa.GGRFO()}


def simulate(rng, study, scenario):
    samples, cases, sizes = STUDIES[study]
    causal, raising = SCENARIOS[scenario]
    g, x = models.rare_genotypes(rng, samples, VARIANTS), rng.normal(size=(samples, 2))
    signs = np.where(rng.random(VARIANTS) < raising, 1, -1) * (rng.random(VARIANTS) < causal)
    predictor = x @ [0.5, 0.5] + g @ signs * sizes[list(SCENARIOS).index(scenario)]
    family = "binomial" if cases else "gaussian"
    return (
        g,
        x,
        models.trait(rng, family, predictor + (special.logit(cases) if cases else 0)),
        family,
    )


def robust_skat(studies):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.bin" for number in range(len(studies))]
        for path, (g, x, y, _) in zip(paths, studies, strict=True):
            np.column_stack([y, x, g.toarray()]).T.tofile(path)
        command = ["Rscript", Path(__file__).with_name("robust_skat.R"), str(len(y)), *paths]
        return list(map(float, subprocess.check_output(command, text=True).split()))


def run_batch(job):
    study, scenario, seed, with_r = job
    rng = np.random.default_rng(seed)
    studies, rows = [simulate(rng, study, scenario) for _ in range(BATCH)], []
    for g, x, y, family in studies:
        null = sa.NullModel(y, x, family)
        rows.append({name: test.test(null, g).pvalue for name, test in TESTS.items()})
    table = pd.DataFrame(rows)
    if with_r:
        table["R robust"] = robust_skat(studies)
    return (table < ALPHA).astype(float).assign(study=study, scenario=scenario)


@click.command(help=__doc__)
@click.option("--replicates", default=1000, show_default=True)
def main(replicates):
    has_r = shutil.which("Rscript") is not None
    cells = [(study, scenario) for study in STUDIES for scenario in SCENARIOS]
    jobs = [
        (study, scenario, (number, batch), has_r and STUDIES[study][0] < 20_000)
        for number, (study, scenario) in enumerate(cells)
        for batch in range(replicates // BATCH)
    ]
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        table = pd.concat(tqdm(pool.map(run_batch, jobs), total=len(jobs)))
    table["skat less R"] = table.skat - table.get("R robust", np.nan)
    groups = table.groupby(["study", "scenario"], sort=False)
    power = groups.mean().assign(its_error=groups["skat less R"].sem())
    power["ggrf-o share"] = power["ggrf-o"] / power[["burden", "skat"]].max(axis=1)
    click.echo(power.round(3).to_string())


if __name__ == "__main__":
    main()
