"""Matching the names that different files give to one chromosome."""

import re
from collections.abc import Iterable
from typing import Any

_ALIASES = {"23": "X", "24": "Y", "25": "XY", "26": "MT", "M": "MT"}


def _unprefixed(name: str) -> str:
    return name.upper().removeprefix("CHR")


def canonical(name: str) -> str:
    return _ALIASES.get(_unprefixed(name), _unprefixed(name))


def natural_order(name: str) -> list[Any]:
    """A key by which chr2 comes before chr10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if j % 2 else part for j, part in enumerate(parts)]


def match_contigs(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Each wanted name's match: exact, then with or without "chr", then as in 23 = X."""
    names, pending, matches = list(available), set(wanted), {}
    for form in (str, _unprefixed, canonical):
        by_form = {form(name): name for name in reversed(names)}
        matches.update({name: by_form[form(name)] for name in pending if form(name) in by_form})
        pending -= matches.keys()
    return matches
