#include "tool/watch/cure.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include <fmt/format.h>

#include "preload/release/settings.hpp"
#include "preload/watch/work.hpp"
#include "schema/command.hpp"
#include "support/process.hpp"
#include "support/units.hpp"
#include "tool/watch/places.hpp"

namespace vmcost::watch {
namespace {

constexpr std::uint64_t default_release_above = preload::Settings().above_bytes;

struct Cure {
  /// What it does, and its price.
  std::string words;
  /// The allocator to set against the one in use. Empty where only a change to the program helps.
  std::string rival;
};

/// A place, and what decides which cures reach it.
struct Patient {
  const Place& place;
  const Call& call;
  std::string allocator;
  bool has_threads;

  bool uses(std::string_view name) const { return allocator.substr(0, allocator.find(':')) == name; }
  bool has_option(const std::string& name) const { return allocator.find(':' + name + '=') != std::string::npos; }
  std::uint64_t bytes() const { return call.bytes.value_or(0); }
};

/// Whether a process released a like size twice, with the time between to fill it again, which a teardown lacks.
bool refills(Place calls) {
  std::ranges::sort(calls, std::less(), [](const Call* call) { return std::tuple(call->process, call->start); });
  return std::ranges::adjacent_find(calls, [](const Call* one, const Call* next) {
           const auto [least, most] = std::minmax({one->bytes.value_or(0), next->bytes.value_or(0)});
           const bool is_like = most < large_block || least >= most / 2;
           return one->process == next->process && is_like && next->start >= one->start + (2 * one->duration);
         }) != calls.end();
}

std::optional<Cure> keep_memory(const Patient& patient) {
  if (!is_release(patient.call) || !is_allocators_work(patient.call) || !refills(patient.place) ||
      patient.has_option("trim_threshold") || patient.has_option("dirty_decay_ms")) {
    return std::nullopt;
  }
  Cure cure{
      "The program frees this memory and fills it again, so the allocator could keep it. Each process then stays "
      "as large as at its peak."};
  if (patient.uses("jemalloc")) {
    cure.rival = patient.allocator + ":dirty_decay_ms=-1";
    return cure;
  }
  cure.rival = (patient.uses("glibc") ? patient.allocator : "glibc") + ":trim_threshold=-1:mmap_max=0";
  // The arena of any thread but the first is made of heaps of 64 MiB. No larger block fits into one, and glibc unmaps
  // an empty one unless it counts as padding.
  if (patient.has_threads && patient.bytes() >= default_release_above) {
    cure.words += " For blocks this large, glibc's threads must also share one arena and its lock.";
    cure.rival += ":arena_max=1";
  } else if (patient.has_threads) {
    cure.rival += ":top_pad=67108864";
  }
  return cure;
}

std::optional<Cure> defer_release(const Patient& patient) {
  if (!is_release(patient.call) || !patient.has_threads || patient.bytes() < large_block || patient.call.has_release ||
      patient.has_option("release")) {
    return std::nullopt;
  }
  // Half of the size, because the size that an allocator reports is rounded up.
  const std::uint64_t half = patient.bytes() / 2;
  return Cure{
      "A deferred release hands large blocks to a background thread. That takes more CPU time in all, and the "
      "memory goes back later.",
      patient.allocator + ":release=deferred" +
          (half < default_release_above ? ":release_above=" + support::exact_size(std::bit_floor(half)) : "")};
}

std::optional<Cure> huge_pages(const Patient& patient) {
  if (patient.call.name != "fork" || patient.has_option("hugetlb") || patient.has_option("thp")) {
    return std::nullopt;
  }
  return Cure{
      fmt::format("A fork copies the page tables, and posix_spawn does not. Huge pages make the tables far smaller for "
                  "memory that comes from malloc, but they take more memory, and writes after a fork may cost more.{}",
                  patient.call.huge_pages_off
                      ? " This program turns huge pages off for itself, so first change its setting for that."
                      : ""),
      patient.uses("glibc") ? patient.allocator + ":hugetlb=1"
                            : (patient.uses("jemalloc") ? patient.allocator : "jemalloc") + ":thp=always"};
}

/// For a call that no setting reaches.
std::vector<Snippet> change_of_program(const Call& call) {
  if (call.name == "malloc_trim") {
    return {{"The program asks for this trim itself. If it trims less often, it stays larger in between."}};
  }
  if (call.stall && call.name != "fork" && !is_allocators_work(call)) {
    return {
        {fmt::format("The program makes this {} itself, so no allocator can change it. Smaller pieces with pauses "
                     "between them let other threads in, and take longer in all.",
                     call.name)}};
  }
  return {};
}

std::vector<Snippet> trial_of(const std::vector<Cure>& cures, const Patient& patient, const Observation& seen) {
  std::vector<Snippet> advice;
  std::string sides = patient.allocator;
  for (const Cure& cure : cures) {
    advice.push_back({cure.words});
    sides += ',' + cure.rival;
  }
  const auto line = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"vmcost", "ab", "--allocator", sides});
    words.emplace_back("--");
    words.insert(words.end(), seen.command.begin(), seen.command.end());
    return support::shell_line(words);
  };
  if (seen.ending != "exited with code 0") {
    advice.push_back(
        {"A test runs the command many times, so it must end by itself with code 0. For a server, add "
         "--load with the command that loads it."});
  }
  advice.push_back({"Let a figure that the program prints decide, with your own name and pattern in place of these:",
                    line({"--figure", "latency:lower=latency: ([0-9.]+ ?ms)"})});
  namespace metric = schema::command;
  const std::string metrics = fmt::format("{},{},{}", metric::stall, schema::real_time, metric::peak_memory);
  advice.push_back({"If it prints none, this shows only what can be measured from outside:",
                    patient.call.stall ? line({"--metric", metrics}) : line({})});
  return advice;
}

}  // namespace

std::vector<Snippet> advice_for(const Observation& seen) {
  for (const Place& place : slow_places(seen)) {
    const Call& call = *place.front();
    const Patient patient{place, call, seen.allocator.empty() ? call.allocator : seen.allocator,
                          seen.bystanders > 0 && !call.one_thread};
    std::vector<Cure> cures;
    for (const auto cure_for : {keep_memory, defer_release, huge_pages}) {
      if (auto cure = cure_for(patient)) {
        cures.push_back(std::move(*cure));
      }
    }
    // The release library, preloaded by hand, hides which allocator is behind it.
    const bool can_test =
        !seen.command.empty() && !patient.allocator.empty() && !patient.allocator.ends_with(release_library);
    auto advice = can_test && !cures.empty() ? trial_of(cures, patient, seen) : change_of_program(call);
    if (!advice.empty()) {
      return advice;
    }
  }
  return {};
}

}  // namespace vmcost::watch
