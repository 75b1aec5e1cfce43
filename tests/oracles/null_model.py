from dataclasses import dataclass

import numpy as np


@dataclass
class Fit:
    family: str
    design: np.ndarray
    coefficients: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray

    @property
    def dispersion(self):
        rows, columns = self.design.shape
        return (
            self.residuals @ self.residuals / (rows - columns) if self.family == "gaussian" else 1
        )

    def adjust(self, values):
        """What weighted least squares on the design leaves of each column."""
        weighted = self.design.T * self.weights
        return values - self.design @ np.linalg.solve(weighted @ self.design, weighted @ values)


def fit(y, covariates=None, family="gaussian", offset=0):
    design = np.ones((len(y), 1)) if covariates is None else np.c_[np.ones(len(y)), covariates]
    beta = np.zeros(design.shape[1])
    for _ in range(50):
        eta = design @ beta + offset
        if family == "gaussian":
            mean, weights = eta, np.ones(len(y))
        elif family == "binomial":
            mean = 1 / (1 + np.exp(-eta))
            weights = mean * (1 - mean)
        else:
            mean = weights = np.exp(eta)
        step = np.linalg.solve(design.T * weights @ design, design.T @ (y - mean))
        if np.abs(step).max() < 1e-13:
            break
        beta += step / (1 if family == "gaussian" else max(1, np.abs(step).max()))
    return Fit(family, design, beta, y - mean, weights)
