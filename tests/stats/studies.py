"""Small seeded studies that the tests of several statistics share."""

import numpy as np

import seqassoc as sa
from seqassoc.simulate import models
from tests.oracles import null_model

FAMILIES = ["gaussian", "binomial", "poisson"]


def null_models(rng, family, samples, signal=0, covariates=3):
    """Our fit and the oracle's, of a trait with strong covariates and an offset."""
    x, offset = rng.normal(size=(samples, covariates)), rng.normal(0, 0.2, samples)
    y = models.trait(rng, family, x @ np.linspace(0.7, 0.1, covariates) + offset + signal - 0.5)
    return sa.NullModel(y, x, family, offset), null_model.fit(y, x, family, offset)


def calls(rng, kind, samples, variants=24):
    """Genotypes that reach each storage and each form of the similarity."""
    highest = 0.01 if kind.startswith("rare") else 0.4
    frequencies = np.exp(rng.uniform(np.log(0.002), np.log(highest), variants))
    g = models.genotypes(rng, samples, frequencies, linkage=0.6).astype(float)
    g[:, 1], g[:, 2], g[:, 3] = 2 - g[:, 1], 0, g[:, 4]
    if kind == "dosages":
        g = np.clip(g + rng.normal(0, 0.1, g.shape) * g.any(axis=0), 0, 2)
    if kind.endswith("missing"):
        g[rng.random(g.shape) < 0.02] = np.nan
    return g


KINDS = ["rare", "rare, missing", "common", "common, missing", "dosages"]
