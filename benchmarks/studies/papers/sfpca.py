"""Type I error, and the power of twelve statistics, as in Luo, Zhu and Xiong (2013).

Each population has 60 common and 180 rare variants. The paper has relative risks both equal and
inverse to frequency, so both are run. Their strength is set so that SKAT finds about half of the
additive studies with 15% risk variants.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import click
import numpy as np

import seqassoc as sa
from benchmarks.studies.papers import output
from seqassoc import simulate
from seqassoc.scanning.specs import parse_tests
from seqassoc.simulate.effects import PENETRANCES
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region

PEOPLE, LENGTH, COMMON, RARE = 30_000, 60_000, 60, 180
BASELINE, LEVELS = 0.01, (0.05, 0.01, 0.001)
LAYOUTS = ("risk", "both", "risk, clustered", "both, clustered")
NAMES = {
    "SFPCA Fourier": "sfpca",
    "SFPCA discrete": "sfpca:method=discrete",
    "FPCA Fourier": "sfpca:smoothing=0",
    "FPCA discrete": "sfpca:method=discrete:smoothing=0",
    **{"SKAT": "skat", "WSS": "wss", "VT": "vt", "MPCA": "mpca", "Collapsing": "cast:rare=0.05"},
    **{"T2": "t2", "Single marker": "single", "CMC": "cmc"},
}
TESTS = dict(
    zip(NAMES, parse_tests([f"{n}:calibrate=false" for n in NAMES.values()]).values(), strict=True)
)


@dataclass(frozen=True)
class Design:
    variants: str = "rare"
    penetrance: str = "additive"
    share: float = 0.15
    samples: int = 4000
    effects: str = "risk"
    equal_risks: bool = False
    strength: float = 0.0
    """A variant's attributable risk, or with equal risks that of a variant with 1% carriers."""


def designs(strengths):
    """By panel."""
    usual, shares, sizes = Design(strength=strengths[0]), (0.05, 0.15, 0.3), (2000, 4000, 8000)
    for penetrance, share in product(PENETRANCES, shares):
        samples = 6000 if penetrance == "recessive" else 4000
        yield penetrance, replace(usual, penetrance=penetrance, share=share, samples=samples)
    for share in shares:
        yield "all variants", replace(usual, variants="all", share=share)
    for effects, samples in product(LAYOUTS, sizes):
        yield effects, replace(usual, effects=effects, samples=samples)
    for effects in LAYOUTS:
        yield f"equal: {effects}", Design(effects=effects, equal_risks=True, strength=strengths[1])
    yield "PAR 0.005 each", replace(usual, strength=0.005)
    yield "PAR 0.005 in all", replace(usual, strength=0.005 / (0.15 * RARE))


def populations(rng):
    """The rare variants are an even draw over log frequency, as a constant-size population has."""
    while (
        (maf := (gene := simulate.Coalescent(LENGTH).gene(rng, PEOPLE)).maf()) >= 0.05
    ).sum() < COMMON:
        pass
    common, rare = np.flatnonzero(maf >= 0.05), np.flatnonzero(maf < 0.05)
    decades = np.floor(2 * np.log10(maf[rare] / maf.min())).astype(int)
    chances = 1 / np.bincount(decades)[decades]
    rare = np.sort(rng.choice(rare, RARE, replace=False, p=chances / chances.sum()))
    both = np.union1d(rare, rng.choice(common, COMMON, replace=False))
    return {"rare": gene.only(rare), "all": gene.only(both)}


def draw_study(rng, population, design):
    maf, risks = population.maf(), np.full(PEOPLE, BASELINE)
    if design.strength:
        layout = simulate.Architecture(
            model="S1",
            causal=design.share,
            causal_maf=0.5,
            protective=0.5 * design.effects.startswith("both"),
            clustered=design.effects.endswith("clustered"),
        )
        exposed = maf**2 if design.penetrance == "recessive" else 2 * maf
        exposed = 0.01 if design.equal_risks else exposed
        effects = layout.effects(rng, maf) * np.log1p(design.strength / exposed)
        values = simulate.genetic_values(population.calls, effects, design.penetrance)
        risks = np.exp(np.minimum(np.log(BASELINE) + values, 0))
    half = design.samples // 2
    gene = population.among(simulate.case_control(rng, risks, half, half))
    null = sa.NullModel(np.arange(2 * half) < half, family="binomial")
    return Analysis(null, Region(gene.calls, gene.positions))


def pvalues(rng, population, design, names, replicates):
    studies = (draw_study(rng, population[design.variants], design) for _ in range(replicates))
    values = np.array([[TESTS[name].evaluate(one).pvalue for name in names] for one in studies])
    return zip(names, values.T, strict=True)


def find_strength(drawn, equal_risks):
    rng, low, high = np.random.default_rng(0), 3e-4, 3e-2
    for _ in range(6):
        design = Design(equal_risks=equal_risks, strength=(low * high) ** 0.5)
        found = [dict(pvalues(rng, one, design, ["SKAT"], 10))["SKAT"] for one in drawn]
        is_weak = np.median(found) > LEVELS[0]
        low, high = (design.strength, high) if is_weak else (low, design.strength)
    return (low * high) ** 0.5


def run_sizes(replicates, job):
    rng, population = job
    for variants, samples in product(population, (1000, 3000, 5000)):
        design = Design(variants, samples=samples)
        for name, values in pvalues(rng, population, design, list(NAMES)[:1], replicates):
            for alpha in LEVELS:
                yield (
                    {"variants": variants, "samples": samples, "test": f"{name} {alpha}"},
                    values <= alpha,
                )


def run_power(strengths, replicates, job):
    rng, population = job
    for panel, design in designs(strengths):
        for name, values in pvalues(rng, population, design, list(NAMES), replicates):
            yield (
                {"panel": panel, "share": design.share, "samples": design.samples, "test": name},
                values <= LEVELS[0],
            )


@click.command(help=__doc__)
@click.option("--populations", "count", default=20, show_default=True)
@click.option("--nulls", default=750, show_default=True, help="Replicates for each population.")
@click.option("--replicates", default=20, show_default=True, help="The same, for power.")
@output.out_option
def main(count, nulls, replicates, out):
    drawn = list(output.run_all(populations, np.random.default_rng(1).spawn(count)))
    jobs = [
        list(zip(np.random.default_rng(seed).spawn(count), drawn, strict=True)) for seed in (2, 3)
    ]
    output.save(output.rates(partial(run_sizes, nulls), jobs[0]), out, "sfpca-size")
    strengths = [find_strength(drawn, equal_risks) for equal_risks in (False, True)]
    click.echo(
        f"Attributable risk {strengths[0]:.2g}; equal relative risk {1 + 100 * strengths[1]:.2f}"
    )
    table = output.rates(partial(run_power, strengths, replicates), jobs[1])
    output.save(table, out, "sfpca")
    by_size = table.panel.str.startswith(("risk", "both"))
    by_share = table[~by_size & ~table.panel.str.startswith(("PAR", "equal"))]
    output.draw(by_share, ["panel"], "share", "Share of risk variants", out / "sfpca-share.png", 3)
    output.draw(table[by_size], ["panel"], "samples", "Samples", out / "sfpca-samples.png", 2)


if __name__ == "__main__":
    main()
