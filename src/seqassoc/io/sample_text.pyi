from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

class Kind(IntEnum):
    CALLS = 0
    INTEGERS = 1
    FLOATS = 2

def read_field(
    line: bytes, start: int, field: int, kind: Kind, samples: int, width: int
) -> NDArray[Any] | None: ...
