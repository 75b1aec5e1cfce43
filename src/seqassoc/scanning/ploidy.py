"""Makes males haploid on the sex chromosomes, however the file wrote them."""

from dataclasses import dataclass

import numpy as np

from seqassoc._arrays import Flags
from seqassoc.calls import Calls
from seqassoc.errors import UntestableError
from seqassoc.io.contigs import canonical
from seqassoc.io.variants import Block, Sites
from seqassoc.likelihoods import GenotypeLikelihoods

# By human genome build, where PAR1 ends and PAR2 starts on X.
PSEUDOAUTOSOMAL = {
    "37": (2_699_520, 154_931_044),
    "38": (2_781_479, 155_701_383),
    "none": (-1, 2**31),
}


@dataclass(frozen=True)
class Ploidy:
    male: Flags
    build: str | None

    def apply(self, block: Block, sites: Sites) -> None:
        """A male's heterozygous call becomes missing."""
        names = {name: canonical(name) for name in set(sites.chrom)}
        if not {"X", "Y"} & set(names.values()):
            return
        contigs = np.array([names[name] for name in sites.chrom])
        haploid = (contigs == "Y") | self._outside_pars(sites, contigs == "X")
        for k in np.flatnonzero(haploid).tolist():
            block.haploid[k] = self.male | block.haploid[k] if k in block.haploid else self.male
        if isinstance(calls := block.genotypes, Calls):
            is_haploid = np.repeat(haploid, np.diff(calls.starts)) & self.male[calls.samples]
            calls.values[is_haploid & (calls.values == 1)] = np.nan
        else:
            block.genotypes = GenotypeLikelihoods(
                calls.values, haploid=np.outer(self.male, haploid)
            )

    def _outside_pars(self, sites: Sites, on_x: Flags) -> Flags:
        ends = (PSEUDOAUTOSOMAL[name] for name in ([self.build] if self.build else ["37", "38"]))
        answers = [on_x & (first < sites.pos) & (sites.pos < last) for first, last in ends]
        if (unsure := answers[0] != answers[-1]).any():
            raise UntestableError(
                f"X:{sites.pos[unsure][0]} is pseudoautosomal in one genome build; give --build"
            )
        outside: Flags = answers[0]
        return outside
