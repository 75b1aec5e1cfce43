"""Aggregated Cauchy association tests (Liu and others, 2019)."""

from contextlib import suppress
from numbers import Real

import numpy as np

from seqassoc.errors import UntestableError
from seqassoc.stats.association import COMMON_OPTIONS
from seqassoc.stats.weights import NAMED, check_weights, variant_weights

from seqassoc.stats.analysis cimport Analysis
from seqassoc.stats.association cimport AssociationTest
from seqassoc.stats.burden cimport burden
from seqassoc.stats.region cimport Region
from seqassoc.stats.significance cimport Significance, cauchy, linear, single_variants
from seqassoc.stats.skat cimport skat

# One p-value among many has too little weight to need the usual cap. This is also regenie's.
cdef double VARIANT_CAP = 0.999


cdef Significance _variant_combination(Analysis analysis, scheme, double pool_mac, str tail):
    cdef Region region = analysis.region
    weights = variant_weights(scheme, region, per_allele=True)
    cdef double unit = weights.max()
    weights = weights / unit
    pooled = (region.means * region.n_samples <= pool_mac * (1 + 1e-9)) & (weights > 0)
    shares = np.where(pooled, 0, weights**2 * region.maf * (1 - region.maf))
    singles = single_variants(analysis, np.flatnonzero(shares), tail)
    components, shares = list(singles.values()), list(shares[list(singles)])
    if pooled.any():
        maf = region.maf[pooled].mean()
        weight = weights[pooled].mean()
        if isinstance(scheme, str):
            weight = NAMED[scheme](maf) ** 0.5 / unit
        with suppress(UntestableError):
            if (share := weight**2 * maf * (1 - maf)) > 0:
                components.append(linear(analysis, weights * pooled, tail))
                shares.append(share)
    cdef Significance single
    cdef double total = sum(shares)
    # Past this p-value a variant adds under 0.05 to the statistic, so it needs no calibration.
    for single, share in zip(singles.values(), shares):
        single.largest_checked = min(single.largest_checked, 6 * share / total)
    return cauchy(components, shares, VARIANT_CAP)


cdef class CauchyTest(AssociationTest):
    cdef readonly double pool_mac

    def __init__(self, pool_mac=10, **common):
        if not (isinstance(pool_mac, Real) and pool_mac >= 0):
            raise ValueError(f"pool_mac must be a number from 0 up, not {pool_mac!r}")
        self.pool_mac = pool_mac
        AssociationTest.__init__(self, **common)


cdef class ACATV(CauchyTest):
    """ACATV(weights="beta", pool_mac=10, **common)

    Combines the single-variant p-values. Variants with up to `pool_mac` minor alleles enter as one
    burden test.
    """

    cdef readonly object weights
    options = ("weights", "pool_mac", *COMMON_OPTIONS)

    def __init__(self, weights="beta", pool_mac=10, **common):
        self.weights = check_weights(weights)
        CauchyTest.__init__(self, pool_mac, **common)

    cdef Significance compute(self, Analysis analysis):
        return _variant_combination(analysis, self.weights, self.pool_mac, self.tail)


cdef class ACATO(CauchyTest):
    """ACATO(pool_mac=10, **common)

    Combines the burden test, SKAT and ACAT-V, each with beta and with uniform weights.
    """

    options = ("pool_mac", *COMMON_OPTIONS)

    cdef Significance compute(self, Analysis analysis):
        analysis.summary()  # a set past the limit fails here, with its reason
        components = []
        for scheme in ("beta", "uniform"):
            weights = variant_weights(scheme, analysis.region, per_allele=True)
            with suppress(UntestableError):
                components.append(burden(analysis, weights, self.tail))
            with suppress(UntestableError):
                components.append(skat(analysis, weights, self.tail))
            with suppress(UntestableError):
                components.append(_variant_combination(analysis, scheme, self.pool_mac, self.tail))
        return cauchy(components, None)
