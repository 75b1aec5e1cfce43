cdef tuple mixture_tail(double q, weights, df, str tail)
cdef tuple chi_square_tail(double statistic, double df, str tail)
cdef double cauchy_combination(log_pvalues, weights, double cap=*) except? 1
