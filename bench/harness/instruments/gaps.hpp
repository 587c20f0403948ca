#pragma once

#include <algorithm>
#include <array>
#include <bit>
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

inline void Gaps::add(Duration begin, Duration end) {
  const auto from = static_cast<std::uint64_t>(begin.count());
  const auto to = static_cast<std::uint64_t>(end.count());
  const std::uint64_t length = to - from;
  ++count_;
  time_ += length;
  longest_ = std::max(longest_, length);

  // Buckets are numbered as floating-point values are: by the exponent, then by the leading bits.
  const auto dropped = static_cast<std::uint64_t>(std::bit_width(length >> (precision_bits + 1)));
  Bucket& bucket = buckets_[(dropped << precision_bits) + (length >> dropped)];
  ++bucket.count;
  bucket.time += length;

  for (; (to >> bin_shift_) >= bin_count; ++bin_shift_) {
    for (std::size_t i = 0; i < bin_count; ++i) {
      bins_[i] = i < bin_count / 2 ? std::max(bins_[2 * i], bins_[(2 * i) + 1]) : 0;
    }
  }
  for (std::size_t i = from >> bin_shift_; i <= to >> bin_shift_; ++i) {
    bins_[i] = std::max(bins_[i], length);
  }
}

inline Gaps::Duration Gaps::percentile(double share) const {
  std::uint64_t below = 0;
  for (const Bucket& bucket : buckets_) {
    below += bucket.time;
    if (bucket.count > 0 && static_cast<double>(below) >= share * static_cast<double>(time_)) {
      return Duration(bucket.time / bucket.count);
    }
  }
  return longest();
}

inline std::vector<std::uint64_t> Gaps::timeline(Duration width, Duration end) const {
  const auto merged = static_cast<std::size_t>(width / bin_width());
  std::vector<std::uint64_t> timeline(std::min(static_cast<std::size_t>(end / width) + 1, bin_count));
  for (std::size_t i = 0; i < bin_count && i / merged < timeline.size(); ++i) {
    timeline[i / merged] = std::max(timeline[i / merged], bins_[i]);
  }
  return timeline;
}

}  // namespace vmcost::bench
