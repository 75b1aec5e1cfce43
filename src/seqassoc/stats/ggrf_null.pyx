"""The distribution of GGRF's quadratic form r'(F core F' - diag(d))r for a discrete trait.

The first term is a function of each pattern's sum of residuals. The second needs the sums of their
squares, which are replaced by their regression on that sum and its square. That is exact for a
pattern of one sample, and for binary traits without covariates.
"""

import numpy as np

from seqassoc.stats.linalg cimport product
from seqassoc.stats.null_model cimport FOURTH, SECOND, SECOND_SQUARED, THIRD
from seqassoc.stats.parts cimport Groups, Parts, group_parts


cdef tuple _square_regression(cumulants):
    """The coefficients of x and x^2 - 1 in a sum of squares, for the standardised sum x."""
    variance = cumulants[:, SECOND]
    skewness, along = cumulants[:, THIRD] / variance**1.5, cumulants[:, THIRD] / variance**0.5
    shared = (cumulants[:, FOURTH] + 2 * cumulants[:, SECOND_SQUARED]) / variance - skewness * along
    own = cumulants[:, FOURTH] / variance**2 + 2 - skewness**2
    # A sum with only two values has a square that is a line in it.
    curve = np.clip(shared / np.maximum(own, 1e-6 * (1 + skewness**2)), 0, variance)
    return along - curve * skewness, curve


cdef class PatternForm(Significance):
    cdef tuple under_own_laws(self):
        cdef Groups groups = Groups(self.analysis.null, self.patterns)
        features, diagonal = self.matrix.features, self.matrix.diagonal
        cdef Parts parts = group_parts(
            groups, np.eye(len(diagonal)) if features is None else features, None
        )
        line, curve = _square_regression(groups.cumulants)
        x = self.sums / np.sqrt(groups.cumulants[:, SECOND])
        cdef double threshold = (
            self.sums @ self.matrix.times(self.sums) - diagonal @ (line * x + curve * (x * x - 1))
        )

        form = product(parts.loadings.T, product(self.matrix.core, parts.loadings))
        line, curve = _square_regression(groups.cumulants[parts.chosen] * parts.copies[:, None])
        leading, diagonal = np.arange(len(line)), diagonal[parts.chosen]
        form[leading, leading] -= diagonal * curve
        slopes = np.zeros((1, len(form)))
        slopes[0, leading] = -diagonal * line
        cdef double unit = max(np.abs(form).max(), np.abs(slopes).max())
        threshold -= diagonal @ curve
        return parts.tail("form", form / unit, slopes / unit, threshold / unit, self.log_pvalue)
