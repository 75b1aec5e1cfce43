"""Maximum-likelihood fits of generalised linear models with their canonical links."""

import numpy as np
from scipy.special import expit

from seqassoc.errors import NullModelError

from seqassoc.stats.linalg cimport (
    pivoted_cholesky,
    product,
    solve_transposed,
    triangular_factor,
    weighted_gram,
)

cdef int MAX_ITERATIONS = 100
# A covariate is redundant if the earlier ones leave less than this share of its spread, as in R.
cdef double REDUNDANT = 1e-7


class Gaussian:
    @staticmethod
    def check(y):
        pass

    @staticmethod
    def start(y, offset):
        return offset

    @staticmethod
    def mean_and_weight(eta):
        return eta, np.ones_like(eta)


class Binomial:
    @staticmethod
    def check(y):
        if ((y != 0) & (y != 1)).any():
            raise ValueError("y must hold only 0 and 1 for the binomial family")

    @staticmethod
    def start(y, offset):
        return offset - offset.mean() + np.log(y.mean() / (1 - y.mean()))

    @staticmethod
    def mean_and_weight(eta):
        mean = expit(eta)
        return mean, np.maximum(mean * expit(-eta), 1e-100)

    @staticmethod
    def loss(y, eta):
        return np.logaddexp(0, (1 - 2 * y) * eta).sum()

    @staticmethod
    def harm(y, step):
        """How far each sample moves in a direction that its likelihood cannot bear without end."""
        return (1 - 2 * y) * step


class Poisson:
    @staticmethod
    def check(y):
        if ((y < 0) | (y != np.floor(y))).any():
            raise ValueError("y must hold whole numbers from 0 up for the poisson family")

    @staticmethod
    def start(y, offset):
        shifted = offset - offset.max()
        return shifted + np.log(y.sum() / np.exp(shifted).sum())

    @staticmethod
    def mean_and_weight(eta):
        mean = np.exp(eta)
        return mean, np.maximum(mean, 1e-100)

    @staticmethod
    def loss(y, eta):
        return (np.exp(np.minimum(eta, 600)) - y * eta).sum()

    @staticmethod
    def harm(y, step):
        return np.where(y > 0, np.abs(step), step)


FAMILIES = {"gaussian": Gaussian, "binomial": Binomial, "poisson": Poisson}


cdef class Design:
    """The intercept and the covariates that add something to those before them."""

    cdef readonly list names, dropped
    cdef readonly object basis  # orthonormal rows, the first of them constant
    cdef object factor, centres, spreads  # the standardised covariates are factor.T @ basis

    def __cinit__(self, covariates, list names):
        centres = covariates.mean(axis=0)
        columns = np.vstack([np.ones(len(covariates)), (covariates - centres).T])
        spreads = np.abs(columns).max(axis=1)
        # What is left of a constant after centring is rounding error.
        spreads[1:][spreads[1:] <= 1e-13 * np.abs(centres)] = np.inf
        columns /= spreads[:, None]
        compact = triangular_factor(columns.T)
        kept = _independent_columns(compact)
        self.names = [names[j - 1] for j in kept[1:]]
        self.dropped = [name for j, name in enumerate(names, 1) if j not in kept]
        self.factor = triangular_factor(compact[:, kept])
        self.basis = solve_transposed(self.factor, columns[kept])
        self.centres, self.spreads = np.r_[0, centres][kept], spreads[kept]

    cdef object standardised(self, predictor):
        return np.linalg.solve(self.factor, product(self.basis, predictor))

    def coefficients(self, predictor):
        """Those of the intercept and each covariate that give this linear predictor."""
        slopes = self.standardised(predictor) / self.spreads
        slopes[0] -= slopes @ self.centres
        return slopes

    def blame(self, step):
        """The covariates that make up most of a change in the linear predictor."""
        sizes = np.abs(self.standardised(step)[1:])
        blamed = [name for name, size in zip(self.names, sizes) if size >= 0.05 * sizes.max()]
        return ", ".join(blamed) or "the intercept"

    def weighted_basis(self, weights):
        """Rows B that span the design, with B diag(weights) B' = I and a constant first row."""
        total = weights.sum()
        rest = self.basis[1:] - product(self.basis[1:], weights / total)[:, None]
        information = weighted_gram(rest, weights)
        factor, pivots = pivoted_cholesky(information, information.diagonal(), 1e-14)
        rest = solve_transposed(factor[:, pivots], rest[pivots])
        return np.vstack([np.full(len(weights), total**-0.5), rest])


cdef list _independent_columns(matrix):
    kept, directions = [], np.empty((0, len(matrix)))
    for j, column in enumerate(matrix.T):
        remainder = column - (directions @ column) @ directions
        remainder -= (directions @ remainder) @ directions
        size = np.linalg.norm(remainder)
        if size > REDUNDANT * np.linalg.norm(column):
            kept.append(j)
            directions = np.vstack([directions, remainder / size])
    return kept


def fit(family, y, Design design not None, offset):
    """The linear predictor at the maximum, by Newton's method with step halving."""
    eta = family.start(y, offset)
    for _ in range(MAX_ITERATIONS):
        mean, weights = family.mean_and_weight(eta)
        basis = design.weighted_basis(weights)
        step = product(basis.T, product(basis, y - mean))
        size = np.abs(step).max()
        if family is Gaussian or size < 1e-8:
            return eta + step
        if size > 0.1 and family.harm(y, step).max() < 1e-8 * size:
            raise NullModelError(
                f"separation: {design.blame(step)} predicts y perfectly for some samples, so the "
                "null model has no finite fit; drop that covariate or those samples"
            )
        loss = family.loss(y, eta)
        # The loss is too flat near its minimum to judge a short step, which is safe anyway.
        while size > 0.01 and not family.loss(y, eta + step) <= loss:
            step, size = step / 2, size / 2
        eta = eta + step
    raise NullModelError(
        f"the null model did not converge in {MAX_ITERATIONS} iterations: the effect of "
        f"{design.blame(step)} is still changing; look for extreme values there or in the offset"
    )
