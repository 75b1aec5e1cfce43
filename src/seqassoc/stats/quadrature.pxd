cdef tuple gauss_rule(points, masses, int most_nodes)
