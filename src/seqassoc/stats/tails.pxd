cdef tuple mixture_tail(double q, weights, df, str tail)
cdef tuple chi_square_tail(double statistic, double df, str tail)
cdef double cauchy_combination(list log_pvalues) except? 1
cdef dict pvalue_fields(double log_pvalue, str method)
