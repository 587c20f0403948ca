#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vmcost::test {

/// A new folder, removed with all in it. Its name has a space, so that every test also tries such a path.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Writes a file, making the folders above it, and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view contents) const;
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vmcost::test
