// One register of doubles. Included by compile_level.hpp only.

#define SEQASSOC_INLINE inline __attribute__((always_inline))

constexpr int kLanes = SEQASSOC_LANES;
using Vec = double __attribute__((vector_size(8 * kLanes)));
using Bits = std::uint64_t __attribute__((vector_size(8 * kLanes)));

constexpr std::uint64_t kSignBit = 1ull << 63;

SEQASSOC_INLINE Vec splat(double value) { return value - Vec{}; }
SEQASSOC_INLINE Bits bits(Vec x) { return (Bits)x; }
SEQASSOC_INLINE Vec from_bits(Bits x) { return (Vec)x; }
SEQASSOC_INLINE Vec abs(Vec x) { return from_bits(bits(x) & ~kSignBit); }

// As the x86 instructions do, min and max return their second argument if either is NaN.
#if SEQASSOC_LANES == 8
SEQASSOC_INLINE Vec min(Vec a, Vec b) { return _mm512_maskz_min_pd(0xff, a, b); }
SEQASSOC_INLINE Vec max(Vec a, Vec b) { return _mm512_maskz_max_pd(0xff, a, b); }
SEQASSOC_INLINE Vec sqrt(Vec x) { return _mm512_maskz_sqrt_pd(0xff, x); }
#elif SEQASSOC_LANES == 4
SEQASSOC_INLINE Vec min(Vec a, Vec b) { return _mm256_min_pd(a, b); }
SEQASSOC_INLINE Vec max(Vec a, Vec b) { return _mm256_max_pd(a, b); }
SEQASSOC_INLINE Vec sqrt(Vec x) { return _mm256_sqrt_pd(x); }
#else
SEQASSOC_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
SEQASSOC_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
SEQASSOC_INLINE Vec sqrt(Vec x) { return Vec{std::sqrt(x[0]), std::sqrt(x[1])}; }
#endif

SEQASSOC_INLINE Vec load(const double* source) {
  Vec x;
  std::memcpy(&x, source, sizeof x);
  return x;
}

SEQASSOC_INLINE void store(double* target, Vec x) { std::memcpy(target, &x, sizeof x); }

// The first `count` values, then `fill`. Memory past them is not touched.
SEQASSOC_INLINE Vec load_first(const double* source, Index count, double fill) {
#if SEQASSOC_LANES == 8
  return _mm512_mask_loadu_pd(splat(fill), (1u << count) - 1, source);
#elif SEQASSOC_LANES == 4
  const auto wanted = Vec{0, 1, 2, 3} < double(count);
  return wanted ? (Vec)_mm256_maskload_pd(source, (__m256i)wanted) : splat(fill);
#else
  return Vec{source[0], count > 1 ? source[1] : fill};
#endif
}

SEQASSOC_INLINE double sum(Vec x) {
#if SEQASSOC_LANES == 8
  x += (Vec)_mm512_maskz_shuffle_f64x2(0xff, x, x, 0b01001110);  // swaps the halves
  x += (Vec)_mm512_maskz_shuffle_f64x2(0xff, x, x, 0b10110001);  // and the quarters
#elif SEQASSOC_LANES == 4
  x += (Vec)_mm256_permute2f128_pd(x, x, 1);
#endif
  return x[0] + x[1];
}

SEQASSOC_INLINE Vec lane_numbers() {
  constexpr double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(numbers);
}

// A position in parallel arrays. The last one may be short: it reads `fill` past the end.
template <bool whole>
struct Lanes {
  Index first, count;

  SEQASSOC_INLINE Vec read(const double* array, double fill = 0) const {
    return whole ? load(array + first) : load_first(array + first, count, fill);
  }

  SEQASSOC_INLINE void write(double* array, Vec x) const {
    if (whole) return store(array + first, x);
    for (Index lane = 0; lane < count; ++lane) array[first + lane] = x[lane];
  }
};

template <typename Body>
SEQASSOC_INLINE __attribute__((flatten)) void for_lanes(Index size, Body body) {
  Index i = 0;
  for (; i + kLanes <= size; i += kLanes) body(Lanes<true>{i, kLanes});
  if (i < size) body(Lanes<false>{i, size - i});
}
