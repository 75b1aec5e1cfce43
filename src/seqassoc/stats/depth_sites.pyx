"""Which sites can be tested under unequal depths.

A file does not say how its sites were found. One that is reported only if a deeply read sample
carries it has too many such carriers.
"""

import numpy as np

from seqassoc.errors import UntestableError
from seqassoc.stats.depth import ALIKE, CONVINCING_READS, FEWEST_EVENTS

# The shift of a sum of z scores, in standard deviations, that discovery of sites may cause.
cdef double TOLERATED_BIAS = 0.2
# From this contrast of depth, a site needs information worth so many sure carriers. With less, one
# more would change its frequency, and whether it is reported, too much for the model.
cdef double STARK = 0.3, FEWEST_IF_STARK = 3
# Where depth hardly differs, it is enough that a carrier is likelier than not.
cdef double FEWEST_IF_ALIKE = 0.5


cdef object safe_variants(DepthModel depth):
    """The rarest sites are dropped until enough of the rest would have been reported anyway."""
    needed = np.interp(depth.contrasts, (ALIKE, STARK), (FEWEST_EVENTS, FEWEST_IF_STARK))
    usable = depth.events >= needed
    usable |= (depth.contrasts < ALIKE) & (depth.carriers >= FEWEST_IF_ALIKE)
    if not usable.any():
        raise UntestableError("no variant is common enough for unequal depths")
    clear, maf = depth.reads.showing_chances(CONVINCING_READS)[None], depth.region.maf
    expected = np.clip(2 * maf * depth.total(0, clear), 1e-9, 700)
    bias = np.abs(depth.total(1, clear)) * 2 * maf / np.expm1(expected)
    order = np.argsort(-maf, kind="stable")
    order = order[usable[order]]
    shifts = np.cumsum((bias / np.sqrt(depth.variances))[order])
    tolerated = shifts <= TOLERATED_BIAS * np.sqrt(np.arange(1, len(order) + 1))
    count = np.flatnonzero(tolerated).max(initial=0) + 1
    return depth.region.kept[np.sort(order[:count])]
