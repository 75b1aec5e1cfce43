"""Simulated sequencing studies: genes, effects, traits and reads, as arrays or as files."""

from seqassoc.simulate.cohort import write_cohort
from seqassoc.simulate.effects import Architecture, genetic_values
from seqassoc.simulate.genes import Coalescent, Gene, Panel
from seqassoc.simulate.models import case_control, read_counts, trait, with_case_share
from seqassoc.simulate.planning import power

__all__ = [
    "Architecture",
    "Coalescent",
    "Gene",
    "Panel",
    "case_control",
    "genetic_values",
    "power",
    "read_counts",
    "trait",
    "with_case_share",
    "write_cohort",
]
