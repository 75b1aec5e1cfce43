"""The kernels that find carriers, against dense arrays."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from seqassoc.calls import Calls
from seqassoc.io.carriers import from_bcf, from_dosages
from seqassoc.io.numbers import read_numbers
from seqassoc.io.packed import BedScanner
from tests.scanning.formats import pack

SIZES = [1, 3, 31, 32, 33, 128, 511, 512, 513, 2050]


def random_calls(rng, samples):
    calls = rng.binomial(2, [0, 0.002, 0.05, 0.5, 0.95, 0.998, 1], (samples, 7)).astype(float)
    return np.where(rng.random(calls.shape) < 0.02, np.nan, calls)


@pytest.mark.parametrize("samples", SIZES)
def test_bed_rows(tmp_path, rng, samples):
    dense, records = random_calls(rng, samples), np.array([0, 1, 2, 3, 5, 6])
    (path := tmp_path / "rows.bed").write_bytes(b"\x6c\x1b\x01" + pack(dense))
    scanner = BedScanner(path, samples)
    calls = scanner.read(records, 10**6)
    assert_array_equal(calls.toarray(), dense[:, records])
    assert calls.is_ordered()
    assert scanner.read(records, len(calls.values) - 1) is None
    with pytest.raises(OSError, match="shorter"):
        scanner.read(np.array([7]), 10**6)
    scanner.close()
    if samples > 500:
        assert np.diff(calls.starts)[[0, 1, 4, 5]].max() < 0.05 * samples


@pytest.mark.parametrize("samples", SIZES)
@pytest.mark.parametrize("kind", [np.int8, np.float32, np.float64, "bcf"])
def test_dense_rows(rng, samples, kind):
    dense = random_calls(rng, samples)
    coded = np.nan_to_num(dense.T, nan=-9).copy()
    if kind == "bcf":
        codes = (
            np.stack([2 + 2 * (coded > 0), 3 + 2 * (coded > 1)], axis=2) * (coded >= 0)[..., None]
        )
        columns = [from_bcf(row.astype(np.int32), 1, 2) for row in codes]
    else:
        columns = [from_dosages(row.astype(kind)) for row in coded]
    assert_array_equal(Calls.from_carriers(columns, samples).toarray(), dense)


def test_tally_and_take(rng):
    dense, kept, wanted = random_calls(rng, 300), rng.random(300) < 0.7, np.arange(7) != 2
    calls = Calls.from_carriers([from_dosages(column.copy()) for column in dense.T], 300)
    alt, missing = calls.tally(kept, kept.sum(), 1, 7)
    assert_array_equal(alt, np.nansum(dense[kept, 1:], axis=0))
    assert_array_equal(missing, np.isnan(dense[kept, 1:]).sum(axis=0))
    taken = calls.take(np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32), kept.sum(), wanted)
    assert_array_equal(taken.toarray(), np.where(wanted, dense[kept], 0))


@pytest.mark.parametrize("samples", [[2, 1], [1, 1], [-1, 1], [1, 5]])
def test_disorder_is_noticed(samples):
    assert not Calls([0, 2], samples, [1, 1], [False], 5).is_ordered()


def test_numbers_are_read_exactly(rng):
    words = [f"{x:.6f}" for x in 9.9 * rng.random(500)]
    for odd in ([], ["1"], ["0.5", "1e-3"], ["0.1234567"], ["10.12345"], ["-1.00000"]):
        for ending in ("", "\n", " \r\n"):
            mixed = [*words[:9], *odd, *words[9:]]
            assert list(read_numbers(("\t".join(mixed) + ending).encode())) == list(
                map(float, mixed)
            )
    with pytest.raises(ValueError, match="could not convert"):
        read_numbers(b"0.333333 0.33:333 0.333333")
