"""Stand-ins for other packages' tail probabilities, with their signatures and return shapes.

They all use the contour method, so they need no limit on terms and keep their digits in the tail.
"""

import sys
from importlib import import_module

_PACKAGES = ("chi2comb", "chiscore", "fastlmmclib", "fastlmmclib.quadform")


def install() -> None:
    """Makes later imports of those packages load the stand-ins, for code that you cannot edit."""
    for name in _PACKAGES:
        sys.modules[name] = import_module(f"{__name__}.{name}")
