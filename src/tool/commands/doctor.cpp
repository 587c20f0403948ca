#include <algorithm>
#include <functional>
#include <iostream>
#include <system_error>

#include <fmt/format.h>

#include "os/huge_pages.hpp"
#include "os/mmap_lock.hpp"
#include "support/units.hpp"
#include "text/writers.hpp"
#include "tool/commands/command.hpp"
#include "tool/commands/selection_options.hpp"
#include "tool/runner/distortions.hpp"
#include "tool/subjects/suite.hpp"
#include "tool/views/run_summary.hpp"
#include "vmcost/memory/pretouch.hpp"
#include "vmcost/os/advice.hpp"
#include "vmcost/os/affinity.hpp"
#include "vmcost/sync/fence.hpp"

namespace vmcost::tool {
namespace {

using Programs = std::vector<std::filesystem::path>;
using Facts = std::vector<std::vector<std::string>>;

void print_section(std::string_view title, Facts rows) {
  std::cout << title << '\n'
            << terminal_table({.columns = {{.keep_whole = true}, {}}, .rows = std::move(rows), .indent = 2});
}

Facts machine_rows(const Context& context) {
  Facts rows;
  for (const std::string_view key :
       {"cpu_model", "architecture", "usable_cpus", "cpu_limit", "hypervisor", "kernel", "mitigations", "memory_total",
        "memory_limit", "page_size", "huge_page_size", "thp_enabled", "thp_defrag", "compiler", "build_type",
        "vmcost_version", "benchmark_version"}) {
    if (std::optional<std::string> value = context.find(key); value && !value->empty()) {
      const bool is_size = key.starts_with("memory_") || key.ends_with("_size");
      if (is_size && value->find_first_not_of("0123456789") == std::string::npos) {
        value = support::readable_size(static_cast<double>(support::parse_size(*value)));
      }
      rows.push_back({std::string(key), *value});
    }
  }
  rows.push_back({"programs", support::program_folder()});
  return rows;
}

std::string loaded_text(const Context& context) {
  std::string text =
      fmt::format("{}, {}", allocator_text(context), context.find("allocator_path").value_or("path unknown"));
  if (const auto above = context.find("allocator_release_above")) {
    text += fmt::format("; the release takes blocks from {} on", *above);
  }
  if (const auto limit = context.find("allocator_release_limit")) {
    text += fmt::format(", and lets {} wait", support::readable_size(static_cast<double>(support::parse_size(*limit))));
  }
  return text;
}

std::string outcome_of(const std::function<void()>& attempt, const std::string& success = "yes") {
  try {
    attempt();
    return success;
  } catch (const std::system_error& error) {
    return fmt::format("no: {}", error.what());
  }
}

/// Tries each kernel facility that the suite measures, in this process.
Facts mechanism_rows() {
  const auto advice = [](Advice tried) { return outcome_of([tried] { require(tried); }); };
  const auto no_huge_pages = detail::why_no_huge_pages();
  Facts rows{
      {"pinning threads", outcome_of([] { pin_this_thread(allowed_cpus()); })},
      {"pages:huge", no_huge_pages ? "no: " + *no_huge_pages : "yes"},
      {"MADV_DONTNEED", advice(Advice::dont_need)},
      {"MADV_FREE", advice(Advice::free)},
      {"MADV_POPULATE_READ", advice(Advice::populate_read)},
      {"MADV_POPULATE_WRITE", advice(Advice::populate_write)},
  };
  for (const Named<FenceMethod>& method : names(FenceMethod{})) {
    if (method.value != FenceMethod::local) {
      const auto caveat = why_unsound(method.value);
      const std::string works = caveat ? fmt::format("runs, but is unsound: {}", *caveat) : "yes";
      rows.push_back({"fence " + std::string(method.name), outcome_of([&] { Fence(method.value).issue(); }, works)});
    }
  }
  return rows;
}

/// What each remedy can do on the kernel at hand. It tries the kernel's lock.
Facts remedy_rows() {
  const detail::PurgeLock lock = detail::try_purge_lock();
  const char* const evidence = lock.tried ? "A trial shows" : "No trial was possible, but the kernel's version says";
  const char* const purge =
      lock.taken ? "takes the mmap lock here. It therefore pauses between short turns, so that a waiting thread gets "
                   "in. That shortens the stall, and the release takes longer than a direct one."
                 : "does not take the mmap lock here, so it stalls no other thread and needs no pauses. It pauses only "
                   "where a block spans several mappings.";
  const char* const pretouch =
      resolve(Pretouch::automatic) == Pretouch::populate_write
          ? "It uses MADV_POPULATE_WRITE, which takes the mmap lock on every kernel, and so works in short turns."
          : "MADV_POPULATE_WRITE is not available, so it takes a page fault for each page, in short turns.";
  return {
      {"purge_first", fmt::format("{} that a purge {}", evidence, purge)},
      {"deferred", "It makes the same purge on a thread of its own, so the thread that frees does not wait either."},
      {"default pretouch", pretouch},
  };
}

Facts distortion_rows(const Context& context) {
  Facts rows;
  for (const Distortion& distortion : find_distortions(context)) {
    rows.push_back({distortion.subject, distortion.explanation});
  }
  return rows.empty() ? Facts{{"nothing found"}} : rows;
}

class DoctorCommand : public Command {
 public:
  Help help() const override {
    return {.name = "doctor",
            .summary = "Show what this machine supports, and what will distort results",
            .details =
                "Describes the machine, loads each allocator, tries each kernel facility, and names the "
                "conditions that will distort results. It changes no setting.",
            .examples = {{"vmcost doctor", "Check a machine before measuring on it."},
                         {"vmcost doctor --allocator jemalloc:retain=false",
                          "Check that an allocator loads and knows its options. Exit code 2 if not."}}};
  }

  std::vector<Option> options() override {
    return {allocator_option(
        allocators_,
        "The allocators to try. Default: glibc, jemalloc, mimalloc, tcmalloc and glibc:release=deferred.")};
  }

  support::ExitCode run() override {
    const Programs programs = suite_programs();
    const Catalog catalog = Suite(programs, {}).catalog();
    print_section("Machine", machine_rows(catalog.context));
    print_section("\nAllocators", allocator_rows(programs));
    print_section("\nMechanisms", mechanism_rows());
    print_section("\nWhat the remedies can do on this kernel", remedy_rows());
    print_section("\nWhat will distort results", distortion_rows(catalog.context));
    const auto skipped =
        std::ranges::count_if(catalog.cases, [](const auto& info) { return info.skipped.has_value(); });
    if (skipped > 0) {
      std::cout << fmt::format("\n{} of the quick profile's {} cases will be skipped; 'vmcost list' says why.\n",
                               skipped, catalog.cases.size());
    }
    return all_loaded_ || allocators_.empty() ? support::ExitCode::done : support::ExitCode::bad_input;
  }

 private:
  Facts allocator_rows(const Programs& programs) {
    const std::vector<std::string> known{"glibc", "jemalloc", "mimalloc", "tcmalloc", "glibc:release=deferred"};
    Facts rows;
    for (const std::string& spec : allocators_.empty() ? known : allocators_) {
      try {
        rows.push_back({spec, "yes: " + loaded_text(Suite({programs.front()}, {}, spec).catalog().context)});
      } catch (const std::runtime_error& error) {
        rows.push_back({spec, fmt::format("no: {}", error.what())});
        all_loaded_ = false;
      }
    }
    return rows;
  }

  std::vector<std::string> allocators_;
  bool all_loaded_ = true;
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace vmcost::tool
