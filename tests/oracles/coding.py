import numpy as np
from scipy import stats

OMEGA = {
    "uniform": lambda maf: np.ones(len(maf)),
    "beta": lambda maf: stats.beta.pdf(maf, 1, 25) ** 2,
    "wss": lambda maf: 1 / (maf * (1 - maf)),
    "log": lambda maf: -np.log10(maf),
}


def minor_coded(genotypes, fill="mean"):
    """The polymorphic columns as minor allele counts, their frequencies, and which they are."""
    frequency = np.nanmean(genotypes, axis=0) / 2
    kept = (frequency > 0) & (frequency < 1)
    minor = np.where(frequency > 0.5, 2.0 - genotypes, genotypes)[:, kept]
    maf = np.nanmean(minor, axis=0) / 2
    modes = np.argmax([(np.round(minor) == g).sum(axis=0) for g in range(3)], axis=0)
    return np.where(np.isnan(minor), 2 * maf if fill == "mean" else modes, minor), maf, kept
