#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <utility>

namespace vmcost::detail {

/// Owns a file descriptor, or none when given a negative one.
class File {
 public:
  explicit File(int descriptor = -1) noexcept : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  /// Holds no descriptor if the file cannot be opened.
  static File for_reading(const std::string& path) noexcept;

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }

  /// Everything from the start of the file, read afresh, or nothing if that fails.
  std::optional<std::string> contents() const;

 private:
  int descriptor_;
};

}  // namespace vmcost::detail
