"""How often the likelihood tests reject a true null at 0.05, by depth in cases and controls."""

from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import seqassoc as sa
from seqassoc.simulate import models

SAMPLES, REPLICATES = 2000, 2000
GENES = {
    "common, LD": ([0.2, 0.25, 0.3, 0.2, 0.3], 0.9),
    "rare": ([0.005] * 12, 0),
    "rare, LD": ([0.005] * 12, 0.9),
}


def sizes(rng, cases, depths, gene):
    y = np.arange(SAMPLES) < cases * SAMPLES
    null = sa.NullModel(y, rng.normal(size=(SAMPLES, 2)) + 0.3 * y[:, None], "binomial")
    rejected = np.zeros(2)
    for _ in range(REPLICATES):
        g = models.genotypes(rng, SAMPLES, *GENES[gene])
        gl = sa.GenotypeLikelihoods.from_read_counts(
            *models.read_counts(rng, g, np.where(y, *depths))
        )
        rejected += [test.test(null, gl).pvalue < 0.05 for test in (sa.JointScore(), sa.Burden())]
    return cases, depths, gene, *(rejected / REPLICATES)


if __name__ == "__main__":
    rng, cells = (
        np.random.default_rng(2),
        list(product([0.2, 0.05], [(2, 2), (1, 10), (10, 1)], GENES)),
    )
    with threadpool_limits(1):
        rows = [sizes(rng, *cell) for cell in tqdm(cells)]
    table = pd.DataFrame(rows, columns=["cases", "depths", "gene", "joint", "burden"])
    print(table.pivot_table(["joint", "burden"], ["cases", "depths"], "gene").to_string())
