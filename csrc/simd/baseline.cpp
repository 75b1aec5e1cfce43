#define SEQASSOC_LEVEL baseline
#define SEQASSOC_LANES 2
#include "simd/compile_level.hpp"
