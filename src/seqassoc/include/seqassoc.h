/* The compiled interface of seqassoc: plain types and one table of functions.
 *
 * Every function is thread-safe, needs no GIL and returns a seqassoc_status. A later version may
 * append functions to the table; it never alters a released function or struct. */
#ifndef SEQASSOC_H
#define SEQASSOC_H

#include <stdint.h>

#define SEQASSOC_API_VERSION 1
#define SEQASSOC_CAPSULE "seqassoc._core._api"

typedef enum {
  SEQASSOC_OK = 0,
  SEQASSOC_BAD_ARGUMENT = 1,
  SEQASSOC_NO_MEMORY = 2,
  SEQASSOC_NOT_CONVERGED = 3
} seqassoc_status;

typedef enum {
  SEQASSOC_FLOAT64 = 0,
  SEQASSOC_FLOAT32 = 1,
  SEQASSOC_INT8 = 2,
  SEQASSOC_UINT8 = 3,
  SEQASSOC_INT16 = 4,
  SEQASSOC_UINT16 = 5,
  SEQASSOC_INT32 = 6,
  SEQASSOC_INT64 = 7
} seqassoc_type;

/* Samples are rows. Strides are in bytes; a stride of 0 repeats a value. */
typedef struct {
  const void* data;
  seqassoc_type type;
  int64_t rows, columns;
  int64_t row_stride, column_stride;
} seqassoc_matrix;

/* Compressed sparse rows; columns increase within a row. */
typedef struct {
  int64_t rows, columns;
  const int64_t* row_start; /* rows + 1 offsets */
  const int32_t* column;
  const double* value;
} seqassoc_sparse;

/* Q = sum of weights[j] * chi-square(df[j], noncentrality[j]) + sigma * N(0, 1). */
typedef struct {
  int64_t size;
  const double* weights;
  const double* df;            /* NULL: all 1 */
  const double* noncentrality; /* NULL: all 0 */
  double sigma;
} seqassoc_form;

typedef struct {
  double sf; /* NaN after fault 1, 3 or 4 */
  int ifault;
  double trace[7];
} seqassoc_davies_result;

typedef struct {
  int version;
  const char* (*status_message)(seqassoc_status status);

  /* The natural logarithm of P(Q > q), to relative accuracy. */
  seqassoc_status (*log_sf)(const seqassoc_form* form, double q, double* out);
  /* P(Q > q) to absolute accuracy acc, within lim terms. */
  seqassoc_status (*davies)(const seqassoc_form* form, double q, int64_t lim, double acc,
                            seqassoc_davies_result* out);

  /* Weighted p-norm distances; weights may be NULL. pdist writes the rows (rows - 1) / 2 pairs
   * i < j in row order, and cdist a row-major a->rows x b->rows matrix. */
  seqassoc_status (*pdist)(const seqassoc_matrix* x, double p, const double* weights, double* out);
  seqassoc_status (*cdist)(const seqassoc_matrix* a, const seqassoc_matrix* b, double p,
                           const double* weights, double* out);
  seqassoc_status (*pdist_sparse)(const seqassoc_sparse* x, double p, const double* weights,
                                  double* out);

  /* Likelihoods are stored as sites x 3 x samples, scaled so that each triple's largest is 1.
   * A middle value of exactly 0 marks a haploid sample. */
  seqassoc_status (*likelihoods_from_read_counts)(const seqassoc_matrix* ref,
                                                  const seqassoc_matrix* alt, double error,
                                                  double* out);
  /* These two take one site's 3 x samples likelihoods. */
  seqassoc_status (*allele_frequency)(const double* site, int64_t samples, double* out);
  seqassoc_status (*moments)(const double* site, int64_t samples, double frequency, double* mean,
                             double* variance);
} seqassoc_api;

#ifdef Py_PYTHON_H
/* Call once, holding the GIL. Returns NULL with an exception set on failure. */
static inline const seqassoc_api* seqassoc_import(void) {
  /* PyCapsule_Import loads only the top package, which leaves its submodules unloaded. */
  PyObject* core = PyImport_ImportModule("seqassoc._core");
  if (!core) return NULL;
  Py_DECREF(core);
  const seqassoc_api* api = (const seqassoc_api*)PyCapsule_Import(SEQASSOC_CAPSULE, 0);
  if (api && api->version < SEQASSOC_API_VERSION) {
    PyErr_Format(PyExc_ImportError, "built for seqassoc API version %d, but %d is installed",
                 SEQASSOC_API_VERSION, api->version);
    return NULL;
  }
  return api;
}
#endif

#endif
