"""A region and a trait, with everything that their tests share."""

import numpy as np

from seqassoc.errors import UntestableError
from seqassoc.stats.read_model import ReadModel

from seqassoc.stats.coding cimport recode, with_frequencies
from seqassoc.stats.depth cimport depth_is_related
from seqassoc.stats.depth_parts cimport depth_parts
from seqassoc.stats.depth_sites cimport safe_variants
from seqassoc.stats.parts cimport group_parts, sparse_is_quicker, sparse_parts
from seqassoc.stats.patterns cimport find_patterns
from seqassoc.stats.region cimport AS_MEAN, ROUGHLY
from seqassoc.stats.summary cimport summarise, with_observed_information, with_random_reads

# The covariance of this many variants takes 1.2 GB.
MAX_VARIANTS = 12_000
# Drawing the scores of this many takes a minute.
MAX_DRAWN = 3000


cdef class Analysis:
    """`whole` may analyse the same trait and more of the same variants, to share its summary."""

    def __cinit__(self, NullModel null not None, Region region not None, Analysis whole=None):
        if region.n_samples != null.n_samples or null.n_samples == 0:
            raise ValueError(
                f"genotypes has {region.n_samples} rows, "
                f"but the null model has {null.n_samples} samples"
            )
        self.null, self.region, self.note, self.cache = null, region, "", {}
        if whole is not None and whole.region.n_variants <= MAX_VARIANTS:
            self.whole = whole

    cdef bint depth_matters(self) except -1:
        if self.region.likelihoods is None:
            return False
        if "related" not in self.cache:
            self.cache["related"] = depth_is_related(self.null, self.region.likelihoods.evidence())
        return self.cache["related"]

    cdef bint is_normal(self) except -1:
        """Whether the score has a normal distribution."""
        return self.null.family == "gaussian" and not self.depth_matters()

    cdef DepthModel depth(self):
        if "depth" not in self.cache:
            self.cache["depth"] = DepthModel(self.null, self.region, _reads(self))
        return self.cache["depth"]

    cdef DepthCovariance depth_covariance(self):
        if "depth covariance" not in self.cache:
            self.cache["depth covariance"] = DepthCovariance(self.depth())
        return self.cache["depth covariance"]

    cdef dict shared(self):
        """A cache for what depends on V alone, which all normal traits of one design have."""
        if not self.is_normal():
            return self.cache
        return self.region.by_design.setdefault(self.null.design, {})

    cdef ScoreSummary summary(self, bint observed=False):
        if self.region.n_variants > MAX_VARIANTS:
            raise UntestableError(f"more than {MAX_VARIANTS} variants")
        if (key := ("summary", observed)) not in self.cache:
            if observed:
                made = with_observed_information(_usual_summary(self), self.null, self.region)
            elif self.depth_matters():
                made = with_random_reads(self.null, self.region, self.depth_covariance())
            else:
                made = _usual_summary(self)
            self.cache[key] = made
        return self.cache[key]

    cdef Groups groups(self):
        """The samples by their genotypes, with the commonest for a missing call.

        None if short cuts in calibration do not apply: the region is dense, or depth matters.
        """
        if self.region.sparse is None or self.depth_matters():
            return None
        if "groups" not in self.cache:
            self.cache["groups"] = _grouped(self.null, self.region.called_carriers())
        return self.cache["groups"]

    cdef check_drawable(self):
        if self.region.n_variants > MAX_DRAWN:
            raise UntestableError(f"more than {MAX_DRAWN} variants to calibrate this test on")

    cdef Parts parts(self):
        self.check_drawable()
        if "parts" not in self.cache:
            self.cache["parts"] = _parts(self)
        return self.cache["parts"]

    cdef Groups sparse_groups(self):
        """Those that `sparse_parts` draws; None if `parts` is quicker, or the only way."""
        if self.groups() is None or self.region.missing_drawn == ROUGHLY:
            return None
        cdef Groups groups = _drawn_groups(self)
        return groups if sparse_is_quicker(groups) else None

    cdef Parts lean_parts(self):
        """As `parts`, but the loadings may be sparse."""
        if (groups := self.sparse_groups()) is None:
            return self.parts()
        self.check_drawable()
        if "sparse parts" not in self.cache:
            self.cache["sparse parts"] = sparse_parts(groups)
        return self.cache["sparse parts"]

    cdef Analysis on(self, Region region):
        """The same trait on columns that derive from this region's."""
        if region.n_variants == 0:
            raise UntestableError("no sample has the genotypes that the test counts")
        cdef Analysis other = Analysis(self.null, region)
        other.linear_only, other.cache["related"] = self.linear_only, self.depth_matters()
        if self.depth_matters():
            other.cache["reads"] = _reads(self)
        return other

    cdef Analysis recoded(self, str model):
        if model == "additive":
            return self
        if model not in self.cache:
            self.cache[model] = self.on(recode(self.region, model))
        return self.cache[model]

    cdef Analysis working(self):
        """The analysis that the p-value to report comes from; often this one."""
        cdef NullModel null = self.null.working()
        if null is self.null and not self.depth_matters():
            return self
        if "working" not in self.cache:
            self.cache["working"] = _working(self, null)
        return self.cache["working"]


