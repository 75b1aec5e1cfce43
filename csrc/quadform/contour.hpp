#pragma once

#include "quadform/form.hpp"

namespace seqassoc::quadform {

// Natural logarithms of P(Q > q) and P(Q <= q), each to relative accuracy.
struct LogTails {
  double upper, lower;
};

LogTails log_tails(const Form& form, double q);

}  // namespace seqassoc::quadform
