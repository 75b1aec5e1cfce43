#include <chrono>
#include <optional>

#include "bindings/bindings.hpp"
#include "common/errors.hpp"

namespace seqassoc::bindings {
namespace {

std::optional<seqassoc_type> kernel_type(const py::dtype& type) {
  if (type.byteorder() != '=' && type.byteorder() != '|') return std::nullopt;
  const char kind = type.kind();
  const auto size = type.itemsize();
  if (kind == 'f' && size == 8) return SEQASSOC_FLOAT64;
  if (kind == 'f' && size == 4) return SEQASSOC_FLOAT32;
  if (kind == 'i' && size == 1) return SEQASSOC_INT8;
  if (kind == 'i' && size == 2) return SEQASSOC_INT16;
  if (kind == 'i' && size == 4) return SEQASSOC_INT32;
  if (kind == 'i' && size == 8) return SEQASSOC_INT64;
  if ((kind == 'u' || kind == 'b') && size == 1) return SEQASSOC_UINT8;
  if (kind == 'u' && size == 2) return SEQASSOC_UINT16;
  return std::nullopt;
}

[[noreturn]] void refuse(const char* name) {
  throw py::type_error(std::string(name) + " must hold real numbers in a regular shape");
}

py::array as_real_array(py::handle object, const char* name) {
  if (object.is_none()) refuse(name);
  const py::array array = py::array::ensure(object);
  if (!array || std::string_view("fiubO").find(array.dtype().kind()) == std::string_view::npos) {
    refuse(name);
  }
  return array;
}

}  // namespace

Doubles as_doubles(py::handle object, const char* name) {
  // The aligned flag matters for views into packed records.
  using Aligned = py::array_t<double, py::array::c_style | py::array::forcecast |
                                          py::detail::npy_api::NPY_ARRAY_ALIGNED_>;
  Aligned values = Aligned::ensure(as_real_array(object, name));
  if (!values) refuse(name);
  return py::reinterpret_steal<Doubles>(values.release());
}

py::array as_readable(py::handle object, const char* name) {
  const py::array array = as_real_array(object, name);
  return kernel_type(array.dtype()) ? array : as_doubles(array, name);
}

HeldMatrix::HeldMatrix(py::handle object, const char* name) : array(as_readable(object, name)) {
  if (array.ndim() != 2) {
    throw py::value_error(std::string(name) + " must have 2 dimensions, not " +
                          std::to_string(array.ndim()));
  }
  view = matrix_view(array);
}

Matrix matrix_view(const py::array& array) {
  return {array.data(),     *kernel_type(array.dtype()),
          array.shape(0),   array.shape(1),
          array.strides(0), array.strides(1)};
}

Execution interruptible(int threads) {
  require(threads >= 1, "threads must be at least 1");
  using Clock = std::chrono::steady_clock;
  // Taking the GIL can mean a wait of 5 ms behind another thread, so it is done seldom.
  return {threads, [due = Clock::time_point{}]() mutable {
            const Clock::time_point now = Clock::now();
            if (now < due) return;
            const bool first_call = due == Clock::time_point{};
            due = now + std::chrono::milliseconds(100);
            if (first_call) return;
            py::gil_scoped_acquire gil;
            if (PyErr_CheckSignals()) throw py::error_already_set();
          }};
}

}  // namespace seqassoc::bindings
