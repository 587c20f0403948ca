#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/program/sampling.hpp"
#include "harness/program/selection.hpp"

namespace vmcost::bench {

enum class Format { console, json, csv };

/// vmcost's flags, and those of Google Benchmark's that it must carry out itself to keep its promises.
struct Flags {
  bool help = false;
  bool version = false;
  bool describe = false;
  bool list = false;

  std::optional<std::string> allocator;
  std::optional<std::uint64_t> memory_limit;
  Request request;
  Sampling sampling;

  Format display_format = Format::console;
  Format file_format = Format::json;
  std::string file;

  /// Those that bear on how one repetition is measured, as they were given.
  std::vector<std::string> of_measurement;
  /// For Google Benchmark to parse.
  std::vector<std::string> others;
};

/// `arguments` exclude the program. Google Benchmark's BENCHMARK_* variables count too. Throws InputError.
Flags parse_flags(const std::vector<std::string>& arguments);

/// A line for each of vmcost's own flags.
std::string flags_help();

[[noreturn]] void reject_argument(const std::string& argument);

}  // namespace vmcost::bench
