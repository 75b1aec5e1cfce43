"""Tail probabilities of the reference forms with p > 1e-10, from the folder in SEQASSOC_DATA.

A group's times are totals over the forms, which the hardest ones dominate. The median time of one
form is printed with `-s`, and saved in each benchmark's extra_info.
"""

import json
import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from fastlmmclib.quadform import qf

from seqassoc import quadform
from seqassoc.compat.fastlmmclib.quadform import qf as adapter

METHODS = {
    "sf": lambda form, acc: partial(quadform.sf, *form),
    "davies": lambda form, acc: partial(quadform.davies, *form, 10**6, acc),
    "qf adapter": lambda form, acc: partial(adapter, *form, 10**6, acc),
    "fastlmmclib": lambda form, acc: partial(qf, *form, 10**6, acc),
}


@pytest.fixture(scope="module")
def forms(size):
    if "SEQASSOC_DATA" not in os.environ:
        pytest.skip("SEQASSOC_DATA is not set")
    cases = json.loads((Path(os.environ["SEQASSOC_DATA"]) / "quadratic_forms.json").read_text())
    types = {"weights": float, "df": np.int32, "noncentrality": float}
    return [
        ((c["q"], *(np.array(c[k], t) for k, t in types.items()), c["sigma"]), 10 ** c["log10_sf"])
        for c in cases[: size(len(cases))]
        if c["log10_sf"] > -10
    ]


def best_time(call):
    times = []
    while len(times) < 50 and sum(times) < 0.01:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


@pytest.mark.parametrize("who", METHODS)
@pytest.mark.parametrize("acc", [1e-4, 1e-6, 1e-9])
def test_tails(measure, benchmark, forms, acc, who):
    calls = [METHODS[who](form, acc) for form, _ in forms]
    results = measure(f"tail probabilities, acc = {acc}", lambda: [call() for call in calls])
    median = benchmark.extra_info["median per form"] = np.median(list(map(best_time, calls)))
    print(f"\n{who}, acc = {acc}: median {1e6 * median:.2f} us per form")
    for result, (_, expected) in zip(results, forms, strict=True):
        pvalue, fault = (result, 0) if who == "sf" else result[:2]
        assert fault or pvalue == pytest.approx(expected, abs=2 * acc)
