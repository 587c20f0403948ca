#include "os/activity.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace vmcost::detail {

std::optional<std::uint64_t> thread_faults() noexcept {
  rusage usage{};
  if (getrusage(RUSAGE_THREAD, &usage) != 0) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt);
}

Interrupts interrupts_on(std::span<const int> cpus, const SystemFiles& files) {
  const std::string table = files.text("/proc/interrupts").value_or("");
  const auto lines = fields(table, "\n");
  // Rows are found by their description, because their labels differ between architectures.
  const auto total = [&](std::string_view description) -> std::optional<std::uint64_t> {
    const auto row = std::ranges::find_if(lines, [&](std::string_view line) { return line.ends_with(description); });
    if (row == lines.end()) {
      return std::nullopt;
    }
    const auto headings = fields(lines.front());
    const auto cells = fields(*row);
    std::uint64_t sum = 0;
    for (const int cpu : cpus) {
      const auto heading = std::ranges::find(headings, "CPU" + std::to_string(cpu));
      const auto column = static_cast<std::size_t>(heading - headings.begin()) + 1;
      const auto count = heading != headings.end() && column < cells.size() ? to_number(cells[column]) : std::nullopt;
      if (!count) {
        return std::nullopt;
      }
      sum += *count;
    }
    return sum;
  };
  return {total("TLB shootdowns"), total("Function call interrupts")};
}

std::optional<std::chrono::nanoseconds> RunQueueClock::waited() const {
  const std::string text = file_.contents().value_or("");
  const auto words = fields(text);
  // The third field counts turns on a CPU. It stays 0 on a kernel that keeps no such statistics.
  const auto waited = words.size() == 3 && words[2] != "0" ? to_number(words[1]) : std::nullopt;
  return waited ? std::optional(std::chrono::nanoseconds(*waited)) : std::nullopt;
}

}  // namespace vmcost::detail
