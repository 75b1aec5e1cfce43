#ifdef __x86_64__
#define SEQASSOC_LEVEL avx512
#define SEQASSOC_LANES 8
#define SEQASSOC_TARGET "avx2,fma,avx512f,avx512dq"
#include "simd/compile_level.hpp"
#endif
