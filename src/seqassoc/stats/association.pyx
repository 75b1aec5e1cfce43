"""What all tests of association share: their input, their result and how they fail."""

from numbers import Real

import numpy as np

from seqassoc._arrays import one_of
from seqassoc.errors import UntestableError
from seqassoc.stats.alignment import align
from seqassoc.stats.coding import MODELS
from seqassoc.stats.result import Result

from libc.math cimport M_LN10, exp

from seqassoc.stats.null_model cimport NullModel
from seqassoc.stats.region cimport Region
from seqassoc.stats.tails cimport cauchy_combination

COMMON_OPTIONS = ("model", "calibrate", "tail")


cdef bint flag(value, str name) except -1:
    if not (isinstance(value, (Real, np.bool_)) and value in (0, 1)):
        raise ValueError(f"{name} must be true or false, not {value!r}")
    return bool(value)


cdef double share(value, str name, double most) except -1:
    if not (isinstance(value, Real) and 0 < value <= most):
        raise ValueError(f"{name} must be above 0 and at most {most:g}, not {value!r}")
    return value


cdef dict _pvalue_fields(double log_pvalue, str method):
    return dict(pvalue=exp(log_pvalue), neg_log10_pvalue=abs(log_pvalue) / M_LN10, method=method)


cdef class AssociationTest:
    """Every test takes these options by keyword.

    `model` is "additive", "dominant", "recessive" or "two-parameter". With `calibrate=False`,
    `pvalue` is the published one. `tail` is "contour" or "davies".
    """

    result_type = Result
    options = COMMON_OPTIONS

    def __init__(self, *, model="additive", calibrate=True, tail="contour"):
        self.model = str(one_of(model, "model", MODELS))
        self.calibrate = flag(calibrate, "calibrate")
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
        fields = {"n_variants": analysis.region.n_variants}
        try:
            if analysis.region.n_variants == 0:
                raise UntestableError("no polymorphic variants")
            self._fill(fields, analysis)
        except (UntestableError, ArithmeticError) as reason:
            fields["status"] = str(reason)
        known = self.result_type.__dataclass_fields__
        return self.result_type(**{name: fields[name] for name in fields if name in known})

    cdef _fill(self, dict fields, Analysis analysis):
        cdef Analysis coded = analysis.recoded(self.model), working = analysis
        if coded is not analysis:
            fields["n_variants"] = len(np.unique(coded.region.kept))
        cdef Significance found = self.compute(coded)
        df = int(found.df) if found.df == found.df else found.df
        fields.update({"statistic": found.statistic, "df": df, **found.fields})
        if "status" in fields:
            return
        fields["pvalue_asymptotic"] = exp(found.log_pvalue)
        log_pvalue, method = found.log_pvalue, found.method
        if self.calibrate:
            working = analysis.working()
            if working is not analysis:
                found = self.compute(working.recoded(self.model))
            log_pvalue, method = found.calibrated()
        if working.linear_only:
            method += "+depth"
        fields.update(_pvalue_fields(log_pvalue, method + working.note))

    cdef Significance compute(self, Analysis analysis):
        """Raises UntestableError with the reason if there is no statistic."""
        raise TypeError("AssociationTest is only a base class")

    def __repr__(self):
        settings = ", ".join([f"{name}={getattr(self, name)!r}" for name in self.options])
        return f"{type(self).__name__}({settings})"


def combine(results):
    """One result for several tests of a set, by the Cauchy rule. Those that failed are left out."""
    results = list(results)
    if not all([isinstance(result, Result) for result in results]):
        raise TypeError("results must be those of tests")
    usable = [result for result in results if result.status == "ok"]
    size = max([result.n_variants for result in usable or results], default=0)
    if not usable:
        return Result(n_variants=size, status="no test has a p-value")
    weights = [1] * len(usable)
    logs = [-M_LN10 * result.neg_log10_pvalue for result in usable]
    published = np.log(np.maximum([result.pvalue_asymptotic for result in usable], 5e-324))
    return Result(
        n_variants=size,
        pvalue_asymptotic=exp(cauchy_combination(published, weights)),
        **_pvalue_fields(cauchy_combination(logs, weights), "cauchy"),
    )
