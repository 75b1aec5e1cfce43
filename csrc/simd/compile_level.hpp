// Compiles every inner loop for the level that the including file defines.

// Shared headers come before the target pragma. Their inline functions are merged across files by
// the linker, so they must hold only baseline instructions.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "simd/levels.hpp"

#define SEQASSOC_QUOTE(text) #text
#define SEQASSOC_STRING(macro) SEQASSOC_QUOTE(macro)
#define SEQASSOC_PRAGMA(text) _Pragma(SEQASSOC_STRING(text))

#if defined(SEQASSOC_TARGET) && defined(__clang__)
SEQASSOC_PRAGMA(clang attribute push(__attribute__((target(SEQASSOC_TARGET))), apply_to = function))
#elif defined(SEQASSOC_TARGET)
SEQASSOC_PRAGMA(GCC target(SEQASSOC_TARGET))
#endif

namespace seqassoc::SEQASSOC_LEVEL {
namespace {
#include "simd/vector.hpp"

#include "simd/math.hpp"

#include "calibration/calibration_lanes.hpp"
#include "distance/distance_lanes.hpp"
#include "posterior/posterior_lanes.hpp"
#include "quadform/quadform_lanes.hpp"
}  // namespace

extern const SimdLevel level{SEQASSOC_STRING(SEQASSOC_LEVEL), calibration_loops, distance_loops,
                             posterior_loops, quadform_loops};
}  // namespace seqassoc::SEQASSOC_LEVEL

#if defined(SEQASSOC_TARGET) && defined(__clang__)
#pragma clang attribute pop
#endif
