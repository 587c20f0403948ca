// Sizes, durations and counts: as users type them, as case names spell them, and as tables show them.
// No function here depends on the locale. The parsers throw InputError.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace vmcost::support {

/// `64M`, `64MiB`, `64mb`, `1.5G` or plain bytes. Every unit is binary, and a fraction of a byte is dropped.
std::uint64_t parse_size(std::string_view text);

/// A number and one of `ns`, `us`, `ms`, `s`, `m` or `min`, `h`. Only 0 may go without a unit.
std::chrono::nanoseconds parse_duration(std::string_view text);

std::uint64_t parse_count(std::string_view text);

/// The largest unit that is exact: `1GiB`, `1536MiB`, `100B`.
std::string exact_size(std::uint64_t bytes);

/// The largest unit up to seconds that is exact: `100us`, `0ns`.
std::string exact_duration(std::chrono::nanoseconds duration);

/// Three significant digits: `1.50 GiB`.
std::string readable_size(double bytes);

/// Three significant digits: `41.2 ms`.
std::string readable_time(double nanoseconds);

}  // namespace vmcost::support
