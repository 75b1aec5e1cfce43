#ifdef __x86_64__
#define SEQASSOC_LEVEL avx2
#define SEQASSOC_LANES 4
#define SEQASSOC_TARGET "avx2,fma"
#include "simd/compile_level.hpp"
#endif
