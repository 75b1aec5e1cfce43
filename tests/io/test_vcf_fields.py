from itertools import combinations_with_replacement

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import seqassoc as sa
from seqassoc.io.htslib import VcfHeader
from seqassoc.io.variants import Block
from seqassoc.io.vcf_fields import Decoder
from seqassoc.io.vcf_file import open_records
from tests.scanning.files import write_vcf

NAN = np.nan


@pytest.fixture(params=["bcf", "text"])
def decode(tmp_path, request, convert):
    def run(field, alts, keys, cells, chrom="1"):
        samples = [f"s{number}" for number in range(len(cells.split()))]
        path = write_vcf(
            tmp_path / "one.vcf", samples, [f"{chrom} 5 . A {alts} . . . {keys} {cells}"]
        )
        path = convert(path, ".bcf") if request.param == "bcf" else path
        reader = open_records(path, VcfHeader(path), None)
        columns = Decoder(field, 0.01).decode(next(reader.records())).values()
        block = Block.from_columns(columns, len(samples), field)
        data = block.genotypes
        return block.fault or (
            data if isinstance(data, sa.GenotypeLikelihoods) else data.toarray().T
        )

    return run


def test_calls(decode):
    cells = "0/0 0|1 2/1 ./. ./1 1 0 . 2/3"
    expected = [[0, 1, 1, NAN, NAN, 2, 0, NAN, 0], [0, 0, 1, NAN, NAN, 0, 0, NAN, 1]]
    assert_array_equal(decode("GT", "C,G,*", "GT", cells), expected)
    assert_array_equal(decode("GT", "C", "GT", "0 1 ."), [[0, 2, NAN]])
    assert decode("GT", "<NON_REF>", "GT", "0/0").size == 0


def test_a_reference_call_without_reads_is_missing(decode):
    cells = "0/0:0:0,3,29 0/0:.:0,3,29 0/1:0:9,0,9 0/0"
    assert_array_equal(decode("GT", "C", "GT:DP:PL", cells), [[NAN, 0, 1, 0]])
    assert_allclose(decode("PL", "C", "GT:DP:PL", cells).values[:2, 0, 2], [1, 10**-2.9])


def test_dosages(decode):
    assert_allclose(
        decode("DS", "C,G", "DS", "0.5,0 . 2.001,0.25"), [[0.5, NAN, 2], [0, NAN, 0.25]]
    )
    assert_allclose(decode("DS", "C", "GT:DS", "1:0.75 0/1:0.75 .:.", "X"), [[1.5, 0.75, NAN]])


@pytest.mark.parametrize(("field", "sign"), [("PL", ""), ("GL", "-")])
def test_missing_and_haploid_likelihoods(decode, field, sign):
    step = "10" if field == "PL" else "1"
    cells = "0/0:0,S,S ./.:. 0/0 0/0:0,.,S 1:S,0".replace("S", sign + step)
    expected = [[1, 0.1, 0.1], [1, 1, 1], [1, 1, 1], [1, 1, 1], [0.1, 0, 1]]
    assert_allclose(decode(field, "C", f"GT:{field}", cells).values[:, 0], expected)


def test_the_unseen_allele_keeps_its_places(decode):
    assert_allclose(decode("PL", "C,<*>", "PL", "10,0,20,99,99,99").values, [[[0.1, 1, 0.01]]])
    expected = sa.posterior.likelihoods_from_read_counts([[3], [0]], [[1], [0]], 0.01)
    assert_allclose(decode("AD", "<*>,C", "AD", "3,7,1 .").values, expected)


