// The error bounds behind Davies' method (Applied Statistics 29, 1980). Each takes `variance`, that
// of the normal term: sigma^2 plus whatever convergence factors have added.
#pragma once

#include <vector>

#include "quadform/form.hpp"

namespace seqassoc::quadform {

// P(Q > point + x) is at most error * exp(-rate x), for x of either sign.
struct TailBound {
  double point, rate;
};

class DaviesBounds {
 public:
  explicit DaviesBounds(const Form& form);

  // A point past which the inversion integral holds at most `error`.
  double truncation_point(double variance, double error, double guess);

  // The upper tail of Q (side = 1) or of -Q (side = -1).
  TailBound tail_bound(int side, double variance, double error);

  // Adding a normal variable of variance tau^2 moves P(Q > x) by at most tau^2 times this. With a
  // period, it bounds the sum over x and the points beyond it that lie whole periods away.
  double smoothing_cost(double x, double period = 0);

  Index evaluations = 0;

 private:
  double log_truncation_error(double u, double variance);

  const Form& form_;
  const Form mirror_;
  std::vector<std::size_t> by_size_;  // terms in order of rising |weight|
  std::vector<double> work_;
};

}  // namespace seqassoc::quadform
