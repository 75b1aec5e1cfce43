// Elementary functions on whole registers, right to a few units in the last place. Each reduces
// its argument and sums a Taylor series, cut where the next term is below 2e-16.

constexpr double kLn2 = 0.693147180559945309417;
constexpr double kHalfPi = kPi / 2;
// Adding this rounds a double to an integer and leaves that integer in the low bits.
constexpr double kRounder = 0x1.8p52;

// Coefficients sign^k / (first + stride k), or the factorial of that divisor.
template <int size>
constexpr std::array<double, size> series(int first, int stride, int sign, bool factorial) {
  std::array<double, size> coefficients{};
  for (int k = 0, term_sign = 1; k < size; ++k, term_sign *= sign) {
    const int order = first + stride * k;
    double divisor = order > 0 ? order : 1;
    for (int i = 2; factorial && i < order; ++i) divisor *= i;
    coefficients[k] = term_sign / divisor;
  }
  return coefficients;
}

// Even and odd terms form two chains, which halves the latency of Horner's rule.
template <std::size_t size>
SEQASSOC_INLINE Vec polynomial(Vec x, const std::array<double, size>& coefficients) {
  static_assert(size % 2 == 0);
  const Vec square = x * x;
  Vec even = splat(coefficients[size - 2]), odd = splat(coefficients[size - 1]);
#pragma GCC unroll 16
  for (int k = size - 4; k >= 0; k -= 2) {
    even = even * square + coefficients[k];
    odd = odd * square + coefficients[k + 1];
  }
  return even + x * odd;
}

// Exact for integers below 2^51.
SEQASSOC_INLINE Vec to_double(Bits n) { return from_bits(n + bits(splat(kRounder))) - kRounder; }

// For |x| <= 708. With 12 terms the error is 1e-14.
template <int terms = 14>
SEQASSOC_INLINE Vec exp_in_range(Vec x) {
  static constexpr auto coefficients = series<terms>(0, 1, 1, true);
  // ln 2 in two parts; the first has so few bits that its product with k is exact.
  constexpr double ln2_head = 0x1.62e42feep-1, ln2_rest = 0x1.a39ef35793c76p-33;
  const Vec rounded = x * (1 / kLn2) + kRounder, k = rounded - kRounder;
  const Vec reduced = x - k * ln2_head - k * ln2_rest;
  return from_bits(bits(polynomial(reduced, coefficients)) + (bits(rounded) << 52));
}

SEQASSOC_INLINE Vec exp(Vec x) {
  const Vec outside = x < 0 ? Vec{} : x * std::numeric_limits<double>::infinity();
  return abs(x) <= 708 ? exp_in_range(x) : outside;
}

// For positive, finite, normal x. Zero and subnormal numbers give about -709. With 8 terms the
// error is 1e-14.
template <int terms = 10>
SEQASSOC_INLINE Vec log(Vec x) {
  static constexpr auto coefficients = series<terms>(1, 2, 1, false);
  const Bits offset = bits(splat(1)) - bits(splat(0.70710678118654752));
  const Bits biased_exponent = (bits(x) + offset) >> 52;
  const Vec mantissa = from_bits(bits(x) - (biased_exponent << 52) + bits(splat(1)));
  const Vec s = (mantissa - 1) / (mantissa + 1);
  return (to_double(biased_exponent) - 1023) * kLn2 + 2 * s * polynomial(s * s, coefficients);
}

SEQASSOC_INLINE Vec log1p(Vec x) {
  const Vec rounded = 1 + x;
  return log(rounded) + (x - (rounded - 1)) / rounded;
}

// For x >= 0 and exponent > 0; infinity and NaN pass through.
SEQASSOC_INLINE Vec pow(Vec x, double exponent) {
  const Vec power = x > 0 ? exp(exponent * log(x)) : x;
  return x <= std::numeric_limits<double>::max() ? power : x;
}

// The argument of x + iy for y >= 0, in [0, pi].
SEQASSOC_INLINE Vec upper_angle(Vec x, Vec y) {
  static constexpr auto coefficients = series<20>(1, 2, -1, false);
  const Vec small = min(abs(x), y), large = max(abs(x), y);
  const auto past_eighth = small > 0.41421356237309505 * large;  // tan(pi / 8)
  const Vec t = (past_eighth ? small - large : small) / (past_eighth ? small + large : large);
  Vec angle = t * polynomial(t * t, coefficients) + (past_eighth ? splat(kPi / 4) : Vec{});
  angle = y > abs(x) ? kHalfPi - angle : angle;
  return x < 0 ? kPi - angle : angle;
}

struct Complex {
  Vec re, im;
};

SEQASSOC_INLINE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

SEQASSOC_INLINE Vec norm(Complex z) { return z.re * z.re + z.im * z.im; }

// cos + i sin. The error grows with the angle as the angle's own rounding does.
SEQASSOC_INLINE Complex unit(Vec angle) {
  static constexpr auto cosine_terms = series<10>(0, 2, -1, true);
  static constexpr auto sine_terms = series<8>(1, 2, -1, true);
  const Vec quarters = angle * (1 / kHalfPi), rounded = quarters + kRounder;
  const Vec x = (quarters - (rounded - kRounder)) * kHalfPi;
  const Vec cosine = polynomial(x * x, cosine_terms), sine = x * polynomial(x * x, sine_terms);
  const Bits odd = -(bits(rounded) & 1), half_turn = (bits(rounded) & 2) << 62;
  return {from_bits(((bits(-sine) & odd) | (bits(cosine) & ~odd)) ^ half_turn),
          from_bits(((bits(cosine) & odd) | (bits(sine) & ~odd)) ^ half_turn)};
}
