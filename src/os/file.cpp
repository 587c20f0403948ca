#include "os/file.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>

namespace vmcost::detail {

File File::for_reading(const std::string& path) noexcept { return File(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

std::optional<std::string> File::contents() const {
  std::string text;
  std::array<char, 4096> buffer;
  while (true) {
    const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
    if (count == 0) {
      return text;
    }
    if (count > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
}

}  // namespace vmcost::detail
