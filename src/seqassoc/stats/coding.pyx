"""Regions whose columns are functions of another region's: genetic models and collapsing."""

import numpy as np

from seqassoc.stats.sparse_rows cimport SparseRows, sparse_rows

# The least number of minor alleles that each of a variant's indicators stands for.
MODELS = {"additive": (), "dominant": (1,), "recessive": (2,), "two-parameter": (1, 2)}


cdef object _calls(Region region):
    """A dense region's rows, with NaN for a missing call."""
    if region.modes is None:
        return region.dense
    return np.where(region.missing, np.nan, region.dense)


cdef Region recode(Region region, str model):
    """A dosage counts as a mix of the two genotypes on either side of it."""
    thresholds = np.array(MODELS[model])
    sources, terms = np.divmod(np.arange(region.n_variants * len(thresholds)), len(thresholds))
    below = thresholds[terms] - 1.0
    if region.likelihoods is not None:
        return _recode_posteriors(region, sources, terms, thresholds)
    if region.sparse is None:
        columns = np.clip(_calls(region)[sources] - below[:, None], 0, 1)
        return region.derive(columns, sources, terms)
    cdef SparseRows rows = region.sparse.take(sources)
    values = np.clip(np.asarray(rows.value) - np.repeat(below, np.diff(rows.start)), 0, 1)
    return region.derive(sparse_rows(rows.start, rows.column, values, rows.columns), sources, terms)


cdef Region _recode_posteriors(Region region, sources, terms, thresholds):
    probabilities = region.likelihoods.probabilities(region.prior).transpose(1, 2, 0)
    codes = (region.codes[sources] >= thresholds[terms, None]).astype(float)
    columns = np.einsum("kg,kgi->ki", codes, probabilities[region.kept[sources]]).clip(0, 1)
    cdef Region child = region.derive(columns, sources, terms)
    parents = np.searchsorted(region.kept, child.kept)
    child.codes = codes[parents * len(thresholds) + child.terms]
    child.likelihoods, child.prior = region.likelihoods, region.prior
    return child


cdef tuple _any_allele(Region region, rare):
    """Samples, and each one's chance of a minor allele at a rare variant if those are unlinked."""
    cdef SparseRows rows
    if region.sparse is None:
        chances = 1 - (1 - np.minimum(region.dense[rare], 1)).prod(axis=0)
        return np.arange(region.n_samples), chances
    samples, rows = region.sparse.take(rare).transposed(region.means[rare])
    absent = 1 - np.minimum(rows.value, 1)
    return samples, 1 - np.multiply.reduceat(absent, np.asarray(rows.start)[:rows.rows])


cdef Region collapse(Region region, rare, bint alone):
    """The indicator of any of the `rare` columns, then the other columns unless it is `alone`."""
    others = np.setdiff1d(np.arange(0 if alone else region.n_variants), rare)
    sources = np.concatenate([rare[:1], others])
    samples, indicator = _any_allele(region, rare)
    if region.sparse is None:
        columns = np.vstack([indicator, region.dense[others]])
        return region.derive(columns, sources, np.zeros_like(sources))
    cdef SparseRows rows = region.sparse.take(others)
    columns = sparse_rows(
        np.concatenate([[0], len(samples) + np.asarray(rows.start)]),
        np.concatenate([samples, rows.column]), np.concatenate([indicator, rows.value]),
        rows.columns,
    )
    return region.derive(columns, sources, np.zeros_like(sources))


cdef Region with_frequencies(Region region, frequencies):
    """A region of likelihoods under another prior. A frequency of 0 leaves a variant out."""
    cdef Region child = Region(region.likelihoods, None, frequencies)
    if region.positions is not None:
        child.positions = region.positions[np.searchsorted(region.kept, child.kept)]
    return child
