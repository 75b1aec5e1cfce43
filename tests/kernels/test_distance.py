import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import distance as scipy_distance

from seqassoc.distance import cdist, cdist_blocks, pdist, similarity
from tests.oracles import distance as oracle

POWERS = [1, 1.01, 1.5, 2, 3, 4, 7, 12.3, 2000, np.inf]
KINDS = {
    "real": lambda rng, shape: rng.normal(size=shape),
    "common calls": lambda rng, shape: rng.binomial(2, 0.3, shape),
    "rare calls": lambda rng, shape: rng.binomial(2, 0.02, shape) * rng.integers(1, 3, shape) % 3,
    "sparse real": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < 0.04),
}


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(2, 1), (5, 301), (37, 3), (70, 67)])
def test_matches_the_oracle_in_every_storage(rng, p, kind, shape):
    a, b = KINDS[kind](rng, shape), KINDS[kind](rng, (41, shape[1]))
    a[-1] = b[3] = a[0]
    for few in (1, 3):
        assert_allclose(cdist(b, a[:few], p), oracle.cdist(b, a[:few], p), rtol=1e-12)
    w = rng.exponential(size=shape[1]) * (rng.random(shape[1]) < 0.9)
    for weights in (None, w):
        for store in (np.asarray, sparse.csr_array):
            assert_allclose(pdist(store(a), p, weights), oracle.pdist(a, p, weights), rtol=1e-12)
            assert_allclose(cdist(a, store(b), p, weights), oracle.cdist(a, b, p, weights), 1e-12)


@pytest.mark.parametrize("p", [1, 2, 2.5, 3, np.inf])
@pytest.mark.parametrize("density", [1, 0.03])
def test_near_duplicates_agree_with_scipy(rng, p, density):
    base = (1e3 + rng.normal(size=(30, 200))) * (rng.random((30, 200)) < density)
    x = np.vstack([base * (1 + 10.0**-digits * rng.normal(size=200)) for digits in (3, 9, 13, 14)])
    w = 10 ** rng.uniform(-4, 4, 200)
    assert_allclose(pdist(x, p, w), scipy_distance.pdist(x, "minkowski", p=p, w=w), rtol=1e-11)


@pytest.mark.parametrize(
    "dtype", ["f4", "f2", ">f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "?"]
)
def test_types_and_strides_change_nothing(rng, dtype):
    x = rng.integers(0, 120, (80, 18)).astype(dtype)
    for view in (x, np.asfortranarray(x), x[::-2, ::3], np.broadcast_to(x[0], (4, 18))):
        assert_array_equal(pdist(view, 3), pdist(np.array(view, float, order="C"), 3))


def test_read_only_and_unaligned_memory(rng, tmp_path):
    x = rng.normal(size=(40, 9))
    (tmp_path / "x").write_bytes(b"\0" + x.tobytes())
    assert_array_equal(pdist(np.memmap(tmp_path / "x", float, "r", 1, x.shape)), pdist(x))


@pytest.mark.parametrize("p", [1, 2, 2.5])
def test_what_weights_mean(rng, p):
    x, w = rng.normal(size=(20, 6)), rng.random(6)
    assert_allclose(pdist(x, p, np.ones(6)), pdist(x, p))
    assert_allclose(pdist(x, p, np.r_[0, w[1:]]), pdist(x[:, 1:], p, w[1:]))
    assert_allclose(pdist(np.c_[x, x], p, np.r_[w / 4, 3 * w / 4]), pdist(x, p, w))


@pytest.mark.parametrize("kind", ["real", "rare calls"])
def test_threads_and_blocks_change_nothing(rng, kind):
    x = KINDS[kind](rng, (1300, 90))
    assert_array_equal(pdist(x, threads=3), pdist(x))
    full = np.full((1300, 1300), np.nan)
    for rows, block in cdist_blocks(x, block_rows=500):
        full[rows] = block
    assert_allclose(scipy_distance.squareform(full), pdist(x), rtol=1e-13)


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_nan_and_infinity_reach_their_own_row_only(rng, p, store, value):
    x = KINDS["sparse real"](rng, (40, 50))
    x[7, 3] = value
    distances = cdist(store(x), store(x[8:]), p)
    assert_array_equal(distances[7], value)
    assert np.isfinite(np.delete(distances, 7, axis=0)).all()


def test_empty_input():
    assert pdist(np.ones((0, 3))).shape == pdist(np.ones((1, 3))).shape == (0,)
    assert cdist(np.ones((0, 3)), np.ones((2, 3))).shape == (0, 2)
    assert_array_equal(pdist(np.ones((3, 0))), [0, 0, 0])
    assert_array_equal(pdist(sparse.eye_array(3), w=[0, 0, 0]), [0, 0, 0])


def test_similarity_is_the_bound_minus_the_distance(rng):
    g, w = rng.binomial(2, 0.2, (30, 8)), rng.random(8)
    assert_allclose(similarity(g, 3, w), 2 * w.sum() ** (1 / 3) - oracle.cdist(g, g, 3, w))


def test_out_is_filled_and_returned(rng):
    x, out = rng.normal(size=(5, 2)), np.empty(10)
    assert pdist(x, out=out) is out
    assert_array_equal(out, pdist(x))
    square = rng.normal(size=(4, 4))
    with pytest.raises(ValueError, match="overlap"):
        cdist(square, square, out=square)


def test_a_huge_result_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"needs 400000\.0 GB"):
        pdist(np.broadcast_to(0.0, (10**7, 2)))


def test_a_broken_sparse_matrix_is_refused():
    x = sparse.csc_array(np.eye(4))
    x.indices[2] = 10**6
    with pytest.raises(ValueError, match="X is not a valid sparse"):
        pdist(x)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("p", 0.5),
        ("p", np.nan),
        ("p", "2"),
        ("w", [1, -1]),
        ("w", [1, np.nan]),
        ("w", [1]),
        ("X", [1, 2]),
        ("X", [["a", "b"]]),
        ("out", np.empty(2)),
        ("out", np.empty(3, "f4")),
        ("out", np.broadcast_to(np.empty(3), 3)),
        ("threads", 0),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises((ValueError, TypeError), match=f"^{name} "):
        pdist(**{"X": np.ones((3, 2)), name: value})
