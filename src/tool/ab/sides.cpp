#include "tool/ab/sides.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "support/exit_code.hpp"
#include "tool/runner/programs.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;

struct Binary {
  std::string label;
  fs::path path;
};

Binary find_binary(const std::string& text) {
  std::error_code error;
  Binary binary{text, text};
  if (const std::size_t equals = text.find('='); equals > 0 && equals < text.find('/') && !fs::exists(text, error)) {
    binary = {text.substr(0, equals), text.substr(equals + 1)};
  }
  if (!fs::exists(binary.path, error)) {
    throw InputError(
        fmt::format("--binary: cannot run '{}': {}", binary.path.string(), error ? error.message() : "no such file"));
  }
  // Without a slash, the name would be looked up in PATH.
  binary.path = fs::absolute(binary.path).lexically_normal();
  return binary;
}

Side make_side(const Binary& binary, const std::string& allocator, const Selection& selection) {
  Side side;
  if (!allocator.empty()) {
    side.allocator = support::parse_allocator_spec(allocator);
  }
  if (fs::is_directory(binary.path)) {
    side.catalog = describe_suite(suite_programs(binary.path), selection, allocator);
  } else if (is_vmcost_program(binary.path)) {
    side.catalog = describe_suite({binary.path}, selection, allocator);
  } else {
    side.catalog = describe_program(binary.path, selection);
    if (side.allocator) {
      side.setup = support::prepare_allocator(*side.allocator);
    }
  }
  return side;
}

}  // namespace

const CaseInfo* Side::find(const std::string& name) const {
  const auto found = std::ranges::find(catalog.cases, name, &CaseInfo::name);
  return found == catalog.cases.end() ? nullptr : &*found;
}

std::vector<Side> make_sides(const std::vector<std::string>& binaries, const std::vector<std::string>& allocators,
                             const Selection& selection) {
  if (binaries.size() < 2 && allocators.size() < 2) {
    throw InputError("two sides are needed: give --allocator A,B or --binary OLD --binary NEW");
  }
  if (binaries.size() > 1 && allocators.size() > 1) {
    throw InputError(
        "with several binaries and several allocators, a difference could come from either; vary only one");
  }
  std::vector<Side> sides;
  std::set<std::string> labels;
  for (std::size_t i = 0; i < std::max(binaries.size(), allocators.size()); ++i) {
    const Binary binary =
        binaries.empty() ? Binary{"", support::program_folder()} : find_binary(binaries[i % binaries.size()]);
    Side& side =
        sides.emplace_back(make_side(binary, allocators.empty() ? "" : allocators[i % allocators.size()], selection));
    const std::string label = allocators.size() > 1 && side.allocator ? side.allocator->label : binary.label;
    side.label = label;
    for (int copy = 2; !labels.insert(side.label).second; ++copy) {
      side.label = fmt::format("{} ({})", label, copy);
    }
  }
  return sides;
}

CaseChoice choose_cases(const std::vector<Side>& sides, const Selection& selection) {
  const auto spec_text = [](const Side& side) { return side.allocator ? side.allocator->text : ""; };
  const bool allocators_differ =
      std::ranges::any_of(sides, [&](const Side& side) { return spec_text(side) != spec_text(sides.front()); });
  std::vector<std::string> all;
  std::vector<std::string> headline;
  std::set<std::string_view> seen;
  for (const Side& side : sides) {
    for (const CaseInfo& info : side.catalog.cases) {
      if (seen.insert(info.name).second) {
        all.push_back(info.name);
        if (info.headline && (info.uses_allocator || !allocators_differ)) {
          headline.push_back(info.name);
        }
      }
    }
  }
  if (!selection.filter.empty() || !selection.profile.empty() || headline.empty()) {
    return {all};
  }
  return {headline, all.size() - headline.size()};
}

}  // namespace vmcost::tool
