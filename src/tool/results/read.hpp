// Reads Google Benchmark JSON, vmcost's or anyone's. Failures are InputErrors with the file, the place and the cause.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/exit_code.hpp"
#include "tool/results/run.hpp"

namespace vmcost::tool {

/// The newest `vmcost_format` that this release reads, and the one that it writes.
inline constexpr unsigned result_format = 1;

/// The file is sound JSON, but of another kind.
class NotResults : public support::InputError {
 public:
  using InputError::InputError;
};

/// The file is empty, cut short or otherwise not what it set out to be.
struct DamagedFile : support::InputError {
  DamagedFile(const std::string& message, std::optional<Date> recorded) : InputError(message), date(recorded) {}

  /// If that much of it could be read.
  std::optional<Date> date;
};

/// `file` names the text in messages and becomes Run::file.
Run parse_run(std::string_view bytes, const std::filesystem::path& file);

/// From then on, no output of this process may replace the file.
Run read_run(const std::filesystem::path& file);

}  // namespace vmcost::tool
