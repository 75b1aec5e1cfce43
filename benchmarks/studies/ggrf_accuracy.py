"""The relative error of GGRF's p-value against the dense formula, over random studies."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import trange

import seqassoc as sa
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


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    with threadpool_limits(1):
        groups = pd.DataFrame(one_study(rng) for _ in trange(3000)).groupby(["family", "centred"])
    print(groups.error.quantile([0.5, 0.99, 1]).unstack().assign(smallest_p=groups.pvalue.min()))
