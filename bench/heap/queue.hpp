#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

namespace vmcost::bench {

/// Keeps one producer and one consumer in step on a ring of batches, which is full at first. It costs each of them one
/// store and about one load for a whole batch.
class Queue {
 public:
  /// Each waits until the next batch is its side's, and calls `batch`. Once one has thrown, both return at once.
  /// The ring has `length` batches.
  void consume(std::size_t length, auto batch) { advance(consumed_, produced_, length, batch); }
  void produce(auto batch) { advance(produced_, consumed_, 0, batch); }

 private:
  void advance(std::atomic<std::size_t>& own, const std::atomic<std::size_t>& other, std::size_t lead, auto batch) try {
    while (own >= other + lead && !broken_) {
      std::this_thread::yield();
    }
    if (!broken_) {
      batch();
      ++own;
    }
  } catch (...) {
    broken_ = true;
    throw;
  }

  alignas(128) std::atomic<std::size_t> consumed_ = 0;
  alignas(128) std::atomic<std::size_t> produced_ = 0;
  alignas(128) std::atomic<bool> broken_ = false;
};

}  // namespace vmcost::bench
