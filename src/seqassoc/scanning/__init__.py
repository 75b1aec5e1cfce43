"""Testing every set of a genotype file."""
