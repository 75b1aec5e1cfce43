#include "bindings/bindings.hpp"
#include "common/errors.hpp"
#include "simd/levels.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace seqassoc;
  namespace py = pybind11;

  module.attr("simd_level") = simd().name;
  py::list supported;
  for (const SimdLevel* level : supported_levels()) supported.append(level->name);
  module.attr("supported_simd_levels") = py::tuple(supported);

  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const NotConverged& error) {
      PyErr_SetString(PyExc_ArithmeticError, error.what());
    }
  });

  bindings::bind_c_api(module);
  bindings::bind_calibration(module);
  bindings::bind_distance(module);
  bindings::bind_posterior(module);
  bindings::bind_quadform(module);
}
