"""Maximum-likelihood fits of generalised linear models with their canonical links."""

import numpy as np

from seqassoc.errors import NullModelError

from seqassoc.stats.linalg cimport (
    eigenvalues,
    gram,
    pivoted_cholesky,
    product,
    solve_transposed,
    transpose_into,
    triangular_factor,
    weighted_gram,
)

cdef int MAX_ITERATIONS = 100
# A covariate is redundant if the earlier ones leave less than this share of its spread, as in R.
cdef double REDUNDANT = 1e-7
# From this least eigenvalue of their correlation, the covariates' products lose under 1e-11.
cdef double WELL_CONDITIONED = 1e-4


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
        odds = np.exp(np.minimum(eta, 300))
        mean = odds / (1 + odds)
        return mean, np.maximum(mean / (1 + odds), 1e-100)

    @staticmethod
    def loss(y, eta):
        wrong = (1 - 2 * y) * eta
        return np.maximum(wrong, 0).sum() + np.log1p(np.exp(-np.abs(wrong))).sum()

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
        columns = np.ones((1 + len(names), len(covariates)))
        transpose_into(covariates, columns[1:])
        centres = np.r_[0, columns[1:].mean(axis=1)]
        columns -= centres[:, None]
        spreads = np.maximum(columns.max(axis=1), -columns.min(axis=1))
        # What is left of a constant after centring is rounding error.
        spreads[spreads <= 1e-13 * np.abs(centres)] = np.inf
        columns /= spreads[:, None]
        compact = _compact(columns)
        kept = _independent_columns(compact)
        self.names = [names[j - 1] for j in kept[1:]]
        self.dropped = [name for j, name in enumerate(names, 1) if j not in kept]
        self.factor = triangular_factor(compact[:, kept])
        columns = columns[kept] if self.dropped else columns
        self.basis = product(solve_transposed(self.factor, np.eye(len(kept))), columns)
        self.centres, self.spreads = centres[kept], spreads[kept]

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

    cdef object whitening(self, weights):
        """T such that the rows of T basis are orthonormal under the weights, the first constant."""
        products = weighted_gram(self.basis, weights)
        means = products[0, 1:] / products[0, 0]
        information = products[1:, 1:] - np.outer(means, products[0, 1:])
        factor, pivots = pivoted_cholesky(information, products.diagonal()[1:], 1e-14)
        centring = np.hstack([-means[:, None], np.eye(len(means))])
        first = np.eye(1, len(products)) / np.copysign(products[0, 0] ** 0.5, self.basis[0, 0])
        return np.vstack([first, solve_transposed(factor[:, pivots], centring[pivots])])

    def weighted_basis(self, weights):
        """Columns B that span the design, with B' diag(weights) B = I and a constant first one."""
        return product(self.basis.T, self.whitening(weights).T)

    cdef object newton_step(self, weights, residuals):
        whitening = self.whitening(weights)
        return product(self.basis.T, (whitening @ product(self.basis, residuals)) @ whitening)


cdef object _compact(columns):
    """A small matrix whose columns have the inner products of these rows."""
    products = gram(columns)
    lengths = np.sqrt(products.diagonal()) + 1e-300
    if len(products) > columns.shape[1] or (
        eigenvalues(products / lengths / lengths[:, None])[0] < WELL_CONDITIONED
    ):
        return triangular_factor(columns.T)
    return np.linalg.cholesky(products).T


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
    loss = None if family is Gaussian else family.loss(y, eta)
    for _ in range(MAX_ITERATIONS):
        mean, weights = family.mean_and_weight(eta)
        step = design.newton_step(weights, y - mean)
        size = np.abs(step).max()
        if family is Gaussian or size < 1e-8:
            return eta + step
        if size > 0.1 and family.harm(y, step).max() < 1e-8 * size:
            raise NullModelError(
                f"separation: {design.blame(step)} predicts y perfectly for some samples, so the "
                "null model has no finite fit; drop that covariate or those samples"
            )
        # The loss is too flat near its minimum to judge a short step, which is safe anyway.
        shorter = loss
        while size > 0.01 and not (shorter := family.loss(y, eta + step)) <= loss:
            step, size = step / 2, size / 2
        eta, loss = eta + step, min(loss, shorter)
    raise NullModelError(
        f"the null model did not converge in {MAX_ITERATIONS} iterations: the effect of "
        f"{design.blame(step)} is still changing; look for extreme values there or in the offset"
    )
