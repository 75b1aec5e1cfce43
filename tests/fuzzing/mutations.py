"""Random damage to bytes, and awkward arrays."""

import re

import numpy as np

WORDS = [
    *(b"", b".", b"-1", b"0", b"-0", b"NA", b"nan", b"inf", b"1e400", b"1e-400", b"0x10", b"1_0"),
    *(b"2147483647", b"2147483648", b"9" * 19, b"9" * 5000, b"1/2/3", b"./.", b"9|9", b",,", b"::"),
    *(b"\t", b"\n", b"\r", b" ", b'"', b"#", b";", b",", b"\0", b"\xff", "é²٣\u2028".encode()),
    *(b"\xff\xff\xff\x7f", b"\xff" * 4, b"\0" * 4, b"X", b"*", b"<NON_REF>", b"A,C,T", b"=1"),
]
NUMBERS = [0, -0.0, 1, -1, 2, 0.5, 1e-300, 5e-324, 1e300, -1e300, 1e18, np.nan, np.inf, -np.inf]


def pick(rng, items):
    return items[rng.integers(len(items))]


def mutate(rng, data, is_text=True):
    """One to a few changes, which favour the start, where the headers are."""
    for _ in range(rng.geometric(0.6)):
        at = int(len(data) * rng.random() ** pick(rng, [1, 1, 3]))
        end, kind = at + rng.geometric(pick(rng, [0.5, 0.02])), rng.integers(8 if is_text else 6)
        if kind < 2:
            data = data[:at] + rng.bytes(1) + data[at + 1 :]
        elif kind == 2:
            word = pick(rng, WORDS)[: None if is_text else 4]
            data = data[:at] + word + data[at + len(word) * (not is_text) :]
        elif kind == 3:
            data = data[:at] + pick(rng, [b"", data[end:]])
        elif kind == 4:
            data = data[:end] + data[at:]
        elif kind == 5 and at < len(data):
            data = data[:at] + bytes([data[at] ^ 1 << rng.integers(8)]) + data[at + 1 :]
        elif word := re.compile(rb"[\w.]+").search(data, at):
            data = data[: word.start()] + pick(rng, WORDS) + data[word.end() :]
    return data


def spoil(rng, values, chance=0.3):
    """Sometimes with extreme values, of another type, or laid out otherwise."""
    values = np.array(values)
    if values.size and rng.random() < chance:
        values = values.astype(float)
        values.flat[rng.integers(values.size, size=rng.geometric(0.5))] = pick(rng, NUMBERS)
    if rng.random() < chance:
        with np.errstate(all="ignore"):
            values = values.astype(pick(rng, ["f4", ">f8", "i1", "u2", "i8", "?"]))
    if values.ndim and rng.random() < chance:
        values = pick(
            rng, [np.asfortranarray(values), values[::-1], values.repeat(2, -1)[..., ::2]]
        )
    return values[1:] if values.ndim and rng.random() < chance / 10 else values


def size(rng, most):
    """Small sizes and the edges of vectors and words are the likeliest."""
    return min(pick(rng, [0, 1, 2, 3, 7, 8, 9, 31, 33, 64, 129, rng.integers(most + 1)]), most)
