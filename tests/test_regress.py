"""The rules and the builds of benchmarks/regress.py. Nothing here is timed."""

import numpy as np
import pytest

pytest.importorskip("benchmarks")
from benchmarks import builds, verdicts


def is_flagged(rng, slower, larger=1):
    """With 3% noise, and one round in ten far off."""
    rounds = []
    while len(rounds) < 3 or (len(rounds) < 12 and verdicts.judge(rounds).is_open):
        noise = np.exp(rng.normal(0, 0.3 if rng.random() < 0.1 else 0.03))
        rounds.append([[1, slower * noise], [1e8, 1e8 * larger]])
    return verdicts.judge(rounds).is_worse


@pytest.mark.parametrize(
    ("slower", "larger", "expected"), [(1, 1, 0), (1.1, 1.1, 0), (1.3, 1, 1), (1, 1.3, 1)]
)
def test_verdicts_hold_under_noise(rng, slower, larger, expected):
    share = np.mean([is_flagged(rng, slower, larger) for _ in range(100)])
    assert share == pytest.approx(expected, abs=0.02)


def test_a_build_touches_only_what_changed(tmp_path):
    files = {"setup.py": b"", "src/a.py": b"1", "src/b.py": b"1", "src/c.py": b"1"}
    source = builds.build(files, tmp_path / "base")
    files.pop("src/c.py")
    copy = builds.build(files | {"src/b.py": b"2"}, tmp_path / "work", tmp_path / "base")
    assert {path.name: path.read_text() for path in copy.iterdir()} == {"a.py": "1", "b.py": "2"}
    assert (copy / "a.py").stat().st_mtime_ns == (source / "a.py").stat().st_mtime_ns
