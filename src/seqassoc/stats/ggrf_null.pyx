"""The distribution of GGRF's quadratic form r'(F core F' - diag(d))r for a discrete trait.

The first term is a function of each pattern's sum of residuals. The second needs the sums of their
squares, which are replaced by their regression on that sum and its square. That is exact for a
pattern of one sample, and for binary traits without covariates.
"""

import numpy as np

from seqassoc import _core

from libc.math cimport exp

from seqassoc.stats.leading cimport leading
from seqassoc.stats.linalg cimport product
from seqassoc.stats.null_model cimport FOURTH, SECOND, SECOND_SQUARED, THIRD
from seqassoc.stats.parts cimport Parts, group_parts
from seqassoc.stats.significance cimport LEAST_LOG
from seqassoc.stats.sparse_rows cimport compress

# Of a streamed form, this many eigenvectors are drawn.
cdef Py_ssize_t DRAWN = 128
cdef int POWER_STEPS = 4


cdef tuple _square_regression(cumulants):
    """The coefficients of x and x^2 - 1 in a sum of squares, for the standardised sum x."""
    variance = cumulants[:, SECOND]
    skewness, along = cumulants[:, THIRD] / variance**1.5, cumulants[:, THIRD] / variance**0.5
    shared = (cumulants[:, FOURTH] + 2 * cumulants[:, SECOND_SQUARED]) / variance - skewness * along
    own = cumulants[:, FOURTH] / variance**2 + 2 - skewness**2
    # A sum with only two values has a square that is a line in it.
    curve = np.clip(shared / np.maximum(own, 1e-6 * (1 + skewness**2)), 0, variance)
    return along - curve * skewness, curve


cdef Similarity _leading(Similarity whole, masses):
    """A streamed form with its lesser eigenvalues moved to the diagonal and the remainder."""
    cdef Similarity result = Similarity.__new__(Similarity)
    features, values = whole.features.to_dense(), whole.core.diagonal()
    own = np.einsum("ij,ij,j->i", features[:, DRAWN:], features[:, DRAWN:], values[DRAWN:])
    result.features, result.core = compress(features[:, :DRAWN]), np.diag(values[:DRAWN])
    result.diagonal, (squares, cubes) = whole.diagonal - own, whole.remainder
    lesser = np.square(values[DRAWN:]).sum() - np.square(own * masses) @ (1 / whole.counts)
    result.remainder = squares + max(lesser, 0), cubes + (values[DRAWN:] ** 3).sum()
    return result


cdef class PatternForm(Significance):
    cdef Leading dominant_term(self, Groups groups):
        """In a large study, plain GGRF is the square of one sum; None if it is not here."""
        cdef double largest = self.values.max()
        cdef double rest = (self.values * self.values) @ self.multiplicities - largest**2
        if self.matrix.centred or np.abs(self.values[self.values != largest]).max() > 0.1 * largest:
            return None
        variances, basis = groups.cumulants[:, SECOND], groups.basis
        feature = np.random.default_rng(1).random(len(variances))
        for _ in range(POWER_STEPS):
            feature -= product(basis, product(basis.T, variances * feature))
            feature = self.matrix.times(variances * feature) / largest
        feature -= feature @ variances / variances.sum()
        cdef Leading terms = leading(groups, feature[:, None])
        if not terms.covariance[0, 0] > 0:
            return None
        terms = leading(groups, terms.features * (largest / terms.covariance[0, 0]) ** 0.5)
        # The diagonal term is most of what is left out.
        return terms if terms.dwarfs(np.abs(self.matrix.diagonal), rest, self.log_pvalue) else None

    cdef tuple under_own_laws(self):
        cdef Groups groups = Groups(self.analysis.null, self.patterns)
        cdef Leading terms = self.dominant_term(groups)
        if terms is not None:
            values, level = terms.covariance[0], exp(max(self.log_pvalue, LEAST_LOG))
            if terms.is_nearly_normal(values, np.ones(1), _core.isf(level, values, 1, 0, 0), level):
                return self.log_pvalue, self.method
            return self.as_leading(terms)
        cdef Similarity matrix = self.matrix
        cdef bint has_remainder = matrix.remainder is not None
        if has_remainder:
            matrix = _leading(matrix, groups.cumulants[:, SECOND])
        features, diagonal = matrix.features, matrix.diagonal
        cdef Parts parts = group_parts(
            groups, np.eye(len(diagonal)) if features is None else features, None, has_remainder
        )
        line, curve = _square_regression(groups.cumulants)
        x = self.sums / np.sqrt(groups.cumulants[:, SECOND])
        # The whole form is 0 as observed, so what is not in the diagonal term equals that term.
        cdef double threshold = diagonal @ (self.squares - line * x - curve * (x * x - 1))

        form = product(parts.loadings.T, product(matrix.core, parts.loadings))
        line, curve = _square_regression(groups.cumulants[parts.chosen] * parts.copies[:, None])
        first, diagonal = np.arange(len(line)), diagonal[parts.chosen]
        form[first, first] -= diagonal * curve
        slopes = np.zeros((1, len(form)))
        slopes[0, first] = -diagonal * line
        if has_remainder:
            # A spare normal part z stands for it, as a (z^2 - 1) + b z.
            squares, cubes = matrix.remainder
            curved = np.clip(cubes / (1.5 * squares + 1e-300), -squares**0.5, squares**0.5)
            form[len(form) - 1, len(form) - 1] = curved
            slopes[0, len(form) - 1] = (2 * max(squares - curved**2, 0)) ** 0.5
            threshold += curved
        cdef double unit = max(np.abs(form).max(), np.abs(slopes).max())
        threshold -= diagonal @ curve
        return parts.tail("form", form / unit, slopes / unit, threshold / unit, self.log_pvalue)
