/* An outside C extension that calls seqassoc through the table of functions. */
#include <Python.h>
#include <stddef.h>

#include "seqassoc.h"

/* What version 1 released must keep its place. */
_Static_assert(offsetof(seqassoc_api, log_sf) == 16 && offsetof(seqassoc_api, moments) == 72, "");
_Static_assert(sizeof(seqassoc_matrix) == 48 && sizeof(seqassoc_sparse) == 40, "");
_Static_assert(sizeof(seqassoc_form) == 40 && sizeof(seqassoc_davies_result) == 72, "");

static const seqassoc_api* api;

static PyObject* chi_square_log_sf(PyObject* module, PyObject* arguments) {
  double q, df, weight = 1, log_p;
  if (!PyArg_ParseTuple(arguments, "dd", &q, &df)) return NULL;
  const seqassoc_form form = {1, &weight, &df, NULL, 0};
  const seqassoc_status status = api->log_sf(&form, q, &log_p);
  if (status != SEQASSOC_OK)
    return PyErr_Format(PyExc_ValueError, "%s", api->status_message(status));
  return PyFloat_FromDouble(log_p);
}

static PyMethodDef methods[] = {{"chi_square_log_sf", chi_square_log_sf, METH_VARARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "c_consumer", NULL, -1, methods};

PyMODINIT_FUNC PyInit_c_consumer(void) {
  api = seqassoc_import();
  return api ? PyModule_Create(&definition) : NULL;
}
