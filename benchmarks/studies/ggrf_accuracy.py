"""The relative error of GGRF's p-value against the dense formula, over random studies."""

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import trange

import seqassoc as sa
import seqassoc.stats.ggrf
from tests.oracles.ggrf import ggrf
from tests.stats.studies import FAMILIES, KINDS, calls, null_models


def one_study(rng):
    samples, family = rng.choice([140, 300, 700]), rng.choice(FAMILIES)
    g = calls(rng, rng.choice(KINDS), samples, rng.choice([6, 24, 60]))
    signal = rng.random() * (np.nan_to_num(g[:, 5:]) > 0.5).any(axis=1)
    null, oracle_null = null_models(rng, family, samples, signal)
    options = rng.choice([1, 2]), rng.choice(["beta", "wss", "uniform"]), rng.choice([False, True])
    result = sa.GGRF(*options, calibrate=False).test(null, g)
    expected = ggrf(oracle_null, g, *options)[1] if result.status == "ok" else np.nan
    error = abs(result.pvalue_asymptotic / expected - 1)
    return {"family": family, "centred": options[2], "error": error, "pvalue": expected}


def streamed_study(rng, samples=2000):
    """With a signal in one direction for plain GGRF, and in both if it is centred."""
    family, centred, kind = rng.choice(FAMILIES), rng.random() < 0.5, rng.choice(KINDS[2:])
    g = calls(rng, kind, samples, rng.choice([24, 60, 300]))
    effects = rng.normal(0 if centred else 1, 1, g.shape[1])
    signal = np.nan_to_num(g) @ effects
    signal = (signal - signal.mean()) / signal.std() * rng.uniform(0, 0.4 if centred else 0.2)
    null, oracle_null = null_models(rng, family, samples, signal)
    options = rng.choice([1, 1.5, 2, 3]), rng.choice(["beta", "uniform"]), centred
    expected = ggrf(oracle_null, g, *options)[1]
    error = abs(
        sa.GGRF(*options, calibrate=False).test(null, g).neg_log10_pvalue + np.log10(expected)
    )
    return {"family": family, "centred": centred, "error": error, "pvalue": expected}


@click.command(help=__doc__)
@click.option("--streamed", is_flag=True, help="Force streaming, and give the error of log10 p.")
def main(streamed):
    rng = np.random.default_rng(1)
    study, count = (streamed_study, 40) if streamed else (one_study, 3000)
    if streamed:
        seqassoc.stats.ggrf.MAX_DENSE = 10
    with threadpool_limits(1):
        groups = pd.DataFrame(study(rng) for _ in trange(count)).groupby(["family", "centred"])
    print(groups.error.quantile([0.5, 0.99, 1]).unstack().assign(smallest_p=groups.pvalue.min()))


if __name__ == "__main__":
    main()
