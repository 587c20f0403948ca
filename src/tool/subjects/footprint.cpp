#include "tool/subjects/footprint.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>

#include <fmt/format.h>

#include "os/words.hpp"
#include "vmcost/os/pages.hpp"

namespace vmcost::tool {

std::chrono::nanoseconds Footprint::sample(const support::Process& command) {
  using namespace std::chrono_literals;
  const std::clock_t cpu_before = std::clock();
  const auto now = std::chrono::steady_clock::now();
  const double seconds = std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  double own = 0;
  double most_shared = 0;
  for (const pid_t process : command.descendants()) {
    double mapped = 0;
    double resident = 0;
    double shared = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident >> shared;
    own += resident - shared;
    most_shared = std::max(most_shared, shared);
    std::error_code hidden;
    by_program_[std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), hidden)] += resident * seconds;
  }
  // A command that has just ended has no size.
  if (own > 0) {
    seconds_ += seconds;
    byte_seconds_ += (own + most_shared) * static_cast<double>(page_size()) * seconds;
  }
  return std::max<std::chrono::nanoseconds>(5ms, 50 * (std::clock() - cpu_before) * 1us);
}

std::optional<double> Footprint::mean_bytes() const {
  return seconds_ > 0 ? std::optional(byte_seconds_ / seconds_) : std::nullopt;
}

std::filesystem::path Footprint::main_program() const {
  const auto largest = std::ranges::max_element(by_program_, {}, [](const auto& entry) { return entry.second; });
  return largest == by_program_.end() ? "" : largest->first;
}

std::optional<double> exact_resident_bytes(const support::Process& command) {
  double bytes = 0;
  for (const pid_t process : command.descendants()) {
    const auto rollup = detail::File::for_reading(fmt::format("/proc/{}/smaps_rollup", process));
    if (!rollup && errno == EACCES) {
      return std::nullopt;
    }
    bytes += static_cast<double>(detail::keyed_number(rollup.contents().value_or(""), "Pss").value_or(0));
  }
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

}  // namespace vmcost::tool
