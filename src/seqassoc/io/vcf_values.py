"""A VCF record's per-sample values as arrays over its alleles, whether or not they are local."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqassoc._arrays import Flags, Indices
from seqassoc.io.contigs import canonical

# The end-of-vector markers of BCF. The integer for "missing" lies just below the first.
INTEGER_END, _FLOAT_END = -(2**31) + 1, 0x7F800002
_UNSEEN_ALLELES = ("<*>", "<NON_REF>")


def has_field(record: Any, field: str) -> bool:
    return field in record.FORMAT or f"L{field}" in record.FORMAT


def numbers(record: Any, field: str) -> tuple[NDArray[Any], Flags | None]:
    """A field's values with NaN for missing, and which places lie past a sample's last value."""
    raw = record.format(field)
    if raw is None or raw.dtype.kind not in "if":
        raise ValueError(f"the header does not declare {field} as numbers")
    if raw.min() >= (0 if raw.dtype.kind == "i" else -np.inf):
        return raw, None
    is_integer = raw.dtype.kind == "i"
    past_end = raw.view(np.int32) == (INTEGER_END if is_integer else _FLOAT_END)
    absent = raw <= INTEGER_END if is_integer else np.isnan(raw)
    return np.where(absent, np.float32(np.nan), raw), past_end


def integers(record: Any, field: str) -> NDArray[np.int32] | None:
    """Each sample's first value, negative if missing; None if the record has no such integers."""
    values = record.format(field) if field in record.FORMAT else None
    return None if values is None or values.dtype.kind != "i" or not values.size else values[:, 0]


def genotype_index(first: Any, second: Any) -> Any:
    """The place of a pair of alleles in PL, GL or GP."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return high * (high + 1) // 2 + low


def encoded_calls(record: Any) -> NDArray[np.int32]:
    """GT as 2 (allele + 1) + phase, or 0 if missing."""
    if "GT" not in record.FORMAT:
        return _global_calls(record)
    calls: NDArray[np.int32] = record.format("GT")
    if calls.dtype != np.int32 or calls.size == 0:
        raise ValueError("GT does not hold calls")
    return calls


def _global_calls(record: Any) -> NDArray[np.int32]:
    """From Hail's LGT, which is text."""
    local = _local_alleles(record)
    texts, kinds = np.unique(record.format("LGT"), return_inverse=True)
    pairs = [[*text.replace("|", "/").split("/"), "-2"] for text in texts]
    if any(len(pair) > 3 for pair in pairs):
        raise ValueError("more than two alleles in a call")
    places = np.array([[-1 if a in (".", "") else int(a) for a in pair[:2]] for pair in pairs])
    places = places[kinds]
    alleles = np.take_along_axis(local, places.clip(0, local.shape[1] - 1), axis=1)
    if ((places >= local.shape[1]) | ((places >= 0) & (alleles < 0))).any():
        raise ValueError("a call names an allele that the sample lacks")
    codes = np.select([places == -2, places == -1], [INTEGER_END, 0], 2 * alleles + 2)
    return codes.astype(np.int32)


def haploid_calls(record: Any, calls: NDArray[np.int32] | None = None) -> Flags | None:
    """The samples whose GT has one allele, where a chromosome can be haploid."""
    if canonical(record.CHROM) not in ("X", "Y", "MT") or not has_field(record, "GT"):
        return None
    calls = encoded_calls(record) if calls is None else calls
    single: Flags = (calls[:, 0] >= 2) & (calls[:, 1:] == INTEGER_END).all(axis=1)
    return single if single.any() else None


def _local_alleles(record: Any) -> Indices:
    """The numbers of each sample's alleles, from REF on, padded with -1."""
    key = next((key for key in ("LAA", "LA") if key in record.FORMAT), None)
    if key is None:
        raise ValueError("local values need LAA or LA")
    listed = np.nan_to_num(numbers(record, key)[0], nan=-1).astype(np.intp)
    if listed.max() > len(record.ALT):
        raise ValueError(f"{key} names an allele that the record lacks")
    return np.hstack([np.zeros((len(listed), 1), np.intp), listed[:, key == "LA" :]])


