import numpy as np


def cdist(a, b, p, w=None):
    w = np.ones(a.shape[1]) if w is None else w
    gaps = np.abs(a[:, None, w > 0].astype(float) - b[None, :, w > 0])
    largest = gaps.max(axis=2, initial=0)
    if np.isinf(p):
        return largest
    scaled = gaps / np.where(largest > 0, largest, 1)[:, :, None]
    return largest * (scaled**p @ w[w > 0]) ** (1 / p)


def pdist(x, p, w=None):
    return cdist(x, x, p, w)[np.triu_indices(len(x), 1)]
