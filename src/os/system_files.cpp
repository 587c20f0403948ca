#include "os/system_files.hpp"

#include "os/file.hpp"

namespace vmcost::detail {

std::optional<std::string> SystemFiles::text(std::string_view name) const {
  return File::for_reading(path(name)).contents();
}

std::optional<std::uint64_t> SystemFiles::number(std::string_view name) const {
  const std::string contents = text(name).value_or("");
  const auto words = fields(contents);
  return words.empty() ? std::nullopt : to_number(words.front());
}

std::optional<std::string> SystemFiles::selected(std::string_view name) const {
  const std::string contents = text(name).value_or("");
  for (const std::string_view word : fields(contents)) {
    if (word.starts_with('[') && word.ends_with(']')) {
      return std::string(word.substr(1, word.size() - 2));
    }
  }
  return std::nullopt;
}

}  // namespace vmcost::detail
