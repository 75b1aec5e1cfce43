"""Sets that name their variants: SKAT's, regenie's, SAIGE's and GMMAT's."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from seqassoc.errors import InputError
from seqassoc.io.text import decimal

SAIGE_KEYS = ("var", "anno", "weight")


class Annotation(NamedTuple):
    label: str | None = None
    domain: str | None = None
    weight: float | None = None


NO_ANNOTATION = Annotation()
Members = dict[str, Annotation]  # by variant


def weight(text: str) -> float:
    if not 0 <= (value := decimal(text)) < math.inf:
        raise ValueError
    return value


@dataclass
class VariantLists:
    """Each method takes the fields of one line."""

    sets: dict[str, Members] = field(default_factory=dict)
    _last: tuple[str, list[str]] = ("", [])

    def _extend(self, name: str, variants: list[str]) -> None:
        self.sets.setdefault(name, {}).update(dict.fromkeys(variants, NO_ANNOTATION))

    def setid(self, fields: list[str]) -> None:
        name, variant = fields
        self._extend(name, [variant])

    def regenie(self, fields: list[str]) -> None:
        name, _, position, first, *others = comma_fields(fields)
        float(position)
        self._extend(name, [first, *others])

    def saige(self, fields: list[str]) -> None:
        name, key, *values = " ".join(fields).split()
        if key not in ("anno", "weight"):
            self._last = name, values if key == "var" else [key, *values]
            self._extend(*self._last)
            return
        if name != self._last[0]:
            raise ValueError
        members = self.sets[name]
        for variant, value in zip(self._last[1], values, strict=True):
            change = {"label": value} if key == "anno" else {"weight": weight(value)}
            members[variant] = members[variant]._replace(**change)

    def gmmat(self, fields: list[str]) -> None:
        name, chrom, position, ref, alt, value = fields
        variant = f"{chrom}:{int(position)}:{ref}:{alt}"
        self.sets.setdefault(name, {})[variant] = Annotation(weight=weight(value))

    def annotation(self, fields: list[str], weights_column: int | None, width: int) -> None:
        variant, name, *rest = fields = annotation_fields(fields)
        if len(fields) != width:
            raise ValueError
        value = None if weights_column is None else weight(fields[weights_column - 1])
        domain, label = rest if width == 4 and value is None else (None, rest[0])
        members = self.sets.setdefault(name, {})
        if variant in members:
            raise InputError(f"{variant!r} already has a category in {name!r}")
        members[variant] = Annotation(label, domain, value)


def comma_fields(fields: list[str]) -> list[str]:
    """regenie takes commas for blanks."""
    return " ".join(fields).replace(",", " ").split()


def annotation_fields(fields: list[str]) -> list[str]:
    """Where blanks separate the columns, a comma could be a weight's decimal mark."""
    return fields if len(fields) >= 3 else comma_fields(fields)
