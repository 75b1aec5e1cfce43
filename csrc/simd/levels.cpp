#include "simd/levels.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace seqassoc {

namespace baseline {
extern const SimdLevel level;
}
namespace avx2 {
extern const SimdLevel level;
}
namespace avx512 {
extern const SimdLevel level;
}

std::vector<const SimdLevel*> supported_levels() {
  std::vector<const SimdLevel*> levels{&baseline::level};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    levels.push_back(&avx2::level);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
      levels.push_back(&avx512::level);
    }
  }
#endif
  return levels;
}

static const SimdLevel& choose_level() {
  const auto levels = supported_levels();
  const char* wanted = std::getenv("SEQASSOC_SIMD");
  if (!wanted || !*wanted) return *levels.back();
  std::string names;
  for (const SimdLevel* level : levels) {
    if (std::string(wanted) == level->name) return *level;
    names += std::string(" ") + level->name;
  }
  throw std::invalid_argument("SEQASSOC_SIMD must be one of this CPU's levels:" + names);
}

const SimdLevel& simd() {
  static const SimdLevel& chosen = choose_level();
  return chosen;
}

}  // namespace seqassoc
