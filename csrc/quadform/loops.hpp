// What the tail probability methods ask of each SIMD level.
#pragma once

#include <vector>

#include "common/matrix.hpp"

namespace seqassoc {
constexpr double kPi = 3.14159265358979323846;
}

namespace seqassoc::quadform {

// A cumulant generating function in a complex variable z, for Im z >= 0:
//   linear z + quadratic z^2 + sum of (gain b z / (1 - b z) - df / 2 log(1 - b z)) over slopes b.
struct Exponent {
  struct Term {
    double slope, coefficient;
  };
  // Slopes by sign, once per degree of freedom. Their factors are multiplied under one logarithm.
  std::vector<double> positive, negative;
  std::vector<Term> powers;  // large or fractional df, with coefficient df / 2
  std::vector<Term> shifts;  // noncentral terms, with coefficient gain
  double linear = 0, quadratic = 0;

  void add(double slope, double df, double gain);
};

// z(t) = scale (sine (cosh t - 1) + i cosine sinh t).
struct Hyperbola {
  double scale, sine, cosine;
};

constexpr int kNodesPerBatch = 8;

struct NodeBatch {
  double real[kNodesPerBatch], squared_size[kNodesPerBatch];
};

struct InversionSum {
  double value, magnitude;
};

struct Loops {
  // exp(exponent(z)) z' / (i scale (1 + z)) at t = first, first + step, ...
  NodeBatch (*contour_nodes)(const Exponent&, const Hyperbola&, double first, double step);
  // The sum of Im exp(exponent(iu)) / (k + 1/2) at u = (k + 1/2) step, for first <= k < last.
  // With damping > 0, each term is multiplied by 1 - exp(-damping u^2).
  InversionSum (*inversion_sum)(const Exponent&, double step, double damping, Index first,
                                Index last);
  double (*weighted_log1p_sum)(const double* values, const double* weights, Index size);
};

}  // namespace seqassoc::quadform
