// How one call runs. Threads are joined before it returns, because a pool would hang after fork.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "common/matrix.hpp"

namespace seqassoc {

struct Execution {
  int threads = 1;
  // Called now and then on the caller's thread; it throws to abandon the work.
  std::function<void()> poll = [] {};
};

// Runs task(0), ..., task(count - 1). Each thread has its own copy of `task`, so a mutable
// lambda's captures serve as scratch space.
template <typename Task>
void for_each_task(Index count, const Execution& execution, Task task) {
  std::atomic<Index> next{0};
  std::exception_ptr failure;
  std::mutex failure_lock;
  auto work = [&](Task own, bool is_caller) {
    try {
      for (Index i = next++; i < count; i = next++) {
        if (is_caller && i > 0) execution.poll();
        own(i);
      }
    } catch (...) {
      next = count;
      std::lock_guard<std::mutex> guard(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  std::vector<std::thread> helpers;
  try {
    for (Index i = 1; i < std::min<Index>(execution.threads, count); ++i) {
      helpers.emplace_back(work, task, false);
    }
  } catch (const std::exception&) {
    // The threads that did start take over the rest.
  }
  work(std::move(task), true);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

inline Index ceil_divide(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace seqassoc
