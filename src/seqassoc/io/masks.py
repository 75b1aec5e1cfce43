"""Masks: named unions of the categories that annotate variants."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from seqassoc.errors import InputError
from seqassoc.io.text import examples, split_lines, suggestion
from seqassoc.io.variant_lists import comma_fields
from seqassoc.log import log

Masks = dict[str, frozenset[str]]


def read_masks(source: Path | Sequence[str], categories: Collection[str]) -> Masks:
    """From regenie's file, or from SAIGE's form of `lof` and `missense:lof`."""
    if not categories:
        raise InputError("masks need annotations: --annotations, or a SAIGE group file with them")
    if isinstance(source, Path):
        masks, path = _from_file(source), source
    else:
        masks = {one: [one] if one in categories else re.split("[:;]", one) for one in source}
        path = None
    unknown = {label: None for own in masks.values() for label in own if label not in categories}
    problems = [
        f"no variant has the category {label!r}; {suggestion(label, sorted(categories))}"
        for label in unknown
    ]
    usable = {name: frozenset(own) for name, own in masks.items() if set(own) - unknown.keys()}
    # A file of masks is made for a whole genome, but a typed list is meant for this run.
    if problems and not (path and usable):
        raise InputError(f"{path or 'masks names no file, so it is read as a list'}: {problems[0]}")
    for problem in problems:
        log.warning(f"{path}: {problem}")
    if empty := masks.keys() - usable.keys():
        log.warning(f"{path}: left out masks without variants ({examples(sorted(empty))})")
    return usable


def _from_file(path: Path) -> dict[str, list[str]]:
    masks: dict[str, list[str]] = {}
    for number, fields in split_lines(path):
        name, *labels = comma_fields(fields) or [""]
        if not labels or name in masks:
            raise InputError(f"{path}, line {number}: expected a new name, then its categories")
        masks[name] = labels
    if not masks:
        raise InputError(f"{path} lists no masks")
    return masks
