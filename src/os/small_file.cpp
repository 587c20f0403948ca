#include "os/small_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "os/uncancellable.hpp"

namespace vmcost::detail {
namespace {

std::optional<std::string_view> search(int file, std::string_view marker, std::span<char> buffer) {
  std::size_t kept = 0;
  for (ssize_t count = 0; (count = read(file, buffer.data() + kept, buffer.size() - kept)) > 0;) {
    std::string_view text(buffer.data(), kept + static_cast<std::size_t>(count));
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
      if (const std::size_t at = text.find(marker); at < end) {
        return std::string_view(text.data() + at + marker.size(), text.data() + end);
      }
    }
    kept = text.size() % buffer.size();
    std::memmove(buffer.data(), text.data(), kept);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> text_after(const char* path, std::string_view marker, std::span<char> buffer) noexcept {
  const Uncancellable uncancellable;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return std::nullopt;
  }
  const std::optional<std::string_view> text = search(file, marker, buffer);
  close(file);
  return text;
}

std::optional<std::uint64_t> number_after(const char* path, std::string_view marker) noexcept {
  std::array<char, 512> buffer{};
  std::string_view text = text_after(path, marker, buffer).value_or("");
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  std::uint64_t number = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_number ? std::optional(number) : std::nullopt;
}

}  // namespace vmcost::detail
