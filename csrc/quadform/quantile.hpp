#pragma once

#include "quadform/form.hpp"

namespace seqassoc::quadform {

// The q with P(Q > q) = probability; NaN unless the probability is in [0, 1].
double upper_quantile(const Form& form, double probability);

}  // namespace seqassoc::quadform
