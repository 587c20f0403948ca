#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

namespace vmcost::bench {

/// Keeps one producer and one consumer in step on a ring of batches, which is full at first. It costs each of them one
/// store and about one load for a whole batch.
class Queue {
 public:
  /// Each waits until the next batch is its side's, and calls `batch`. The ring has `length` batches.
  void consume(std::size_t length, auto batch) { advance(consumed_, produced_, length, batch); }
  void produce(auto batch) { advance(produced_, consumed_, 0, batch); }

  /// For a side that has failed. From now on the other one neither waits nor works.
  void abandon() { abandoned_ = true; }

 private:
  void advance(std::atomic<std::size_t>& own, const std::atomic<std::size_t>& other, std::size_t lead, auto batch) {
    while (own >= other + lead && !abandoned_) {
      std::this_thread::yield();
    }
    if (!abandoned_) {
      batch();
      ++own;
    }
  }

  alignas(128) std::atomic<std::size_t> consumed_ = 0;
  alignas(128) std::atomic<std::size_t> produced_ = 0;
  alignas(128) std::atomic<bool> abandoned_ = false;
};

}  // namespace vmcost::bench
