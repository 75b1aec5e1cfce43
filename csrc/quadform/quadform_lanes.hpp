// The integrands of both tail probability methods, with one node in each lane.

// The sum of log(1 - b Re z + i |b| Im z) over slopes b. Every factor turns the product
// anticlockwise by less than pi, so the sign changes of its imaginary part count the half turns.
SEQASSOC_INLINE Complex log_product(const std::vector<double>& slopes, Complex z) {
  if (slopes.empty()) return {Vec{}, Vec{}};
  // Four factors stay in range for |b z| up to 1e70.
  constexpr std::size_t factors_per_rescale = 4;
  Complex product{splat(1), Vec{}};
  Bits half_turns{}, biased_exponents{};
  double bias = 0;
  for (std::size_t first = 0; first < slopes.size(); first += factors_per_rescale, bias += 1023) {
    for (std::size_t j = first; j < std::min(first + factors_per_rescale, slopes.size()); ++j) {
      const Complex next = product * Complex{1 - slopes[j] * z.re, std::abs(slopes[j]) * z.im};
      half_turns += (bits(next.im) ^ bits(product.im)) >> 63;
      product = next;
    }
    const Bits exponent = bits(max(abs(product.re), abs(product.im))) >> 52;
    const Vec rescale = from_bits((2046 - exponent) << 52);
    product = {product.re * rescale, product.im * rescale};
    biased_exponents += exponent;
  }
  const Vec unturned = from_bits(bits(product.re) ^ (bits(product.im) & kSignBit));
  return {0.5 * log(norm(product)) + (to_double(biased_exponents) - bias) * kLn2,
          upper_angle(unturned, abs(product.im)) + kPi * to_double(half_turns)};
}

SEQASSOC_INLINE Complex evaluate(const quadform::Exponent& exponent, Complex z) {
  const Complex positive = log_product(exponent.positive, z);
  const Complex negative = log_product(exponent.negative, z);
  Complex total =
      z * Complex{exponent.linear + exponent.quadratic * z.re, exponent.quadratic * z.im};
  total.re -= 0.5 * (positive.re + negative.re);
  total.im += 0.5 * (positive.im - negative.im);
  for (const auto& [slope, half_df] : exponent.powers) {
    const Vec x = slope * z.re, y = slope * z.im;
    total.re -= 0.5 * half_df * log1p(x * (x - 2) + y * y);
    total.im += std::copysign(half_df, slope) * upper_angle(1 - x, abs(y));
  }
  for (const auto& [slope, gain] : exponent.shifts) {
    const Vec x = slope * z.re, y = slope * z.im, scale = gain / norm({1 - x, y});
    total.re += scale * (x * (1 - x) - y * y);
    total.im += scale * y;
  }
  return total;
}

quadform::NodeBatch contour_nodes(const quadform::Exponent& exponent,
                                  const quadform::Hyperbola& path, double first, double step) {
  quadform::NodeBatch batch;
  for (int k = 0; k < quadform::kNodesPerBatch; k += kLanes) {
    const Vec growth = exp_in_range(first + step * (lane_numbers() + double(k)));
    const Vec cosh = 0.5 * (growth + 1 / growth), sinh = growth - cosh;
    const Complex z{path.scale * path.sine * (cosh - 1), path.scale * path.cosine * sinh};
    const Complex power = evaluate(exponent, z), conjugate_pole{1 + z.re, -z.im};
    const Complex tangent{path.cosine * cosh, -path.sine * sinh};
    const Vec size = exp(power.re) / norm(conjugate_pole);
    const Complex direction = unit(power.im) * tangent * conjugate_pole;
    const Complex value{size * direction.re, size * direction.im};
    store(batch.real + k, value.re);
    store(batch.squared_size + k, norm(value));
  }
  return batch;
}

quadform::InversionSum inversion_sum(const quadform::Exponent& exponent, double step,
                                     double damping, Index first, Index last) {
  Vec value{}, magnitude{};
  for (Index k = first; k < last; k += kLanes) {
    const Vec midpoint = lane_numbers() + (k + 0.5), u = midpoint * step;
    const Complex power = evaluate(exponent, {Vec{}, u});
    Vec size = midpoint < double(last) ? exp(power.re) / midpoint : Vec{};
    if (damping > 0) size *= 1 - exp(-damping * u * u);
    value += size * unit(power.im).im;
    magnitude += size * (1 + abs(power.im));
  }
  return {sum(value), sum(magnitude)};
}

double weighted_log1p_sum(const double* values, const double* weights, Index size) {
  Vec total{};
  for_lanes(size, [&](auto at) { total += at.read(weights) * log1p(at.read(values)); });
  return sum(total);
}

constexpr quadform::Loops quadform_loops{contour_nodes, inversion_sum, weighted_log1p_sum};