cdef object _reads(Analysis self):
    if "reads" not in self.cache:
        stored = self.region.likelihoods.values.transpose(1, 2, 0)
        self.cache["reads"] = ReadModel(stored, np.unique(self.region.kept))
    return self.cache["reads"]


cdef ScoreSummary _usual_summary(Analysis self):
    if self.whole is None or self.depth_matters():
        return summarise(self.null, self.region, self.shared())
    columns = np.searchsorted(self.whole.region.kept, self.region.kept)
    return self.whole.summary().part(columns, self.shared())


cdef Groups _grouped(NullModel null, tuple carriers):
    samples, rows = carriers
    return Groups(null, find_patterns(null.n_samples, samples, rows, np.empty(0, np.intp)))


cdef Groups _drawn_groups(Analysis self):
    if self.region.missing_drawn != AS_MEAN:
        return self.groups()
    if "imputed groups" not in self.cache:
        self.cache["imputed groups"] = _grouped(self.null, self.region.carriers())
    return self.cache["imputed groups"]


cdef Parts _parts(Analysis analysis):
    cdef ScoreSummary summary = analysis.summary()
    cdef Region region = analysis.region
    if analysis.depth_matters():
        return depth_parts(analysis.depth_covariance())
    if region.sparse is None:
        return group_parts(Groups(analysis.null, None), region.dense.T, summary.covariance)
    cdef bint is_rough = region.missing_drawn == ROUGHLY
    cdef Groups groups = _drawn_groups(analysis)
    return group_parts(groups, groups.patterns.genotypes, summary.covariance, False, is_rough)


cdef Analysis _working(Analysis asked, NullModel null):
    cdef Region region = asked.region
    whole = None if asked.whole is None or asked.depth_matters() else asked.whole.working()
    cdef Analysis result = Analysis(null, region, whole)
    result.note, result.cache["related"] = null.note, asked.depth_matters()
    if not asked.depth_matters():
        return result
    result.cache["reads"] = _reads(asked)
    # Under any prior but the data's own, the mean of a posterior mean depends on depth.
    frequencies = np.zeros(len(region.alt_frequency))
    frequencies[region.kept] = region.likelihoods.allele_frequencies()[region.kept]
    if not np.array_equal(frequencies, region.prior):
        result = result.on(with_frequencies(region, frequencies))
    elif null is asked.null:
        result.cache["depth"] = asked.depth()
        if "depth covariance" in asked.cache:
            result.cache["depth covariance"] = asked.depth_covariance()
    safe = safe_variants(result.depth())
    note = null.note
    if len(safe) < result.region.n_variants:
        frequencies = frequencies * np.isin(np.arange(len(frequencies)), safe)
        result = result.on(with_frequencies(region, frequencies))
        note += f"+commonest-{len(safe)}"
    result.linear_only, result.note = True, note
    return result
