"""GGRF's quadratic form in memory linear in N, from a few products with the similarity L.

On patterns the form is C = L - gamma (L n L - d L - L d), less a diagonal. It is projected on a
block Krylov space of L, which grows until it has all the eigenvalues that count singly. The
remainder's own diagonal is known exactly, and joins the diagonal term. What is left has mean 0 and
many small eigenvalues, so only its variance and skewness matter; random probes estimate those.

Vectors are scaled by the roots of the patterns' null weights, and are orthogonal to the constant,
which the intercept removes.
"""

import numpy as np

from seqassoc.stats.linalg cimport (
    eigendecomposition,
    eigenvalues,
    pivoted_cholesky,
    product,
    solve_transposed,
)
from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.patterns cimport Patterns
from seqassoc.stats.sparse_rows cimport compress

SEED = 1
cdef Py_ssize_t BLOCK = 128, PROBES = 32, MAX_RANK = 1536
# The most numbers in the basis, which with its image and copies makes about 1 GB.
cdef Py_ssize_t MAX_SIZE = 25_000_000
# The space stops growing when the remainder's share of the skewness is below this.
TOLERANCE = 1e-4


cdef class Sketch:
    def __init__(self, NullModel null, Patterns patterns, Kernel kernel, sums, bint centred):
        weighted = null.basis.take(patterns.samples, 0) * null.weights[patterns.samples, None]
        covariates = patterns.sums(weighted)
        if patterns.has_rest:
            covariates[0] = -covariates.sum(axis=0)
            covariates[0, 0] += 1 / null.basis[0, 0]
        self.kernel, self.centred, self.counts = kernel, centred, patterns.counts
        masses = np.maximum(covariates[:, :1] / null.basis[0, 0], 1e-100)
        counts = self.counts[:, None]
        self.roots = roots = np.sqrt(masses)
        self.constant, self.basis = roots / np.linalg.norm(roots), np.empty((len(roots), 0))
        width = PROBES + min(BLOCK, MAX_SIZE // (3 * len(roots)) + 1)
        signs = np.random.default_rng(SEED).integers(0, 2, (len(roots), width)) * 2.0 - 1
        self.probes = np.hstack([self.constant, self.free_of_constant(signs[:, :PROBES])])
        self.basis = self.next_block(np.hstack([covariates[:, 1:] / roots, signs[:, PROBES:]]))[0]

        x = np.hstack([counts, sums[:, None], roots * self.probes, roots * self.basis])
        image, squares = kernel.times(x, np.hstack([counts, masses]))
        self.row_sums, self.row_squares = image[:, 0].copy(), squares[:, 0]
        along, total = roots[:, 0] * image[:, 2], counts.sum()
        self.squared_norm = masses[:, 0] @ squares[:, 1] - 2 * along @ along
        self.squared_norm += (self.constant[:, 0] @ along) ** 2
        self.offsets = kernel.offsets
        if centred:
            self.offsets = (self.row_sums @ self.counts / (2 * total) - self.row_sums) / total
        image = self.shifted(image, x)
        self.diagonal, self.image = kernel.diagonal + 2 * self.offsets, image[:, 1].copy()
        self.probe_image = roots * image[:, 2:3 + PROBES]
        self.basis_image = roots * image[:, 3 + PROBES:]

    cdef object shifted(self, image, x):
        """L x, from the kernel's product with x."""
        return image + np.outer(self.offsets, x.sum(axis=0)) + product(x.T, self.offsets)

    cdef object scaled_times(self, x):
        x = self.roots * x
        return self.roots * self.shifted(self.kernel.times(x, None)[0], x)

    cdef object free_of_constant(self, x):
        return x - self.constant * product(self.constant.T, x)

    cdef tuple next_block(self, columns):
        """An orthonormal basis of what the columns add, and the norm of that part."""
        columns, norms = self.free_of_constant(columns), []
        # The second round mends the rounding of the first.
        for _ in range(2):
            before = np.einsum("ij,ij->j", columns, columns)
            known = product(self.basis, product(self.basis.T, columns))
            columns = self.free_of_constant(columns - known)
            lengths = product(columns.T, columns)
            factor, pivots = pivoted_cholesky(lengths, before, 1e-12)
            columns = solve_transposed(factor[:, pivots], columns.T[pivots]).T
            norms.append(eigenvalues(lengths).max(initial=0) ** 0.5)
        return columns, norms[0]

    cdef object projected(self, double gamma):
        """C in the basis."""
        image = self.basis_image
        half = product(self.basis.T, (0.5 + gamma * self.diagonal[:, None]) * image)
        square = product(image.T, self.counts[:, None] / self.roots**2 * image)
        return half + half.T - gamma * square

    cdef tuple grow(self, double gamma):
        """Completes the basis. Returns C on the probes, and the diagonal of L n L."""
        roots, u, d, counts = self.roots, self.offsets, self.diagonal[:, None], self.counts
        # L n L has the row sums as an eigenvector, whether or not L does.
        row_sums = self.row_sums + u * counts.sum()
        known = roots * row_sums[:, None] if gamma and not self.centred else roots[:, :0]
        block = self.next_block(np.hstack([self.basis_image, known]))[0]
        again = counts[:, None] / roots * self.probe_image - d * roots * self.probes
        x = np.hstack([(counts * u)[:, None], again, roots * block])
        image = self.kernel.times(x, None)[0]
        squares = self.row_squares + 2 * (u * self.row_sums + image[:, 0] + u * (counts @ u))
        squares += counts.sum() * u * u + counts @ (u * u)
        image = roots * self.shifted(image, x)
        images = (1 + gamma * d) * self.probe_image - gamma * image[:, 1:2 + PROBES]

        image = image[:, 2 + PROBES:]
        while True:
            self.basis = np.hstack([self.basis, block])
            self.basis_image = np.hstack([self.basis_image, image])
            block, coupling = self.next_block(image)
            room = min(MAX_RANK, MAX_SIZE // len(roots)) - self.basis.shape[1]
            if block.shape[1] == 0 or 2 * room < block.shape[1]:
                return images, squares
            left = max(self.split_similarity()[2], 0)
            scale = np.square(eigenvalues(self.projected(gamma)).clip(0)).sum() + left
            # Centred, gamma times the norm is about a z score, whose cube the error follows.
            cube = max(self.centred * gamma * gamma * max(self.squared_norm, 0) / 8, 1) ** 3
            if (coupling * left) ** 2 * cube <= TOLERANCE**2 * scale**3:
                return images, squares
            image = self.scaled_times(block)

    cdef tuple split(self, inner, diagonal, images):
        """A core and a value per pattern whose sum has a matrix's diagonal and its projection.

        `inner` is that projection, and `images` starts with the matrix times the constant.
        """
        e, along, masses = self.constant[:, 0], images[:, 0], self.roots[:, 0] ** 2
        diagonal = masses * diagonal + e * (e * (e @ along) - 2 * along)
        leverage = (np.einsum("ij,ij->i", self.basis, self.basis) + e * e) / self.counts
        own = (diagonal - self.diagonal_of(inner)) / self.counts / np.maximum(1 - leverage, 0.1)
        core = inner - product(self.basis.T, own[:, None] * self.basis)
        return core, (diagonal - self.diagonal_of(core) + e * e * (own @ (e * e))) / masses

    cdef object diagonal_of(self, core):
        return np.einsum("ij,ij->i", product(self.basis, core), self.basis)

    cdef Similarity form(self, double gamma, double ratio):
        """S - gamma S^2 - ratio I"""
        images, squares = self.grow(gamma)
        d = self.diagonal
        diagonal = d * (1 + 2 * gamma * d) - gamma * squares
        core, own = self.split(self.projected(gamma), diagonal, images)
        values, vectors = eigendecomposition(core)
        order = np.argsort(-np.abs(values))
        values, features = values[order], product(self.basis, vectors[order].T)

        cdef Similarity result = Similarity.__new__(Similarity)
        result.core, result.diagonal = np.diag(values), d * (1 + gamma * d) + ratio - own
        result.counts, result.centred = self.counts, self.centred
        result.remainder = self.remainder(gamma, result, features, own, images)
        self.basis = self.basis_image = None
        features /= self.roots
        result.features = compress(features)
        return result

    cdef tuple remainder(self, double gamma, Similarity form, features, own, images):
        """What it adds to the sums of the eigenvalues' squares and cubes.

        It is C, less the low-rank part, less the diagonal `own` on each sample.
        """
        weights, values = self.roots**2 / self.counts[:, None], form.core.diagonal()
        own, z, d = own[:, None] * weights, self.probes[:, 1:], self.diagonal[:, None]
        low_rank = product(features, values[:, None] * product(features.T, z))
        y = self.free_of_constant(images[:, 1:] - low_rank - own * z)
        image = self.scaled_times(y)
        cubes = ((1 + 2 * gamma * d) * y * image - gamma * image**2 / weights - own * y * y).sum()
        # It does not commute with the other terms, which adds to the skewness of their sum.
        cubes += 2 * values @ np.square(product(features.T, y)).sum(axis=1)
        cubes -= 3 * (form.diagonal[:, None] * weights * y * y).sum()
        # Within a pattern, only the diagonal acts.
        within, count = (self.counts[:, None] - 1) * own**2, PROBES * self.probe_error()
        return np.square(y).sum() / count + within.sum(), cubes / count - (within * own).sum()

    cdef tuple split_similarity(self):
        """As `split` for L itself, with the exact sum of the squares of what that leaves."""
        inner = product(self.basis.T, self.basis_image)
        core, own = self.split(inner, self.diagonal, self.probe_image)
        own *= self.roots[:, 0] ** 2 / self.counts
        left = self.squared_norm + (core * (core - 2 * inner)).sum()
        return core, own, left - np.square(own) @ (2 * self.counts - 1)

    cdef double probe_error(self):
        """The factor by which the probes miss the sum of squares for L, where it is known."""
        z, (core, own, exact) = self.probes[:, 1:], self.split_similarity()
        y = self.probe_image[:, 1:] - product(self.basis, product(core, product(self.basis.T, z)))
        estimate = np.square(self.free_of_constant(y - own[:, None] * z)).sum() / PROBES
        return estimate / exact if 0.5 * exact < estimate < 2 * exact else 1
