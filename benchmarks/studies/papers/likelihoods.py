"""Tables 1 to 4 and the power curves of Xu (2023): tests on likelihoods beside those on calls.

The paper does not say how many variants a group has, or how genotypes are called. Here a group is
10 common or 20 rare neighbours, and a call is the genotype of the highest likelihood.
"""

from collections import defaultdict
from functools import partial
from itertools import product

import click
import numpy as np

import seqassoc as sa
from benchmarks.studies.papers import output
from seqassoc import simulate
from seqassoc.stats.analysis import Analysis
from seqassoc.stats.region import Region

ALPHA, PEOPLE, LENGTH = 0.05, 5000, 30_000
DEPTHS = (1, 2, 4, 10)
TRAITS = {"binary": "binomial", "count": "poisson"}
# The number of variants, the most causal ones, and the test.
GROUPS = {"common": (10, 5, sa.JointScore), "rare": (20, 10, sa.Burden)}


def draw_groups(rng):
    """Rare variants have a frequency of 0.2% or more, so that most occur in a study."""
    while True:
        maf = (gene := simulate.Coalescent(LENGTH).gene(rng, PEOPLE)).maf()
        kinds = {"common": maf >= 0.05, "rare": (maf >= 0.002) & (maf < 0.05)}
        if all(kinds[group].sum() >= GROUPS[group][0] for group in GROUPS):
            return {g: gene.only(np.flatnonzero(kinds[g])[: GROUPS[g][0]]) for g in GROUPS}


def methods(rng, group, calls, frequencies, depth):
    """By name, a test and what it is given."""
    reads = sa.GenotypeLikelihoods.from_read_counts(*simulate.read_counts(rng, calls, depth))
    is_read = np.ptp(reads.values, axis=2) > 0
    called = Region(np.where(is_read, reads.values.argmax(axis=2), np.nan))
    kind, priors = GROUPS[group][2], {"true": frequencies, "called": "called", "MLE": "mle"}
    found = {"calls": (kind(calibrate=False), called)}
    found |= {"SKAT on calls": (sa.SKAT(calibrate=False), called)} if group == "rare" else {}
    for name, prior in priors.items():
        found[f"likelihoods, {name} frequencies"] = (
            kind(variance="observed"),
            Region(reads, None, prior),
        )
    return found | {"likelihoods, our variance": (kind(calibrate=False), Region(reads))}


def draw_null(rng, group, calls, family, effect):
    x = np.column_stack([rng.normal(size=len(calls)), rng.integers(0, 2, len(calls))])
    count = rng.integers(2, GROUPS[group][1] + 1)
    effects = (rng.permutation(calls.shape[1]) < count) * effect / count
    # The paper's logistic model has an error term too.
    predictor = x.sum(axis=1) + calls @ effects + (family == "binomial") * rng.normal(size=len(x))
    return sa.NullModel(simulate.trait(rng, family, predictor), x, family)


def run_population(sizes, effects, unlinked, seed):
    """One sample and its reads serve all replicates, which differ in their traits."""
    rng, flags = np.random.default_rng(seed), defaultdict(list)
    for (group, population), samples in product(draw_groups(rng).items(), sizes):
        calls = population.among(rng.choice(PEOPLE, samples, replace=False)).calls.toarray()
        calls = np.where(population.alt_frequencies() > 0.5, 2 - calls, calls)
        calls = rng.permuted(calls, axis=0) if unlinked else calls
        by_depth = {d: methods(rng, group, calls, population.maf(), d) for d in DEPTHS}
        for trait, effect in product(TRAITS, effects):
            null = draw_null(rng, group, calls, TRAITS[trait], effect)
            for depth, named in by_depth.items():
                for name, (test, region) in named.items():
                    pvalue = test.evaluate(Analysis(null, region)).pvalue
                    flags[group, trait, effect, samples, depth, name].append(pvalue <= ALPHA)
    keys = "group", "trait", "effect", "samples", "depth", "test"
    return [(dict(zip(keys, cell, strict=True)), own) for cell, own in flags.items()]


@click.command(help=__doc__)
@click.option("--populations", default=100, show_default=True)
@click.option("--nulls", default=100, show_default=True, help="Replicates for each population.")
@click.option("--replicates", default=10, show_default=True, help="The same, for power.")
@click.option("--samples", default=(300, 500, 1000), multiple=True, show_default=True)
@click.option("--effect", default=(0.2, 0.6, 1.0), multiple=True, show_default=True)
@click.option("--unlinked", is_flag=True, help="Shuffle each variant among the samples.")
@output.out_option
def main(populations, nulls, replicates, samples, effect, unlinked, out):
    work = partial(run_population, samples, [0] * nulls + [*effect] * replicates, unlinked)
    output.save(table := output.rates(work, range(populations)), out, "likelihoods")
    rows = table[(table.effect == table.effect.max()) & (table.samples == max(samples))]
    output.draw(rows, ["group", "trait"], "depth", "Depth", out / "likelihoods.png", 2)


if __name__ == "__main__":
    main()
