#include "harness/gaps.hpp"

#include <algorithm>
#include <bit>

namespace vmcost::bench {

void Gaps::add(Duration begin, Duration end) {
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

Gaps::Duration Gaps::percentile(double share) const {
  std::uint64_t below = 0;
  for (const Bucket& bucket : buckets_) {
    below += bucket.time;
    if (bucket.count > 0 && static_cast<double>(below) >= share * static_cast<double>(time_)) {
      return Duration(bucket.time / bucket.count);
    }
  }
  return longest();
}

std::vector<std::uint64_t> Gaps::timeline(Duration width, Duration end) const {
  const auto merged = static_cast<std::size_t>(width / bin_width());
  std::vector<std::uint64_t> timeline(std::min(static_cast<std::size_t>(end / width) + 1, bin_count));
  for (std::size_t i = 0; i < bin_count && i / merged < timeline.size(); ++i) {
    timeline[i / merged] = std::max(timeline[i / merged], bins_[i]);
  }
  return timeline;
}

}  // namespace vmcost::bench
