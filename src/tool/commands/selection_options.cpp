#include "tool/commands/selection_options.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "support/allocator_spec.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace vmcost::tool {
namespace {

using support::InputError;

auto store_duration(std::optional<std::chrono::nanoseconds>& target) {
  return [&target](const std::string& text) {
    target = support::parse_duration(text);
    if (target->count() == 0) {
      throw InputError("the time must be more than 0");
    }
  };
}

using support::InputError;
using Texts = std::vector<std::string>;

struct Sweep {
  /// A SPEC, which may have options of its own.
  std::string allocator;
  std::string option;
  Texts values;
};

Sweep parse_sweep(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const std::size_t colon = text.rfind(':', equals);
  if (equals == std::string::npos || colon == std::string::npos || text.find(',') < equals) {
    throw InputError(
        fmt::format("--sweep: '{}' is not ALLOCATOR:OPTION=V[,V...]; give each option a --sweep of its "
                    "own, as in --sweep glibc:arena_max=1,2,8",
                    text));
  }
  Sweep sweep{text.substr(0, colon), text.substr(colon + 1, equals - colon - 1),
              support::split(text.substr(equals + 1), ',')};
  if (support::parse_allocator_spec(sweep.allocator).text != sweep.allocator) {
    throw InputError(fmt::format("--sweep: '{}' has a label, but each side is labelled by its values", text));
  }
  if (std::set(sweep.values.begin(), sweep.values.end()).size() < sweep.values.size()) {
    throw InputError(fmt::format("--sweep: '{}' has a value twice", text));
  }
  return sweep;
}

Texts multiplied(const Texts& specs, const Sweep& sweep) {
  Texts product;
  for (const std::string& spec : specs) {
    for (const std::string& value : sweep.values) {
      product.push_back(support::parse_allocator_spec(fmt::format("{}:{}={}", spec, sweep.option, value)).text);
    }
  }
  return product;
}

}  // namespace

std::vector<Option> selection_options(Workload& workload) {
  return {
      {"--filter", "REGEX", "Only the cases whose name matches, or with a leading - only those whose name does not.",
       store(workload.filter)},
      {.name = "--set",
       .value = "AXIS=V[,V...]",
       .help = "Replace an axis's values, as in size=1GiB or threads=1,4. Repeat it for more axes.",
       .take = append(workload.sets),
       .repeatable = true},
      {"--profile", "quick|full", "The cases that tell the story (the default), or wide sweeps.",
       store(workload.profile)},
      {"--min-time", "TIME", "How long each process samples its case, as in 500ms.", store_duration(workload.min_time)},
      {"--memory-limit", "SIZE", "Skip cases that need more. Default: a safe share of what is available.",
       [&workload](const std::string& text) { workload.memory_limit = support::parse_size(text); }},
  };
}

Option allocator_option(std::vector<std::string>& specs, std::string help) {
  const auto take = [&specs](const std::string& list) {
    for (const std::string& spec : support::split(list, ',')) {
      if (spec.empty()) {
        throw InputError(fmt::format("'{}' has an empty entry", list));
      }
      specs.push_back(spec);
    }
  };
  return {.name = "--allocator", .value = "SPEC[,SPEC...]", .help = std::move(help), .take = take, .repeatable = true};
}

Option sweep_option(std::vector<std::string>& sweeps) {
  return {.name = "--sweep",
          .value = "ALLOCATOR:OPTION=V[,V...]",
          .help =
              "One more allocator for each value, as in glibc:arena_max=1,2,8. The results are ranked. Several "
              "sweeps of one allocator multiply.",
          .take = append(sweeps),
          .repeatable = true};
}

Texts swept_allocators(const Texts& sweeps) {
  std::vector<std::vector<Sweep>> groups;
  for (const std::string& text : sweeps) {
    const Sweep sweep = parse_sweep(text);
    const auto group = std::ranges::find(groups, sweep.allocator, [](const auto& all) { return all[0].allocator; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(sweep);
  }
  double sides = 0;
  for (const std::vector<Sweep>& group : groups) {
    double product = 1;
    std::ranges::for_each(group, [&](const Sweep& sweep) { product *= static_cast<double>(sweep.values.size()); });
    sides += product;
  }
  if (sides > most_swept_sides) {
    throw InputError(
        fmt::format("--sweep: that makes {:.0f} sides, which is too many to judge; at most {} are ranked together. "
                    "Give fewer values, or sweep one option at a time and keep its best value for the next",
                    sides, most_swept_sides));
  }
  Texts all;
  for (const std::vector<Sweep>& group : groups) {
    Texts specs{group.front().allocator};
    for (const Sweep& sweep : group) {
      specs = multiplied(specs, sweep);
    }
    all.insert(all.end(), specs.begin(), specs.end());
  }
  return all;
}

Option timeout_option(std::optional<std::chrono::nanoseconds>& timeout) {
  return {"--timeout", "TIME",
          "Stop a process that takes longer, and report its case as failed. Default: far beyond its estimate.",
          store_duration(timeout)};
}

}  // namespace vmcost::tool
