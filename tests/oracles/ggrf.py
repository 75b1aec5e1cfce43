"""GGRF as published, on N x N matrices."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from tests.oracles.coding import OMEGA, minor_coded
from tests.oracles.quadform import tilted_sf


def similarity(minor, omega, p, centered):
    s = 2 * omega.sum() ** (1 / p) - squareform(pdist(minor, "minkowski", p=p, w=omega))
    if centered:
        s = s - s.mean(axis=0) - s.mean(axis=1)[:, None] + s.mean()
    np.fill_diagonal(s, 0)
    return s


def ggrf(null, genotypes, p=1, weights="beta", centered=False, statistic="gamma"):
    """The statistic and its p-value."""
    minor, maf, kept = minor_coded(genotypes, fill="mode")
    omega = OMEGA[weights](maf) if isinstance(weights, str) else weights[kept]
    s = similarity(minor, omega, p, centered)
    image = s @ null.residuals
    below = s @ s.T if statistic == "gamma" else np.eye(len(s))
    gamma = null.residuals @ image / (null.residuals @ below @ null.residuals)

    root = np.sqrt(null.weights)
    q = np.linalg.qr(null.design * root[:, None]).Q
    form = root[:, None] * (s - gamma * below) * root
    form -= q @ (q.T @ form)
    form -= (form @ q) @ q.T
    return gamma, tilted_sf(np.linalg.eigvalsh(form))
