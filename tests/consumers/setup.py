from Cython.Build import cythonize
from setuptools import Extension, setup

import seqassoc

include = [seqassoc.get_include()]
cython_consumer = Extension("cython_consumer", ["cython_consumer.pyx"], include_dirs=include)
c_consumer = Extension("c_consumer", ["c_consumer.c"], include_dirs=include)
setup(ext_modules=[*cythonize([cython_consumer]), c_consumer])
