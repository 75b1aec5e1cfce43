"""The direct reading of VCF text, BCF and their indexes, against htslib."""

import cyvcf2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import seqassoc as sa
from seqassoc.io.htslib import VcfHeader
from seqassoc.io.intervals import Interval
from seqassoc.io.records import Cursor
from seqassoc.io.tabix import Index
from seqassoc.io.vcf_file import open_records
from tests.scanning.files import write_vcf

VALUES = {
    "GT": ["0/0", "0|1", "1/2", "./.", ".", "1", "./1", "10/11", "0/0/1"],
    "AD": ["3,4", ".", "0,.,255", "-1,+2", "1,.", "123456789"],
    "GL": ["0,-0.5,-12.25", ".", "1e-3,.,-.5", "-0.123456789012,123456789", "-inf,0,3."],
}


def reader_of(path, index=None):
    return open_records(path, VcfHeader(path), index)


@pytest.mark.parametrize(("newline", "suffix"), [("\n", None), ("\r\n", None), ("\n", ".bcf")])
def test_fields_match_htslib(tmp_path, rng, convert, newline, suffix):
    def record(keys, kinds):
        cells = ([rng.choice(VALUES[key][:kinds]) for key in keys] for _ in range(9))
        texts = (":".join(cell[: rng.integers(1, 5) if j else 3]) for j, cell in enumerate(cells))
        return f"1 5 . A {alts} . . . {':'.join(keys)} {' '.join(texts)}"

    alts = ",".join("C" * n for n in range(1, 18))
    orders = [["GT"], ["GT", "AD", "GL"], ["GL", "AD"]]
    records = [record(orders[j % 3], rng.integers(1, 10)) for j in range(200)]
    path = write_vcf(tmp_path / "random.vcf", list("abcdefghi"), records)
    path.write_bytes(path.read_text().replace("\n", newline).encode())
    path = convert(path, suffix) if suffix else path
    for ours, theirs in zip(reader_of(path).records(), cyvcf2.VCF(path), strict=True):
        assert (ours.POS, ours.ALT, list(ours.FORMAT)) == (theirs.POS, theirs.ALT, theirs.FORMAT)
        for key in theirs.FORMAT:
            arguments, phase = ((key, int), 1) if key == "GT" else ((key,), 0)
            codes = (
                x.view(np.int32) | phase for x in (ours.format(key), theirs.format(*arguments))
            )
            assert_array_equal(*codes)


@pytest.mark.parametrize("cells", ["0/0", "0/0 0/0 0/0", "0/x 0/0", "0/0 0-1", "0/0:1.5 0/0:1"])
def test_malformed_samples_are_refused(tmp_path, cells):
    path = write_vcf(tmp_path / "bad.vcf", ["a", "b"], [f"1 5 . A C . . . GT:DP {cells}"])
    record = next(reader_of(path).records())
    with pytest.raises(sa.InputError, match="malformed record at 1:5"):
        record.format("DP" if ":" in cells else "GT")


def test_other_fields_may_hold_any_text(tmp_path):
    path = write_vcf(tmp_path / "text.vcf", ["a", "b"], ["1 5 . A C . . . FT:DP ?:3 ok:4"])
    path.write_bytes(path.read_bytes().replace(b"?", "é".encode()))
    assert_array_equal(next(reader_of(path).records()).format("DP"), [[3], [4]])


@pytest.mark.parametrize(
    ("suffix", "kind"), [(".vcf.gz", "tbi"), (".vcf.gz", "csi"), (".bcf", "csi")]
)
def test_queries_find_every_record(tmp_path, rng, convert, suffix, kind):
    places = [
        (chrom, pos)
        for chrom in "1X"
        for pos in np.sort(
            np.r_[rng.integers(10**5, 10**8, 200), rng.integers(1, 10**5, 900) + 10**6]
        )
    ]
    cells = (" ".join(map(str, rng.integers(0, 999, 200))) for _ in places)
    records = [
        f"{chrom} {pos} . {'A' * rng.choice([1, 1, 40_000], p=[0.5, 0.49, 0.01])} C . . . DP {row}"
        for (chrom, pos), row in zip(places, cells, strict=True)
    ]
    path = convert(write_vcf(tmp_path / "wide.vcf", map(str, range(200)), records), suffix, kind)
    reader = Cursor(reader_of(path, Index(tmp_path / f"wide{suffix}.{kind}")))
    for chrom, pos in [("1", 1), ("2", 1), ("X", 10**9), *(places[j] for j in range(0, 2200, 37))]:
        interval = Interval(chrom, pos - 1, pos + rng.choice([0, 500, 3000, 10**6]))
        expected = [p for c, p in places if c == chrom and interval.start < p <= interval.end]
        assert [record.POS for record in reader.query(interval)] == expected
    reader.close()
