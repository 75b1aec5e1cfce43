"""Gene and region association tests for sequencing data.

Names load on first use, so that a caller of one kernel does not pay for SciPy, pandas or htslib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seqassoc import compat as compat
    from seqassoc import distance as distance
    from seqassoc import plot as plot
    from seqassoc import posterior as posterior
    from seqassoc import quadform as quadform
    from seqassoc import simulate as simulate
    from seqassoc.errors import InputError as InputError
    from seqassoc.errors import NullModelError as NullModelError
    from seqassoc.likelihoods import GenotypeLikelihoods as GenotypeLikelihoods
    from seqassoc.reporting.page import report as report
    from seqassoc.scanning.one_set import read_set as read_set
    from seqassoc.scanning.rows import read_results as read_results
    from seqassoc.scanning.run import scan as scan
    from seqassoc.scanning.shards import merge as merge
    from seqassoc.stats.acat import ACATO as ACATO
    from seqassoc.stats.acat import ACATV as ACATV
    from seqassoc.stats.association import combine as combine
    from seqassoc.stats.burden import CMC as CMC
    from seqassoc.stats.burden import LCT as LCT
    from seqassoc.stats.burden import Burden as Burden
    from seqassoc.stats.burden import Collapsing as Collapsing
    from seqassoc.stats.burden import WeightedSum as WeightedSum
    from seqassoc.stats.ggrf import GGRF as GGRF
    from seqassoc.stats.ggrf import GGRFO as GGRFO
    from seqassoc.stats.joint import DT as DT
    from seqassoc.stats.joint import MPCA as MPCA
    from seqassoc.stats.joint import QT as QT
    from seqassoc.stats.joint import GeneralizedT2 as GeneralizedT2
    from seqassoc.stats.joint import JointScore as JointScore
    from seqassoc.stats.maxima import SingleMarker as SingleMarker
    from seqassoc.stats.maxima import VariableThreshold as VariableThreshold
    from seqassoc.stats.null_model import NullModel as NullModel
    from seqassoc.stats.result import Result as Result
    from seqassoc.stats.sfpca import SFPCA as SFPCA
    from seqassoc.stats.skat import SKAT as SKAT
    from seqassoc.stats.skato import SKATO as SKATO

_SUBMODULES = ("compat", "distance", "plot", "posterior", "quadform", "simulate")
_HOMES = {
    "ACATO": "stats.acat",
    "ACATV": "stats.acat",
    "Burden": "stats.burden",
    "CMC": "stats.burden",
    "Collapsing": "stats.burden",
    "DT": "stats.joint",
    "GGRF": "stats.ggrf",
    "GGRFO": "stats.ggrf",
    "GeneralizedT2": "stats.joint",
    "GenotypeLikelihoods": "likelihoods",
    "InputError": "errors",
    "JointScore": "stats.joint",
    "LCT": "stats.burden",
    "MPCA": "stats.joint",
    "NullModel": "stats.null_model",
    "NullModelError": "errors",
    "QT": "stats.joint",
    "Result": "stats.result",
    "SFPCA": "stats.sfpca",
    "SKAT": "stats.skat",
    "SKATO": "stats.skato",
    "SingleMarker": "stats.maxima",
    "VariableThreshold": "stats.maxima",
    "WeightedSum": "stats.burden",
    "combine": "stats.association",
    "merge": "scanning.shards",
    "read_results": "scanning.rows",
    "read_set": "scanning.one_set",
    "report": "reporting.page",
    "scan": "scanning.run",
}

__all__ = [*_SUBMODULES, *_HOMES, "get_include", "simd_level"]


def get_include() -> str:
    """The folder of seqassoc.h, for compiling C or Cython code against the kernels."""
    return f"{__path__[0]}/include"


def simd_level() -> str:
    """The instruction set in use: "baseline", "avx2" or "avx512"."""
    from seqassoc import _core

    return _core.simd_level


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
