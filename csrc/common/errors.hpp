#pragma once

#include <stdexcept>

namespace seqassoc {

struct NotConverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The message names the argument; Python shows it as a ValueError.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace seqassoc
