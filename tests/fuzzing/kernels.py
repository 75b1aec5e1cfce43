"""Compiled code on awkward input. Each call must end in a sane value or in a refusal."""

from contextlib import suppress

import numpy as np
from scipy import sparse

import seqassoc as sa
from seqassoc.io.carriers import from_bcf, from_dosages
from seqassoc.io.numbers import read_numbers
from seqassoc.io.sample_text import Kind, read_field
from seqassoc.scanning.specs import TESTS
from seqassoc.simulate import models
from tests.fuzzing.mutations import NUMBERS, mutate, pick, size, spoil


def _is_probability(values):
    return bool(np.all((values >= 0) & (values <= 1)))


def sample_text(rng):
    samples = size(rng, 70) + 1
    cell = pick(rng, [b"\t0/1", b"\t1|.:3,-4,5:0.25,1e-3,.", b"\t.:.:-12345.678901234"])
    line = mutate(rng, cell * samples + pick(rng, [b"", b"\n", b"\r\n"]))
    values = read_field(line, 0, rng.integers(4), pick(rng, list(Kind)), samples, size(rng, 4) + 1)
    assert values is None or len(values) == samples


def numbers(rng):
    text = mutate(rng, b"0.333333\t" * size(rng, 40) + pick(rng, [b"", b"1.000000", b"2e-3\n"]))
    with suppress(ValueError):
        found = read_numbers(text)
        assert len(found) <= len(text)
        np.testing.assert_array_equal(found, np.array(text.split(), float))


def carriers(rng):
    samples = size(rng, 300) + 1
    dosages = spoil(rng, rng.integers(0, 3, samples) * (rng.random(samples) < rng.random()))
    with np.errstate(all="ignore"):
        found = [from_dosages(np.resize(dosages, samples).astype(pick(rng, ["i1", "f4", "f8"])))]
    codes = mutate(rng, rng.integers(0, 8, 2 * samples, np.int32).tobytes(), is_text=False)
    with suppress(ValueError):
        calls = np.frombuffer(codes.ljust(12 * samples)[: 4 * samples * rng.integers(1, 4)], "i4")
        found.append(from_bcf(calls.reshape(samples, -1), rng.integers(1, 3), 3))
    for places, values, _ in found:
        assert len(places) == len(values)
        assert (np.diff(places, prepend=-1, append=samples) > 0).all()


def quadform(rng):
    terms = size(rng, 40)
    weights = spoil(rng, rng.normal(rng.random(), 1, terms) * 10.0 ** rng.normal(0, 4, terms))
    df, shifts = (
        spoil(rng, rng.integers(1, 4, terms)),
        spoil(rng, rng.random(terms) * rng.integers(2)),
    )
    q, sigma = (
        spoil(rng, rng.normal(size=2) * 10 ** rng.normal(0, 4)),
        pick(rng, [0] * 20 + NUMBERS),
    )
    with suppress(ValueError, ArithmeticError):
        pvalues = sa.quadform.sf(q, weights, df, shifts, sigma)
        assert _is_probability(pvalues[~np.isnan(q)])
        sa.quadform.davies(q, weights, df, shifts, sigma, lim=2000, acc=1e-5)
        sa.quadform.isf(10 ** -rng.uniform(0, 20), weights, df, shifts, sigma)


def distance(rng):
    columns = size(rng, 140)
    shapes = [(size(rng, 70), columns) for _ in "ab"]
    a, b = (spoil(rng, rng.integers(0, 3, s) * (rng.random(s) < rng.random() ** 3)) for s in shapes)
    p = pick(rng, [1, 2, 3, 4, 1.5, 2.3, 40] * 4 + NUMBERS)
    w = pick(rng, [None, spoil(rng, rng.random(columns))])
    with suppress(ValueError, TypeError):
        a = sparse.csr_array(a.astype(float)) if rng.random() < 0.3 else a
        for found in (sa.distance.pdist(a, p, w), sa.distance.cdist(a, b, p, w, threads=2)):
            assert not (found < 0).any()


def posterior(rng):
    shape = size(rng, 140), size(rng, 5)
    haploid = pick(rng, [None, spoil(rng, rng.random(shape[0]) < 0.5, 0.1)])
    kind = sa.GenotypeLikelihoods
    with suppress(ValueError, TypeError):
        if rng.random() < 0.5:
            ref, alt = (spoil(rng, rng.poisson(10 ** rng.uniform(-1, 4), shape)) for _ in "ra")
            made = kind.from_read_counts(ref, alt, spoil(rng, 0.01), haploid=haploid)
        else:
            make = pick(rng, [kind, kind.from_phred, kind.from_log10])
            made = make(
                spoil(rng, rng.random((*shape, 3)) * 10 ** rng.uniform(0, 4)), haploid=haploid
            )
        assert _is_probability(made.allele_frequencies())
        prior = pick(rng, ["mle", "called", spoil(rng, rng.random(shape[1]))])
        assert _is_probability(made.moments(prior)[0] / (2 + 1e-12))


def association(rng):
    """Every test, and through them the calibration and linear algebra."""
    samples, variants = size(rng, 150) + 4, size(rng, 40)
    calls = models.genotypes(rng, samples, rng.random(variants) ** rng.integers(1, 8), rng.random())
    x, family = rng.normal(size=(samples, size(rng, 2))), pick(rng, models.FAMILIES)
    y = models.trait(rng, family, rng.normal(-1, 1) + calls[:, :3].sum(axis=1) * rng.random())
    options = {"model": pick(rng, ["additive"] * 3 + ["dominant", "recessive", "two-parameter"])}
    test = pick(rng, list(TESTS.values()))
    for name, values in {
        "p": [1, 2.5],
        "centered": [False, True],
        "method": ["fourier", "discrete"],
    }.items():
        options |= {name: pick(rng, values)} if name in test.options else {}
    if "weights" in test.options and rng.random() < 0.3:
        options["weights"] = spoil(rng, rng.random(variants))
    forms = [
        lambda: spoil(rng, calls),
        lambda: sparse.csc_array(np.where(rng.random(calls.shape) < 0.05, np.nan, calls)),
        lambda: calls * rng.random(calls.shape),
        lambda: sa.GenotypeLikelihoods.from_read_counts(
            *models.read_counts(rng, calls, 1 + pick(rng, [0, 9]) * (y > 0))
        ),
    ]
    with suppress(ValueError):
        null = sa.NullModel(spoil(rng, y, 0.05), spoil(rng, x, 0.05), family)
        result = test(**options).test(
            null, pick(rng, forms)(), spoil(rng, rng.integers(0, 99, variants), 0.1)
        )
        assert result.status != "ok" or _is_probability(result.pvalue), result


TARGETS = {
    f.__name__: f
    for f in (sample_text, numbers, carriers, quadform, distance, posterior, association)
}
