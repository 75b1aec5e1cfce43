#pragma once

#include "common/execution.hpp"

namespace seqassoc::quadform {

// P(Q > q) to absolute accuracy `accuracy`, in at most `max_terms` terms. Trouble is reported in
// the result's fault code, bad parameters included.
seqassoc_davies_result davies(const seqassoc_form& form, double q, Index max_terms, double accuracy,
                              const Execution& execution = {});

}  // namespace seqassoc::quadform
