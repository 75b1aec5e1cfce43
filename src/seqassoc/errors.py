"""The exceptions that seqassoc adds to Python's own, and checks of options that raise them."""

from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """A file or an option cannot be used. The message names it and the cause."""


class NullModelError(ValueError):
    """The trait and covariates admit no fit."""


class UntestableError(Exception):
    """One set cannot be tested. It never reaches a caller: the message becomes the status."""


NO_VARIATION = "the genotypes do not vary once covariates are removed"


def check_range(
    name: str, value: object, least: float, most: float, *, whole: bool = False
) -> None:
    if not (isinstance(value, Integral if whole else Real) and least <= value <= most):  # type: ignore[operator]
        kind = "a whole number " * whole
        raise InputError(f"{name} must be {kind}from {least:,} to {most:,}, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
