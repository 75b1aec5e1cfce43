"""The trait's model without genotypes, fitted once and shared by every test."""

from collections import namedtuple

import numpy as np

from seqassoc._arrays import finite_array, one_of
from seqassoc.errors import NullModelError
from seqassoc.stats.alignment import align, labels_of
from seqassoc.stats.glm import FAMILIES, Design, fit
from seqassoc.stats.misfit import NORMAL_SCORES, normal_scores, overdispersed_residuals

from seqassoc.stats.linalg cimport product, solve_transposed, weighted_gram
from seqassoc.stats.quadrature cimport gauss_rule

# Whole-cohort sums, from which those over non-carriers follow by subtraction. With B the basis,
# moments[k] = B' diag(w (w - centre)^k) B; nodes and masses are a Gauss rule for w - centre.
# `heavy` lists the few samples, if any, whose weight is far above the rest.
WeightTotals = namedtuple("WeightTotals", "centre moments nodes masses heavy", module=__name__)


cdef class NullModel:
    """NullModel(y, covariates=None, family="gaussian", offset=None)

    Fits y on an intercept and the covariates (samples x columns), with `offset` added to the
    linear predictor. `family` is "gaussian", "binomial" (y is 0 or 1) or "poisson".

    Covariates that repeat earlier ones are left out and named in `dropped_covariates`.
    `coefficients` has the intercept, then one value for each of `covariate_names`.
    If y is a pandas Series, other pandas input is aligned to its index.
    """

    def __init__(self, y, covariates=None, family="gaussian", offset=None):
        if self.n_samples:
            raise TypeError("a NullModel cannot be fitted again")
        model = FAMILIES[one_of(family, "family", FAMILIES)]
        index = labels_of(y)
        y = _vector(y, "y", None)
        model.check(y)
        if len(y) == 0 or y.min() == y.max():
            raise NullModelError("y does not vary")
        offset = np.zeros_like(y) if offset is None else align(offset, index, "offset")
        offset = _vector(offset, "offset", len(y))
        design = _design(align(covariates, index, "covariates"), len(y))
        if len(design.basis) >= len(y):
            raise NullModelError(f"y has only {len(y)} samples for as many coefficients")

        eta = fit(model, y, design, offset)
        self.fitted, self.weights = model.mean_and_weight(eta)
        self.residuals = y - self.fitted
        self.basis = design.weighted_basis(self.weights)
        self.rank = self.basis.shape[1]
        self.residual_squares = squares = np.square(self.residuals).sum()
        if family == "gaussian" and squares <= 1e-26 * np.square(y).sum():
            raise NullModelError(f"y is an exact function of {design.blame(eta - offset)}")
        self.dispersion = squares / (len(y) - self.rank) if family == "gaussian" else 1
        self.coefficients = design.coefficients(eta - offset)
        self.covariate_names, self.dropped_covariates = tuple(design.names), tuple(design.dropped)
        for array in (self.fitted, self.weights, self.residuals):
            array.flags.writeable = False
        if family != "gaussian":
            self.step = np.ones(len(y))
            self.excess = -self.fitted if family == "binomial" else np.zeros(len(y))
        self.note, self.design = "", object()
        self.family, self.index, self.n_samples = str(family), index, len(y)

    cdef object score_columns(self):
        """[r, WB], so that all that a carrier adds to a summary lies together in memory."""
        if self.cached_columns is None:
            columns = np.empty((self.n_samples, self.rank + 1))
            columns[:, 0] = self.residuals
            np.multiply(self.basis, self.weights[:, None], out=columns[:, 1:])
            self.cached_columns = columns
        return self.cached_columns

    cdef object weight_totals(self):
        if self.cached_totals is None:
            weights = self.weights
            centre = weights[0] if weights.min() == weights.max() else weights.mean()
            moments = np.array([
                product(self.basis.T * (weights * (weights - centre) ** k), self.basis)
                for k in range(4)
            ])
            rule = gauss_rule(weights - centre, np.ones(self.n_samples), 8)
            heavy = np.flatnonzero(weights > 3 * centre)
            heavy = np.sort(heavy[np.argsort(-weights[heavy])[:16]])
            self.cached_totals = WeightTotals(centre, moments, *rule, heavy)
        return self.cached_totals

    cdef object cumulants(self, samples):
        """Of the residuals, a row per sample. Every column adds up over independent samples."""
        second, step = self.weights[samples], self.step[samples]
        ratio = step * (1 + 2 * self.excess[samples])
        factors = np.ones_like(second), ratio, (3 * ratio**2 - step**2) / 2, second, step
        return np.stack(factors, axis=1) * second[:, None]

    cdef object total_cumulants(self):
        if self.cached_cumulants is None:
            self.cached_cumulants = self.cumulants(slice(None)).sum(axis=0)
        return self.cached_cumulants

    cdef NullModel working(self):
        """This model, or if the trait does not follow its family, one whose residuals do."""
        cdef NullModel model = self.cached_working
        if self.needs_no_change or model is not None:
            return model or self
        if self.family == "gaussian" and (scores := normal_scores(self.residuals)) is not None:
            model = self._with_residuals(scores, self.weights, self.basis, NORMAL_SCORES)
            model.dispersion = model.residual_squares / (self.n_samples - self.rank)
        elif self.family == "poisson" and (
            refit := overdispersed_residuals(self.fitted, self.residuals)
        ) is not None:
            residuals, excess = refit
            weights = self.weights / (1 + excess)
            # A triangular change of basis keeps the first column constant.
            factor = np.linalg.cholesky(weighted_gram(self.basis.T, weights)).T
            basis = np.ascontiguousarray(solve_transposed(factor, self.basis.T).T)
            model = self._with_residuals(residuals, weights, basis, "+negative-binomial")
            model.step, model.excess = 1 / (1 + excess), excess
            sums = model.total_cumulants()
            model.dispersion_error = (sums[FOURTH] / 2 + sums[SECOND_SQUARED]) / sums[SECOND] ** 2
        self.cached_working, self.needs_no_change = model, model is None
        return model or self

    cdef NullModel _with_residuals(self, residuals, weights, basis, str note):
        cdef NullModel model = NullModel.__new__(NullModel)
        model.family, model.n_samples, model.rank = self.family, self.n_samples, self.rank
        model.fitted, model.weights, model.basis, model.note = self.fitted, weights, basis, note
        model.residuals = residuals - weights * product(basis, product(basis.T, residuals))
        model.residual_squares, model.dispersion = np.square(model.residuals).sum(), 1
        model.needs_no_change, model.design = True, self.design
        return model

    def __repr__(self):
        return (
            f"<NullModel: {self.family}, {self.n_samples} samples, "
            f"covariates {self.covariate_names}, dropped {self.dropped_covariates}>"
        )


cdef object _vector(values, str name, size):
    array = finite_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or (size is not None and size != len(array)):
        raise ValueError(f"{name} must have one value per sample, not the shape {array.shape}")
    if np.abs(array).max(initial=0) > 1e100:
        raise ValueError(f"{name} has values beyond 1e100")
    return array


cdef object _design(covariates, Py_ssize_t samples):
    matrix = finite_array(np.empty((samples, 0)) if covariates is None else covariates,
                          "covariates")
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2 or len(matrix) != samples:
        raise ValueError(f"covariates must have one row per sample, not the shape {matrix.shape}")
    names = getattr(covariates, "columns", None)
    if names is None:
        names = [getattr(covariates, "name", None) or f"x{j}" for j in range(matrix.shape[1])]
    return Design(matrix, [str(name) for name in names])
