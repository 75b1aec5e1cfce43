"""Writes ALT counts (samples x variants, NaN for missing) in each genotype format."""

import gzip

import numpy as np
import pgenlib
from bgen import BgenWriter

from tests.scanning.files import write_vcf


def usual_sites(count, chrom="1"):
    """Each is chrom, position, ID, REF and ALT."""
    return [(chrom, 100 * (k + 1), f"rs{k}", "A", "G") for k in range(count)]


def write_lines(path, rows, separator="\t"):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def write_calls_vcf(prefix, samples, sites, calls, sex=None):
    cells = np.array(["0/0", "0/1", "1/1", "./."], object)[
        np.nan_to_num(calls.T, nan=3).astype(int)
    ]
    records = [
        " ".join([*map(str, site), ". . . GT", *row])
        for site, row in zip(sites, cells, strict=True)
    ]
    return write_vcf(prefix.with_suffix(".vcf"), samples, records)


def pack(calls):
    """As the rows of a .bed file."""
    codes = np.array([3, 2, 0, 1], np.uint8)[np.nan_to_num(calls.T, nan=3).astype(int)]
    codes = np.pad(codes, ((0, 0), (0, -len(calls) % 4))).reshape(len(codes), -1, 4)
    return (codes << np.array([0, 2, 4, 6], np.uint8)).sum(axis=2, dtype=np.uint8).tobytes()


def _write_fam(prefix, samples, sex):
    sex = [0] * len(samples) if sex is None else sex
    rows = ((name, name, 0, 0, code, -9) for name, code in zip(samples, sex, strict=True))
    write_lines(prefix.with_suffix(".fam"), rows, " ")


def write_bed(prefix, samples, sites, calls, sex=None):
    _write_fam(prefix, samples, sex)
    write_lines(prefix.with_suffix(".bim"), ((c, i, 0, p, alt, ref) for c, p, i, ref, alt in sites))
    prefix.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + pack(calls))
    return prefix.with_suffix(".bed")


def write_pgen(prefix, samples, sites, calls, sex=None):
    rows = zip(samples, ["NA"] * len(samples) if sex is None else sex, strict=True)
    write_lines(prefix.with_suffix(".psam"), [("#IID", "SEX"), *rows])
    write_lines(prefix.with_suffix(".pvar"), [("#CHROM", "POS", "ID", "REF", "ALT"), *sites])
    path, values = prefix.with_suffix(".pgen"), np.nan_to_num(calls.T, nan=-9).astype(float)
    has_dosages = bool((values % 1).any())
    with pgenlib.PgenWriter(bytes(path), *calls.shape, False, dosage_present=has_dosages) as writer:
        for row in np.ascontiguousarray(values):
            writer.append_dosages(row) if has_dosages else writer.append_biallelic(row.astype("i1"))
    return path


def write_bgen(prefix, samples, sites, calls, sex=None):
    with BgenWriter(path := prefix.with_suffix(".bgen"), len(samples), list(samples)) as writer:
        for (chrom, pos, name, *alleles), column in zip(sites, calls.T, strict=True):
            chances = np.maximum(1 - np.abs(column[:, None] - np.arange(3.0)), 0)
            writer.add_variant(name, name, chrom, pos, alleles, chances, bit_depth=16)
    if sex is not None:
        rows = ((name, name, 0, code) for name, code in zip(samples, sex, strict=True))
        header = [("ID_1", "ID_2", "missing", "sex"), (0, 0, 0, "D")]
        write_lines(prefix.with_suffix(".sample"), [*header, *rows], " ")
    return path


def write_beagle(prefix, samples, sites, triples):
    """`triples` is samples x variants x 3."""
    lines = ["\t".join(["marker\tallele1\tallele2", *np.repeat(samples, 3)])]
    template = "\t%.6f" * (3 * len(samples))
    for (chrom, pos, *_), values in zip(sites, triples.transpose(1, 0, 2), strict=True):
        shares = values / values.sum(axis=1, keepdims=True)
        lines.append(f"{chrom}_{pos}\t0\t2" + template % tuple(shares.ravel().tolist()))
    path = prefix.with_suffix(".beagle.gz")
    path.write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), 6))
    return path


def write_sam(path, fasta, rng, samples, calls):
    """Reads over one site, at position 21 of a reference that it also writes."""
    reference = "ACGTTGCAAGGCTTAACCGGATCGATTACAGGCATGCATC"
    lines = [("@HD", "VN:1.6", "SO:coordinate"), ("@SQ", "SN:1", "LN:40")]
    lines += [("@RG", f"ID:{name}", f"SM:{name}") for name in samples]
    for name, copies in zip(samples, calls, strict=True):
        for j in range(rng.integers(12, 24)):
            read = reference[:20] + ("T" if j % 2 < copies else "A") + reference[21:]
            lines.append(
                (f"{name}.{j}", 0, 1, 1, 60, "40M", "*", 0, 0, read, "I" * 40, f"RG:Z:{name}")
            )
    write_lines(path, lines)
    fasta.write_text(f">1\n{reference}\n")


WRITERS = {"vcf": write_calls_vcf, "bed": write_bed, "pgen": write_pgen, "bgen": write_bgen}
