"""Smoothed FPCA from each sample's own function, as a generalised eigenproblem."""

import numpy as np
from scipy import linalg

from tests.oracles.coding import minor_coded


def unit_positions(positions):
    margin = np.ptp(positions) / (2 * (len(positions) - 1))
    return (positions - positions.min() + margin) / (np.ptp(positions) + 2 * margin)


def fourier(t, smoothing):
    """Basis functions at the variants, and the penalised inner product of their coefficients."""
    functions, frequencies = [np.ones(len(t))], [0]
    for j in range(1, int(np.ceil(len(t) / 4)) + 1):
        functions += [np.sqrt(2) * wave(2 * np.pi * j * t) for wave in (np.sin, np.cos)]
        frequencies += [2 * np.pi * j] * 2
    return np.array(functions).T, np.diag(1 + smoothing * np.array(frequencies) ** 4)


def discrete(t, smoothing):
    knots = np.unique(t)
    functions, gaps = (t[:, None] == knots).astype(float), np.diff(knots)
    widths = (gaps[1:] + gaps[:-1]) / 2
    curvature = np.diff(np.diff(np.eye(len(knots)), axis=0) / gaps[:, None], axis=0)
    penalty = curvature.T / widths @ curvature
    return functions, np.diag(functions.mean(axis=0)) + smoothing * penalty


def components(null, genotypes, positions, method, smoothing):
    """The curves at the variants, and each sample's scores."""
    minor, _, kept = minor_coded(genotypes)
    basis = {"fourier": fourier, "discrete": discrete}[method]
    functions, inner_product = basis(unit_positions(positions[kept]), smoothing)
    coefficients = null.adjust(minor) @ functions
    values, vectors = linalg.eigh(coefficients.T * null.weights @ coefficients, inner_product)
    count = np.argmax(np.cumsum(values[::-1]) >= 0.9 * values.sum()) + 1
    curves = functions @ vectors[:, ::-1][:, :count]
    return curves, (minor - minor.mean(axis=0)) @ curves / len(curves)


def hotelling(scores, is_case):
    """The paper's two-sample statistic."""
    groups = scores[is_case], scores[~is_case]
    gap = groups[0].mean(axis=0) - groups[1].mean(axis=0)
    pooled = sum((len(g) - 1) * np.atleast_2d(np.cov(g.T)) for g in groups) / (len(scores) - 2)
    return gap @ np.linalg.solve(pooled * sum(1 / len(g) for g in groups), gap)
