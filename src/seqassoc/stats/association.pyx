"""What all tests of association share: their input, their result and how they fail."""

from seqassoc._arrays import one_of
from seqassoc.errors import UntestableError
from seqassoc.stats.alignment import align
from seqassoc.stats.result import Result

from seqassoc.stats.summary cimport summarise

# The covariance of this many variants takes 1.2 GB.
MAX_VARIANTS = 12_000


cdef class Analysis:
    """A region and a trait. Tests of the same analysis share its score summary."""

    def __cinit__(self, NullModel null not None, Region region not None):
        if region.n_samples != null.n_samples or null.n_samples == 0:
            raise ValueError(
                f"genotypes has {region.n_samples} rows, "
                f"but the null model has {null.n_samples} samples"
            )
        self.null, self.region, self.summaries = null, region, {}

    cdef ScoreSummary summary(self, bint observed):
        if self.region.n_variants > MAX_VARIANTS:
            raise UntestableError(f"more than {MAX_VARIANTS} variants")
        if observed not in self.summaries:
            self.summaries[observed] = summarise(self.null, self.region, observed)
        return self.summaries[observed]


cdef class AssociationTest:
    result_type = Result
    options = ("tail",)

    def __init__(self, tail="contour"):
        self.tail = str(one_of(tail, "tail", ("contour", "davies")))

    def test(self, NullModel null not None, genotypes, positions=None, *, frequencies=None):
        """Tests one set of variants against the trait of `null`.

        `genotypes` is samples x variants: ALT counts or dosages from 0 to 2 with NaN for a missing
        call (NumPy, scipy.sparse or pandas), or `GenotypeLikelihoods`. For likelihoods,
        `frequencies` is "mle" (the default), "called" or the known ALT frequencies.
        `positions` matter only to SFPCA, which spaces the variants evenly without them.
        """
        region = Region(align(genotypes, null.index, "genotypes"), positions, frequencies)
        return self.evaluate(Analysis(null, region))

    def evaluate(self, Analysis analysis not None):
        """As `test`, for a region that several tests share."""
        if self.tail is None:
            raise TypeError("the test was not initialised")
        try:
            if analysis.region.n_variants == 0:
                raise UntestableError("no polymorphic variants")
            fields = self.compute(analysis)
        except (UntestableError, ArithmeticError) as reason:
            fields = {"status": str(reason)}
        return self.result_type(n_variants=analysis.region.n_variants, **fields)

    cdef dict compute(self, Analysis analysis):
        """The fields of the result; raises UntestableError with the reason if there is none."""
        raise TypeError("AssociationTest is only a base class")

    def __repr__(self):
        settings = ", ".join([f"{name}={getattr(self, name)!r}" for name in self.options])
        return f"{type(self).__name__}({settings})"
