// Reads procfs and sysfs. Any of their files may be missing, so whatever cannot be read is nothing, never zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/words.hpp"

namespace vmcost::detail {

class SystemFiles {
 public:
  /// `root` stands before every path, so that tests can supply copies.
  explicit SystemFiles(std::string root = "") : root_(std::move(root)) {}

  std::string path(std::string_view name) const { return root_ + std::string(name); }
  std::optional<std::string> text(std::string_view name) const;
  std::optional<std::uint64_t> number(std::string_view name) const;

  /// The bracketed word of a file such as `always [madvise] never`.
  std::optional<std::string> selected(std::string_view name) const;

 private:
  std::string root_;
};

}  // namespace vmcost::detail