def _local_places(record: Any, local: Indices, alleles: list[int]) -> Indices:
    """Samples x alleles: each one's place among the sample's own, or -1."""
    found = local[:, :, None] == np.array(alleles)
    places: Indices = np.where(found.any(axis=1), found.argmax(axis=1), -1)
    return places


def by_allele(record: Any, field: str, alleles: list[int]) -> Any:
    """Samples x alleles of read counts, with 0 for missing."""
    is_local = field not in record.FORMAT
    counts, _ = numbers(record, f"L{field}" if is_local else field)
    if np.isnan(counts).all():
        return np.zeros((len(counts), len(alleles)))
    places = _local_places(record, _local_alleles(record), alleles) if is_local else None
    fits = (
        counts.shape[1] == len(record.ALT) + 1 if places is None else counts.shape[1] > places.max()
    )
    if not fits or (counts < 0).any():
        raise ValueError("expected a read count for each allele")
    if places is None:
        return np.fmax(counts[:, alleles], 0)
    return np.fmax(np.take_along_axis(counts, places, axis=1) * (places >= 0), 0)


def by_genotype(
    record: Any, field: str, alleles: list[int], ruled_out: float
) -> tuple[NDArray[np.float64], Flags | None]:
    """PL, GL or GP in diploid order over `alleles`, and which samples are haploid.

    A genotype with an allele that is not local to the sample gets the value of the unseen allele,
    or without one, `ruled_out`.
    """
    higher, lower = np.tril_indices(len(alleles)) if len(alleles) > 2 else ([0, 1, 1], [0, 0, 1])
    if field not in record.FORMAT:
        return _by_local_genotype(record, field, alleles, (higher, lower), ruled_out)
    values, past_end = numbers(record, field)
    total, chosen = len(record.ALT) + 1, np.array(alleles)
    width = total * (total + 1) // 2
    if values.shape[1] == width and past_end is None:
        is_whole = len(alleles) == total
        places = slice(None) if is_whole else genotype_index(chosen[higher], chosen[lower])
        return values[:, places].astype(float), None
    places = np.broadcast_to(chosen, (len(values), len(alleles)))
    return _gather(values, past_end, total, places[:, higher], places[:, lower])


def _by_local_genotype(
    record: Any, field: str, alleles: list[int], pairs: tuple[Any, Any], ruled_out: float
) -> tuple[NDArray[np.float64], Flags | None]:
    local = _local_alleles(record)
    places, totals = _local_places(record, local, alleles), (local >= 0).sum(axis=1)
    unseen = [k for k, alt in enumerate(record.ALT, 1) if alt in _UNSEEN_ALLELES]
    if unseen and field != "GP":
        places = np.where(places < 0, _local_places(record, local, unseen[:1]), places)
    first, second = places[:, pairs[0]], places[:, pairs[1]]
    values, haploid = _gather(*numbers(record, f"L{field}"), totals, first.clip(0), second.clip(0))
    # With REF alone there is one value, whatever the ploidy.
    called = haploid_calls(record)
    haploid = np.where(totals == 1, False if called is None else called, haploid)
    values[((first < 0) | (second < 0)) & ~np.isnan(values[:, :1])] = ruled_out
    return values, haploid


def _gather(
    values: NDArray[Any], past_end: Flags | None, totals: Any, first: Any, second: Any
) -> tuple[NDArray[np.float64], Flags]:
    lengths = values.shape[1] - (0 if past_end is None else past_end.sum(axis=1))
    lengths, widths = np.broadcast_to(lengths, len(values)), totals * (totals + 1) // 2
    haploid = lengths == totals
    if not (haploid | (lengths == widths) | np.isnan(values).all(axis=1)).all():
        raise ValueError(
            f"expected {np.max(widths)} values per sample, or {np.max(totals)} if haploid"
        )
    places = np.where(haploid[:, None], first, genotype_index(first, second))
    gathered = np.take_along_axis(values, places.clip(0, values.shape[1] - 1), axis=1)
    return gathered.astype(float), haploid & ~np.isnan(values[:, 0])
