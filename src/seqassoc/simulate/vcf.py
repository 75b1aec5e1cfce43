"""The text of a simulated VCF file."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from seqassoc._arrays import Floats
from seqassoc.likelihoods import GenotypeLikelihoods
from seqassoc.simulate.genes import Gene
from seqassoc.simulate.models import Counts, read_counts

_CALLS = ("0/0", "0/1", "1/1")
_CALL_BYTES = np.array([f"\t{call}" for call in _CALLS], "S4")
_FORMATS = {
    "GT": 'Number=1,Type=String,Description="True genotype"',
    "AD": 'Number=R,Type=Integer,Description="Reads per allele"',
    "PL": 'Number=G,Type=Integer,Description="Phred-scaled genotype likelihoods"',
}


class VcfText:
    """`depths` is each sample's mean depth, or None for calls alone."""

    def __init__(self, depths: Floats | None, error: float) -> None:
        self._depths, self._error = depths, error
        self._keys = ["GT"] if depths is None else list(_FORMATS)
        if depths is not None:
            # A Poisson count passes this less than once in 1e15 times.
            self._counts = int(depths.max() + 9 * depths.max() ** 0.5 + 12)
            self._cells = _all_cells(self._counts, error)

    def header(self, contigs: Sequence[str], samples: Sequence[str]) -> bytes:
        lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={name}>" for name in contigs)]
        lines += [f"##FORMAT=<ID={key},{_FORMATS[key]}>" for key in self._keys]
        columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        return "\n".join([*lines, "\t".join([*columns, *samples]), ""]).encode()

    def records(
        self, rng: np.random.Generator, gene: Gene, chrom: str, start: int, name: str
    ) -> Iterator[bytes]:
        held, keys = gene.calls, ":".join(self._keys)
        for k, position in enumerate(gene.positions.tolist()):
            calls, own = np.zeros(held.shape[0], np.int64), slice(*held.indptr[k : k + 2])
            calls[held.indices[own]] = held.data[own]
            fixed = (
                f"{chrom}\t{start + position}\t{variant_name(name, k)}\tA\tG\t.\tPASS\t.\t{keys}"
            )
            yield b"".join([fixed.encode(), self._samples(rng, calls), b"\n"])

    def _samples(self, rng: np.random.Generator, calls: Counts) -> bytes:
        if self._depths is None:
            return _CALL_BYTES.take(calls).tobytes()
        ref, alt = (
            reads[:, 0] for reads in read_counts(rng, calls[:, None], self._depths, self._error)
        )
        places = np.ravel_multi_index((ref, alt, calls), (self._counts, self._counts, 3), "clip")
        return b"".join(self._cells.take(places).tolist())


def variant_name(gene: str, column: int) -> str:
    return f"{gene}.{column + 1}"


def _all_cells(counts: int, error: float) -> np.ndarray:
    """By REF reads, ALT reads and genotype."""
    ref, alt = np.indices((counts, counts)).reshape(2, -1, 1)
    values = GenotypeLikelihoods.from_read_counts(ref, alt, error).values[:, 0]
    phred = np.rint(-10 * np.log10(np.maximum(values, 1e-300))).astype(int)
    endings = [":{},{}:{},{},{}".format(*row) for row in np.hstack([ref, alt, phred]).tolist()]
    return np.array([f"\t{call}{end}".encode() for end, call in product(endings, _CALLS)], object)
