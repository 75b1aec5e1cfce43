#include "distance/distance.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "bindings/bindings.hpp"
#include "common/errors.hpp"

namespace seqassoc::bindings {
namespace {

// From a SciPy matrix in canonical CSR form.
struct HeldSparse {
  template <typename T>
  using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
  Array<Index> start;
  Array<std::int32_t> column;
  Doubles value;
  Sparse view;

  HeldSparse(py::handle object, const char* name)
      : start(object.attr("indptr")),
        column(object.attr("indices")),
        value(as_doubles(object.attr("data"), name)) {
    const Index columns = py::tuple(object.attr("shape"))[1].cast<Index>();
    const Index *first = start.data(), *last = first + start.size();
    require(start.size() > 0 && *first == 0 && std::is_sorted(first, last) &&
                last[-1] <= std::min(column.size(), value.size()),
            "a sparse matrix has a broken indptr");
    view = {start.size() - 1, columns, first, column.data(), value.data()};
  }
};

// The system may grant more memory than it has, and kill the process when it is touched.
void refuse_if_too_large(double values) {
  const double gigabytes = values * sizeof(double) / 1e9;
  if (gigabytes < 0.1) return;
  const double installed = 1e-9 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (gigabytes <= installed) return;
  char message[200];
  std::snprintf(message, sizeof message,
                "the result needs %.1f GB and this machine has %.1f GB; "
                "seqassoc.distance.cdist_blocks gives it piece by piece",
                gigabytes, installed);
  PyErr_SetString(PyExc_MemoryError, message);
  throw py::error_already_set();
}

// `columns` is empty for the condensed form.
py::array make_output(py::handle out, Index rows, std::optional<Index> columns) {
  const double values = columns ? 1.0 * rows * *columns : 0.5 * rows * (rows - 1);
  if (out.is_none()) refuse_if_too_large(values);
  require(values < 1e18, "out is too small for the result");
  std::vector<py::ssize_t> shape{static_cast<Index>(values)};
  if (columns) shape = {rows, *columns};
  if (out.is_none()) return py::array_t<double>(shape);

  require(py::isinstance<Doubles>(out), "out must be a C-contiguous float64 array");
  const auto array = py::reinterpret_borrow<py::array>(out);
  require(array.writeable() && reinterpret_cast<std::uintptr_t>(array.data()) % 8 == 0,
          "out must be writeable and aligned");
  require(std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim()),
          "out must have the shape of the result");
  return array;
}

template <typename Held>
py::array distances(py::handle a, py::handle b, bool condensed, double p, py::handle w,
                    py::handle out, int threads) {
  const Held left(a, condensed ? "X" : "XA");
  std::optional<Held> right;
  if (!condensed) right.emplace(b, "XB");
  std::optional<Doubles> weights;
  if (!w.is_none()) {
    weights = as_doubles(w, "w");
    require(weights->ndim() == 1 && weights->size() == left.view.columns,
            "w must have one weight per column");
  }
  py::array result =
      make_output(out, left.view.rows, right ? std::optional(right->view.rows) : std::nullopt);
  double* target = static_cast<double*>(result.mutable_data());
  const Execution execution = interruptible(threads);
  {
    py::gil_scoped_release release;
    distance::distances(left.view, right ? &right->view : nullptr, p,
                        weights ? weights->data() : nullptr, target, execution);
  }
  return result;
}

}  // namespace

void bind_distance(py::module_& module) {
  module.def("dense_distances", distances<HeldMatrix>);
  module.def("sparse_distances", distances<HeldSparse>);
}

}  // namespace seqassoc::bindings
