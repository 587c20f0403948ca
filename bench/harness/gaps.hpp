#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

namespace vmcost::bench {

/// The durations of a bystander's back-to-back operations. It has a fixed size, so recording takes no lock and no
/// fault.
class Gaps {
 public:
  using Duration = std::chrono::nanoseconds;

  /// Both are measured from the start of the watch.
  void add(Duration begin, Duration end);

  std::uint64_t count() const { return count_; }
  Duration longest() const { return Duration(longest_); }

  /// Weighted by time: this `share` of the watch was spent in operations no longer than the result, to within 1/16.
  /// One long stall among many quick operations is what a request arriving at a random moment would meet.
  Duration percentile(double share) const;

  /// The width of the timeline's bins, which doubles whenever the watch outgrows them.
  Duration bin_width() const { return Duration(std::int64_t{1} << bin_shift_); }
  /// The longest operation that overlapped each bin up to `end`. `width` is a power of two, and at least bin_width().
  std::vector<std::uint64_t> timeline(Duration width, Duration end) const;

 private:
  static constexpr unsigned precision_bits = 4;
  static constexpr std::size_t bin_count = 64;

  struct Bucket {
    std::uint64_t count = 0;
    std::uint64_t time = 0;
  };

  std::array<Bucket, std::size_t{64} << precision_bits> buckets_{};
  std::array<std::uint64_t, bin_count> bins_{};
  unsigned bin_shift_ = 6;
  std::uint64_t count_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace vmcost::bench
