"""The exceptions that seqassoc adds to Python's own."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names it and the cause."""


class NullModelError(ValueError):
    """The trait and covariates admit no fit."""


class UntestableError(Exception):
    """One set cannot be tested. It never reaches a caller: the message becomes the status."""


NO_VARIATION = "the genotypes do not vary once covariates are removed"
