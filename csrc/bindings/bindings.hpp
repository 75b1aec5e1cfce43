// The pybind11 layer checks shapes and types, then releases the GIL around a kernel.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <string>

#include "common/execution.hpp"

namespace seqassoc::bindings {

namespace py = pybind11;
using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

void bind_c_api(py::module_& module);
void bind_calibration(py::module_& module);
void bind_distance(py::module_& module);
void bind_posterior(py::module_& module);
void bind_quadform(py::module_& module);

// Both raise an error that names the argument unless it holds real numbers.
Doubles as_doubles(py::handle object, const char* name);
// Keeps the strides, and the type too if the kernels read it.
py::array as_readable(py::handle object, const char* name);

// A view of the first two axes of an array from as_readable.
Matrix matrix_view(const py::array& array);

struct HeldMatrix {
  py::array array;
  Matrix view;

  HeldMatrix(py::handle object, const char* name);
};

// Lets Ctrl-C stop a kernel that runs without the GIL.
Execution interruptible(int threads);

}  // namespace seqassoc::bindings
