"""From statistics to p-values, which travel as natural logarithms."""

import numpy as np

from libc.math cimport M_PI, atan2, exp, log, tan

from seqassoc cimport cython_api as kernels

cdef double USUAL_CAP = 0.99
cdef double DAVIES_ACCURACY = 1e-9
cdef long DAVIES_TERMS = 10_000_000


cdef tuple mixture_tail(double q, weights, df, str tail):
    """log P(sum of weights x chi2(df) > q), and the method that gave it.

    Davies' method hands over to the contour after a fault, or if its error could pass 1% of p.
    """
    cdef const double[::1] weight = weights, freedom = df
    cdef kernels.seqassoc_form form = [weight.shape[0], &weight[0], &freedom[0], NULL, 0]
    cdef kernels.seqassoc_davies_result result
    cdef double log_pvalue
    if tail == "davies":
        with nogil:
            kernels.check(kernels.davies(&form, q, DAVIES_TERMS, DAVIES_ACCURACY, &result))
        if result.ifault == 0 and result.sf >= 100 * DAVIES_ACCURACY:
            return log(result.sf), "davies"
    with nogil:
        kernels.check(kernels.log_sf(&form, q, &log_pvalue))
    return log_pvalue, "contour"


cdef tuple chi_square_tail(double statistic, double df, str tail):
    return mixture_tail(statistic, np.ones(1), np.array([df]), tail)


cdef double cauchy_combination(log_pvalues, weights, double cap=0) except? 1:
    """The weights are positive, on any scale. A cap of 0 stands for the usual one."""
    cdef double smallest = min(log_pvalues), scale = sum(weights), total = 0, log_pvalue, weight
    # Here cot(pi p) is 1 / (pi p) to every digit, and p itself may underflow.
    if smallest < -600:
        for log_pvalue, weight in zip(log_pvalues, weights):
            total += weight * exp(smallest - log_pvalue)
        return smallest - log(total / scale)
    for log_pvalue, weight in zip(log_pvalues, weights):
        # Uncapped, a p-value near 1 would erase any signal in the others.
        total += weight / scale / tan(M_PI * min(exp(log_pvalue), cap or USUAL_CAP))
    return log(atan2(1, total) / M_PI)
