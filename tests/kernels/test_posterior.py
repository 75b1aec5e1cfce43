import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seqassoc import GenotypeLikelihoods, posterior
from tests.oracles import posterior as oracle


def reads(rng, samples, frequencies, depth):
    genotypes = rng.binomial(2, frequencies, (samples, len(frequencies)))
    total = rng.poisson(depth, genotypes.shape)
    alt = rng.binomial(total, np.array([0.005, 0.5, 0.995])[genotypes])
    return total - alt, alt


@pytest.mark.parametrize("depth", [0.7, 4, 40])
@pytest.mark.parametrize("samples", [61, 1100])
def test_matches_the_oracle(rng, depth, samples):
    ref, alt = reads(rng, samples, [0.03, 0.1, 0.5, 0.8, 0.96], depth)
    expected = oracle.from_read_counts(ref, alt)
    gl = GenotypeLikelihoods.from_read_counts(ref, alt)
    f = oracle.em_frequencies(expected)
    assert_allclose(gl.values, expected, rtol=1e-12, atol=1e-140)
    assert_allclose(gl.allele_frequencies(), f, atol=1e-9)
    assert_allclose(gl.allele_frequencies("called"), oracle.called_frequencies(expected))
    assert_allclose(gl.moments(), oracle.moments(expected, f), atol=1e-7)
    assert_allclose(gl.probabilities(f), oracle.probabilities(expected, f), atol=1e-13)
    assert_allclose(gl.evidence(), oracle.evidence(expected), atol=1e-12)


def test_rare_frequencies_are_not_clamped(rng):
    ref, alt = reads(rng, 20_000, [0.0005, 0.9995], 6)
    gl = GenotypeLikelihoods.from_read_counts(ref, alt)
    assert_allclose(gl.allele_frequencies(), oracle.em_frequencies(gl.values), atol=1e-10)
    assert 0 < gl.allele_frequencies()[0] < 0.001


def test_frequencies_on_the_boundary():
    ref, alt = np.tile([5, 0, 0], (9, 1)), np.tile([0, 5, 0], (9, 1))
    gl = GenotypeLikelihoods.from_read_counts(ref, alt)
    assert_array_equal(gl.allele_frequencies(), [0, 1, 0])
    assert_array_equal(gl.allele_frequencies("called"), [0, 1, 0])


def test_every_scale_gives_the_same_likelihoods(rng):
    pl = rng.integers(0, 256, (70, 70, 3))
    expected = 10 ** (-(pl - pl.min(axis=2, keepdims=True)) / 10)
    assert_allclose(posterior.likelihoods_from_phred(pl.astype(np.uint8)), expected, rtol=1e-12)
    assert_allclose(posterior.likelihoods_from_log10(-pl / 10 - 5000), expected, rtol=1e-10)
    assert_allclose(GenotypeLikelihoods(np.asfortranarray(expected * 1e-9)).values, expected)


def test_no_underflow_at_depth_10000():
    gl = GenotypeLikelihoods.from_read_counts([[10_000], [5000], [0]], [[0], [5000], [10_000]])
    assert gl.allele_frequencies() == pytest.approx(0.5)
    assert_allclose(gl.moments([1e-6]), [[[0], [1], [2]], [[0], [0], [0]]], atol=1e-12)
    assert_array_equal(gl.moments([0.0]), np.zeros((2, 3, 1)))


def test_no_reads_gives_the_prior():
    f = np.array([0.001, 0.3])
    for gl in (
        GenotypeLikelihoods.from_read_counts([[0, 0]], [[0, 0]]),
        GenotypeLikelihoods.from_phred([[[0, 0, 0], [0, np.nan, 30]]]),
    ):
        assert_allclose(gl.moments(f), [[2 * f], [2 * f * (1 - f)]])


