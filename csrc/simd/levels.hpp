// The inner loops live in the *_lanes.hpp files, written once on compiler vector extensions.
// baseline.cpp, avx2.cpp and avx512.cpp each compile them for one instruction set and expose a
// table; the rest of csrc/ is ordinary code that calls through the table chosen here.
#pragma once

#include <vector>

#include "calibration/loops.hpp"
#include "distance/loops.hpp"
#include "posterior/loops.hpp"
#include "quadform/loops.hpp"

namespace seqassoc {

struct SimdLevel {
  const char* name;
  calibration::Loops calibration;
  distance::Loops distance;
  posterior::Loops posterior;
  quadform::Loops quadform;
};

// The levels that this CPU runs, narrowest first.
std::vector<const SimdLevel*> supported_levels();

// The widest of them, or the one that the environment variable SEQASSOC_SIMD names.
const SimdLevel& simd();

}  // namespace seqassoc
