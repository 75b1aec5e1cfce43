"""Tests as they are typed: a name, then options, as in ggrf:p=2:centered=true."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from seqassoc._arrays import Floats
from seqassoc.errors import InputError
from seqassoc.io.text import suggestion
from seqassoc.stats.acat import ACATO, ACATV
from seqassoc.stats.association import AssociationTest
from seqassoc.stats.burden import CMC, LCT, Burden, Collapsing, WeightedSum
from seqassoc.stats.ggrf import GGRF, GGRFO
from seqassoc.stats.joint import DT, MPCA, QT, GeneralizedT2, JointScore
from seqassoc.stats.maxima import SingleMarker, VariableThreshold
from seqassoc.stats.sfpca import SFPCA
from seqassoc.stats.skat import SKAT
from seqassoc.stats.skato import SKATO

TESTS: dict[str, type[AssociationTest]] = {
    "ggrf": GGRF,
    "ggrf-o": GGRFO,
    "sfpca": SFPCA,
    "joint": JointScore,
    "burden": Burden,
    "skat": SKAT,
    "skato": SKATO,
    "acatv": ACATV,
    "acato": ACATO,
    "wss": WeightedSum,
    "cast": Collapsing,
    "cmc": CMC,
    "vt": VariableThreshold,
    "t2": GeneralizedT2,
    "mpca": MPCA,
    "single": SingleMarker,
    "lct": LCT,
    "qt": QT,
    "dt": DT,
}
COMBINED = "combined"
_BY_LETTERS = {name.replace("-", ""): name for name in TESTS}


@dataclass(frozen=True)
class Spec:
    test: AssociationTest
    options: dict[str, Any]
    """Those that were typed."""

    @property
    def needs_positions(self) -> bool:
        return isinstance(self.test, SFPCA)

    def weighted(self, per_allele: Floats | None) -> AssociationTest:
        """A set's own weights replace a test's default ones."""
        if per_allele is None or "weights" in self.options or "weights" not in self.test.options:
            return self.test
        weights = per_allele**2 if isinstance(self.test, GGRF | GGRFO) else per_allele
        options: dict[str, Any] = {**self.options, "weights": weights}
        return type(self.test)(**options)


def parse_specs(texts: Sequence[str]) -> dict[str, Spec]:
    """By label. The name that asks for the tests' combination is not among them."""
    specs = {text: _parse_spec(text) for text in texts if text.lower() != COMBINED}
    if not specs:
        raise InputError("no test is named")
    return specs


def parse_tests(texts: Sequence[str]) -> dict[str, AssociationTest]:
    return {label: spec.test for label, spec in parse_specs(texts).items()}


def combined_label(specs: Sequence[str]) -> str | None:
    return next((spec for spec in specs if spec.lower() == COMBINED), None)


def _parse_spec(spec: str) -> Spec:
    name, *settings = (part.strip() for part in spec.lower().split(":"))
    name = _BY_LETTERS.get(name.replace("-", ""), name)
    if name not in TESTS:
        raise InputError(f"there is no test {name!r}; {suggestion(name, [*TESTS, COMBINED])}")
    options: dict[str, Any] = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in TESTS[name].options:
            raise InputError(
                f"{name} has no option {key!r}; {suggestion(key, TESTS[name].options)}"
            )
        if key in options or not value:
            raise InputError(f"in the test {spec!r}, give {key} once, as {key}=VALUE")
        options[key] = _parse_value(value)
    try:
        return Spec(TESTS[name](**options), options)
    except (ValueError, TypeError) as error:
        raise InputError(f"in the test {spec!r}, {error}") from None


def _parse_value(text: str) -> bool | int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text, text)