@pytest.mark.parametrize("shape", [(30,), (30, 1), (4,), (30, 4)])
def test_error_rates_by_sample_or_site(rng, shape):
    ref, alt = reads(rng, 30, [0.3] * 4, 5)
    error = rng.uniform(0.001, 0.1, shape)
    expected = oracle.from_read_counts(ref, alt, error[:, None] if shape == (30,) else error)
    assert_allclose(posterior.likelihoods_from_read_counts(ref, alt, error), expected, rtol=1e-12)


def test_error_free_reads_rule_out_a_homozygote():
    values = posterior.likelihoods_from_read_counts([[2, 0]], [[0, 0]], error=0)
    assert_allclose(values, [[[1, 0.25, 0], [1, 1, 1]]], atol=1e-140)


def test_haploid_samples_and_individual_priors(rng):
    ref, alt = reads(rng, 203, [0.1, 0.6], 3)
    haploid, individual = rng.random(203) < 0.5, rng.random((203, 2))
    expected = oracle.from_read_counts(ref, alt)
    values = posterior.likelihoods_from_read_counts(ref, alt, haploid=haploid)
    f = posterior.allele_frequencies(values, haploid=haploid)
    assert_allclose(f, oracle.em_frequencies(expected, haploid), atol=1e-9)
    for prior in (f, individual):
        moments = posterior.moments(values, prior, haploid=haploid)
        assert_allclose(moments, oracle.moments(expected, prior, haploid), atol=1e-13)
    assert_array_equal(posterior.probabilities(values, haploid=haploid)[haploid, :, 1], 0)


def test_one_call_equals_the_separate_steps(rng):
    ref, alt = reads(rng, 301, rng.random(19), 3)
    options = {"error": rng.uniform(0, 0.1, 19), "haploid": rng.random((301, 19)) < 0.3}
    gl = GenotypeLikelihoods.from_read_counts(ref, alt, **options)
    frequencies, *moments = posterior.moments_from_read_counts(ref, alt, **options)
    assert_array_equal(frequencies, gl.allele_frequencies())
    assert_array_equal(moments, gl.moments())


def test_evidence_counts_reads_whatever_they_show():
    gl = GenotypeLikelihoods.from_read_counts([[4], [2], [1], [0]], [[0], [2], [3], [4]])
    assert_allclose(gl.evidence(), -4 * np.log(4 * 0.005 * 0.995))


def test_pickles(rng):
    gl = GenotypeLikelihoods.from_read_counts(*reads(rng, 9, [0.4], 3))
    assert_array_equal(pickle.loads(pickle.dumps(gl)).moments(), gl.moments())


ONES = np.ones((3, 3))
COUNTS = GenotypeLikelihoods.from_read_counts


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("ref", lambda: COUNTS(-ONES, ONES)),
        ("ref", lambda: COUNTS(ONES[0], ONES[0])),
        ("alt", lambda: COUNTS(ONES, ONES * np.nan)),
        ("alt", lambda: COUNTS(ONES, ONES[:2])),
        ("error", lambda: COUNTS(ONES, ONES, error=0.5)),
        ("error", lambda: COUNTS(ONES, ONES, error=[0.1, 0.1])),
        ("error could be", lambda: COUNTS(ONES, ONES, error=[0.1, 0.1, 0.1])),
        ("haploid", lambda: COUNTS(ONES, ONES, haploid=[1, 2, 2])),
        ("pl", lambda: GenotypeLikelihoods.from_phred(ONES)),
        ("likelihoods", lambda: GenotypeLikelihoods(np.zeros((1, 1, 3)))),
        ("likelihoods", lambda: GenotypeLikelihoods([[[-1, -2, 0.5]]])),
        ("likelihoods", lambda: GenotypeLikelihoods.from_log10([[[np.inf, 0, 0]]])),
        ("frequencies", lambda: COUNTS(ONES, ONES).moments([0.1, 0.2])),
        ("frequencies", lambda: COUNTS(ONES, ONES).moments([0.1, 0.2, np.nan])),
        ("method", lambda: COUNTS(ONES, ONES).allele_frequencies("em")),
    ],
)
def test_bad_arguments_are_named(name, call):
    with pytest.raises(ValueError, match=name):
        call()
