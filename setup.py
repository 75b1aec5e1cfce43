"""Builds the C++ kernels once, as seqassoc._core, and the Cython modules that call them."""

import multiprocessing
import os
from pathlib import Path

from Cython.Build import cythonize
from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import Extension, setup

INCLUDE = "src/seqassoc/include"
# Without errno, sqrt compiles to one instruction. No flag here relaxes IEEE arithmetic.
FLAGS = ["-O3", "-g0", "-fno-math-errno"]
# Unlike CFLAGS, these come last, so they can lower the optimisation for a check.
FLAGS += os.environ.get("SEQASSOC_CFLAGS", "").split()
CORES = min(os.cpu_count() or 1, 8)


def files(folder: str, pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path(folder).rglob(pattern))


core = Pybind11Extension(
    "seqassoc._core",
    files("csrc", "*.cpp"),
    depends=files("csrc", "*.hpp") + files(INCLUDE, "*.h"),
    include_dirs=["csrc", INCLUDE],
    cxx_std=17,
    extra_compile_args=[*FLAGS, "-ffp-contract=fast", "-pthread"],
    extra_link_args=["-pthread"],
)

cython_modules = cythonize(
    [Extension("*", ["src/**/*.pyx"], include_dirs=[INCLUDE], extra_compile_args=FLAGS)],
    build_dir="build/cython",
    include_path=["src"],
    # A worker that is not forked would run this file again.
    nthreads=CORES if multiprocessing.get_start_method() == "fork" else 0,
    compiler_directives={
        "language_level": 3,
        "boundscheck": False,
        "wraparound": False,
        "cdivision": True,
        "annotation_typing": False,
    },
)

ParallelCompile().install()
setup(
    ext_modules=[core, *cython_modules],
    options={"build_ext": {"parallel": CORES}},
)
