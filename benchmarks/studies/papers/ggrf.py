"""Simulations I to III and appendix B of Li and others (2014), on the genotypes of GENO.

With fixed genotypes and no covariates, a p-value falls as its statistic rises. So all replicates'
statistics come from one matrix product, and the tests run only to find where p passes 0.05.
"""

from bisect import bisect_left
from contextlib import closing
from functools import partial

import click
import numpy as np
from scipy.spatial.distance import squareform

import seqassoc as sa
from benchmarks.studies.papers import output
from seqassoc import simulate
from seqassoc.simulate.effects import SHAPES
from seqassoc.stats.weights import NAMED

ALPHA, VARIANTS, CASES = 0.05, 508, 1 / 3
# The paper gives no effect sizes. In every model, the genetic values' sum of squares times the
# trait's information is this.
SIGNAL = 20
TRAITS = {"quantitative": ("gaussian", 1), "binary": ("binomial", CASES * (1 - CASES))}


def statistics(test, calls, residuals):
    """In the order of the test's p-values, for each row of residuals."""
    omega = NAMED[test.weights](calls.mean(axis=0) / 2)
    if isinstance(test, sa.GGRF):
        s = 2 * omega.sum() ** (1 / test.p) - squareform(sa.distance.pdist(calls, test.p, omega))
        s = s - s.mean(axis=0) - s.mean(axis=1)[:, None] + s.mean() if test.centered else s
        np.fill_diagonal(s, 0)
        image = residuals @ s
        return (image * residuals).sum(axis=1) / (image**2).sum(axis=1)
    features = calls * omega**0.5
    if isinstance(test, sa.Burden):
        features = features.sum(axis=1, keepdims=True)
    elif test.kernel == "ibs":
        features = np.hstack([(calls >= least) * omega**0.5 for least in (1, 2)])
    return ((residuals @ features) ** 2).sum(axis=1) / (residuals**2).sum(axis=1)


def rejections(test, calls, traits, family):
    """For each model's replicates."""
    y = np.vstack(list(traits.values()))
    values = statistics(test, calls, y - y.mean(axis=1, keepdims=True))
    order = np.argsort(values)

    def is_rejected(row):
        return test.test(sa.NullModel(y[row], family=family), calls).pvalue <= ALPHA

    flags = np.argsort(order) >= bisect_left(order, True, key=is_rejected)
    return zip(traits, np.split(flags, len(traits)), strict=True)


def draw_traits(rng, causal, trait, replicates, model, protective=0):
    family, information = TRAITS[trait]
    values = np.zeros(len(causal))
    if model != "null":
        design = simulate.Architecture(model=model, causal=1, causal_maf=0.5, protective=protective)
        values = simulate.genetic_values(causal, design.effects(rng, causal.mean(axis=0) / 2))
        values *= (SIGNAL / information / len(values)) ** 0.5 / values.std()
    predictor = simulate.with_case_share(values, CASES) if family == "binomial" else values
    return simulate.trait(rng, family, np.tile(predictor, replicates)).reshape(replicates, -1)


def experiments():
    """Each is a simulation, its setting, the number of variants, and its tests by name."""
    ggrf, skat = partial(sa.GGRF, calibrate=False), partial(sa.SKAT, kernel="ibs", calibrate=False)
    for weights in NAMED:
        yield "I", weights, VARIANTS, {"GGRF": ggrf(weights=weights), "SKAT": skat(weights=weights)}
    for count in (50, 100, 200, 300, 400, VARIANTS):
        yield "II", count, count, {"GGRF": ggrf(), "SKAT": skat()}
    metrics = {f"GGRF p={p}": ggrf(p=p) for p in (1, 2, 3, 4)}
    kernels = {"SKAT": skat(), "SKAT linear": skat(kernel="linear"), "SKAT adjusted": sa.SKAT()}
    yield "III", "beta", VARIANTS, metrics | kernels
    for count in (100, 150, 300, VARIANTS):
        burden = sa.Burden("beta", calibrate=False)
        yield "B", count, count, {"GGRF": ggrf(centered=True), "SKAT": skat(), "burden": burden}


def stretch(rng, panel):
    """Minor allele counts of neighbouring variants in a random order, the first being causal."""
    for _ in range(1000):
        if (gene := panel.gene(rng, panel.n_samples)).calls.shape[1] >= VARIANTS:
            calls = gene.calls[:, rng.permutation(VARIANTS)].toarray().astype(float)
            return np.where(calls.mean(axis=0) > 1, 2 - calls, calls)
    raise click.ClickException(f"no window has {VARIANTS} variants; raise --length")


def run_stretch(panel, replicates, seed):
    rng = np.random.default_rng(seed)
    calls = stretch(rng, panel)
    for trait, (family, _) in TRAITS.items():
        draw = partial(draw_traits, rng, trait=trait, replicates=replicates)
        main = {model: draw(calls[:, :50], model=model) for model in ("null", *SHAPES)}
        appendix = {
            "null": main["null"],
            "one direction": draw(calls[:, :30], model="S4"),
            "both directions": draw(calls[:, :30], model="S4", protective=0.5),
        }
        for simulation, setting, count, tests in experiments():
            traits = appendix if simulation == "B" else main
            for name, test in tests.items():
                cell = {"simulation": simulation, "trait": trait, "setting": setting, "test": name}
                for model, flags in rejections(test, calls[:, :count], traits, family):
                    yield {"model": model, **cell}, flags


@click.command(help=__doc__)
@click.argument("geno")
@click.option(
    "--stretches", default=20, show_default=True, help="Each has its own causal variants."
)
@click.option("--replicates", default=500, show_default=True, help="For each stretch.")
@click.option("--length", default=100_000, show_default=True, help="Of the windows they start.")
@output.out_option
def main(geno, stretches, replicates, length, out):
    with closing(simulate.Panel(geno, length)) as panel:
        table = output.rates(partial(run_stretch, panel, replicates), range(stretches))
    output.save(table, out, "ggrf")
    power = table.query("model != 'null'").astype({"setting": str})
    for simulation, label in {"I": "Weights", "II": "Variants", "B": "Variants"}.items():
        rows, path = power[power.simulation == simulation], out / f"ggrf-{simulation}.png"
        output.draw(rows, ["trait", "model"], "setting", label, path)


if __name__ == "__main__":
    main()
