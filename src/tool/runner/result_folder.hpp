#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "os/file.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The folder of one run, held against other runs for as long as this lives. One that it made is removed again if it
/// stays empty.
class ResultFolder {
 public:
  /// Makes the folder (for an empty path, a new `results/<UTC time>`), checks that each label's file can be written,
  /// and sets `bytes` of disk aside. Throws InputError, so that a long run never starts without a place to end.
  ResultFolder(const std::filesystem::path& path, const std::vector<std::string>& labels, std::uint64_t bytes);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path file_of(const std::string& label) const { return path_ / (label + ".json"); }

  /// Replaces the run's file atomically. A file that an earlier run left there is first kept as `<label>.json.~N~`.
  void save(const Run& run);
  const std::vector<std::filesystem::path>& backups() const { return backups_; }
  /// The JSON files here that this run did not write. A command that reads the folder will take them too.
  std::set<std::filesystem::path> strangers() const;

  /// Gives back the disk space that was set aside, for the last save to use.
  void release_space() { space_ = detail::File(); }

 private:
  void create(const std::filesystem::path& path);
  void lock();
  void reserve(std::uint64_t bytes);
  void back_up(const std::filesystem::path& file);
  void remove_if_unused() noexcept;

  std::filesystem::path path_;
  bool created_ = false;
  detail::File lock_;
  detail::File space_;
  std::set<std::filesystem::path> ours_;
  std::vector<std::filesystem::path> backups_;
};

}  // namespace vmcost::tool
