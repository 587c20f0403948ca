#include "os/cgroup.hpp"

#include <algorithm>

namespace vmcost::detail {
namespace {

bool lists(std::string_view comma_separated, std::string_view name) {
  return std::ranges::count(fields(comma_separated, ","), name) != 0;
}

/// mountinfo spells spaces and the like as three octal digits.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto code = text[i] == '\\' ? to_number(text.substr(i + 1, 3), 8) : std::nullopt;
    plain += code ? static_cast<char>(*code) : text[i];
    i += code ? 3U : 0U;
  }
  return plain;
}

/// The process's path in a hierarchy, from lines of `id:controllers:path`. Version 2 lists no controllers.
std::optional<std::string_view> own_path(std::string_view memberships, std::string_view controller) {
  for (std::string_view line : fields(memberships, "\n")) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    if (controller.empty() ? controllers.empty() : lists(controllers, controller)) {
      return line.substr(line.find(':') + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> cgroup_folders(std::string_view controller, const SystemFiles& files) {
  const std::string memberships = files.text("/proc/self/cgroup").value_or("");
  const std::string mounts = files.text("/proc/self/mountinfo").value_or("");
  std::vector<std::string> folders;
  for (const std::string_view line : fields(mounts, "\n")) {
    const auto words = fields(line);
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 6 || words.end() - dash < 4) {
      continue;
    }
    const bool version1 = dash[1] == "cgroup" && lists(dash[3], controller);
    auto path = version1 || dash[1] == "cgroup2" ? own_path(memberships, version1 ? controller : "") : std::nullopt;
    if (!path) {
      continue;
    }
    // A container's mount shows only a subtree, while the path may still be spelled from the real root.
    if (const std::string subtree = unescape(words[3]); path->starts_with(subtree)) {
      path->remove_prefix(subtree.size());
    }
    folders.push_back(unescape(words[4]));
    for (const std::string_view step : fields(*path, "/")) {
      folders.push_back(folders.back() + "/" + std::string(step));
    }
  }
  return folders;
}

}  // namespace vmcost::detail