@pytest.mark.parametrize("field", ["PL", "AD"])
def test_several_alts_give_the_posteriors_over_all_genotypes(decode, rng, field):
    pairs = sorted(combinations_with_replacement(range(3), 2), key=lambda pair: pair[::-1])
    copies = np.array([np.bincount(pair, minlength=3) for pair in pairs])
    shown = copies / 2 * 0.99 + (1 - copies / 2) * 0.01
    truth = shown[rng.choice(6, 200, p=[0.4, 0.2, 0.05, 0.2, 0.1, 0.05])]
    reads = rng.poisson(3 * truth)
    phred = np.rint(-10 * reads @ np.log10(shown).T).astype(int)
    likelihoods = 10 ** (-phred / 10) if field == "PL" else np.exp(reads @ np.log(shown).T)
    f = np.full(3, 1 / 3)
    for _ in range(500):
        joint = likelihoods * [f[j] * f[k] * (1 + (j != k)) for j, k in pairs]
        means = joint / joint.sum(axis=1, keepdims=True) @ copies
        f = means.mean(axis=0) / 2
    cells = " ".join(",".join(map(str, row)) for row in (phred if field == "PL" else reads))
    assert_allclose(decode(field, "C,G", field, cells).moments()[0], means[:, 1:], atol=1e-5)


def test_genotypes_left_blank_by_a_merge_are_ruled_out(decode):
    mean, _ = decode("PL", "C,G", "PL", "99,0,99,.,.,. 99,.,.,0,.,99 0,99,99,99,99,99 .").moments()
    assert_allclose(mean[:3], [[1, 0], [0, 1], [0, 0]], atol=1e-6)


@pytest.mark.parametrize(
    ("field", "cells", "fault"),
    [
        ("GT", "0/0/1", "more than two alleles"),
        ("DS", "2.5", "outside 0 to 2"),
        ("PL", "0,1,2,3", "expected 3 values"),
        ("AD", "3", "a read count for each allele"),
    ],
)
def test_faulty_values_are_named(decode, field, cells, fault):
    assert fault in decode(field, "C", field, cells)


@pytest.mark.parametrize(
    "cells",
    ["0.5,0.25,0.25 1,0,0 . 0,0,0 0.2,0.8", "3.0103,6.0206,6.0206 0,99,99 . 0,0,0 6.9897,0.9691"],
)
def test_posteriors_on_either_scale(decode, cells):
    assert_allclose(decode("GP", "C", "GP", cells), [[0.75, 0, NAN, NAN, 1.6]], atol=1e-5)


def test_posteriors_of_several_alts(decode):
    assert_allclose(decode("GP", "C,G", "GP", "0.1,0.2,0.1,0.1,0.2,0.3"), [[0.6], [0.9]], rtol=1e-6)


@pytest.mark.parametrize(("key", "start"), [("LAA", ""), ("LA", "0,")])
def test_local_alleles_give_what_global_ones_do(decode, key, start):
    local = f"{start}1:9,0,30:3,2 {start}2:40,7,0:0,4 {start}1,2:50,20,60,10,0,70:0,3,3"
    whole = "9,0,30,255,255,255:3,2,0 40,255,255,7,255,0:0,0,4 50,20,60,10,0,70:0,3,3"
    for field in ("PL", "AD"):
        expected = decode(field, "C,G", "PL:AD", whole).values
        assert_allclose(decode(field, "C,G", f"{key}:LPL:LAD", local).values, expected)


def test_the_unseen_allele_stands_in_for_those_that_are_not_local(decode):
    values = decode("PL", "C,<*>", "LAA:LPL", "2:0,10,20 1,2:10,0,20,99,99,99 .:0").values
    assert_allclose(values[:, 0], [[1, 0.1, 0.01], [0.1, 1, 0.01], [1, 0, 0]], atol=1e-20)


def test_local_calls(decode):
    cells = "0/1:0,2 1|1:0,1 0/0:0 ./.:0 1/2:0,1,2"
    assert_array_equal(decode("GT", "C,G", "LGT:LA", cells), [[0, 2, 0, NAN, 1], [1, 0, 0, NAN, 1]])


@pytest.mark.parametrize(
    ("keys", "cells"),
    [
        ("GT:GQ:PL", "0/0:10:. 0/1:10:. 0/1:9:9,0,9"),
        ("GT:GQ:LAA:LPL", "0/0:10:.:0 0/1:10:.:. 0/1:9:1:9,0,9"),
    ],
)
def test_a_reference_block_gets_likelihoods_from_its_quality(decode, keys, cells):
    assert_allclose(decode("PL", "C", keys, cells).values[:2, 0], [[1, 0.1, 0.01], [1, 1, 1]])
