#include "text/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include "text/terminal_text.hpp"

namespace vmcost::inline text {

std::optional<std::size_t> progress_terminal_width() {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb")) {
    return std::nullopt;
  }
  return size.ws_col > 1 ? size.ws_col : 80;
}

std::string rough_duration(std::chrono::duration<double> duration) {
  const auto two_units = [](double small_units, std::string_view large, std::string_view small) {
    const double rest = std::fmod(small_units, 60);
    const std::string text = fmt::format("{:.0f} {}", (small_units - rest) / 60, large);
    return rest == 0 ? text : fmt::format("{} {:.0f} {}", text, rest, small);
  };
  const double seconds = std::max(1.0, std::round(duration.count()));
  if (seconds < 60) {
    return fmt::format("{:.0f} s", seconds);
  }
  if (seconds < 600) {
    return two_units(std::round(seconds / 5) * 5, "min", "s");
  }
  const double minutes = std::round(seconds / 60);
  return minutes < 60 ? fmt::format("{:.0f} min", minutes) : two_units(minutes, "h", "min");
}

void Progress::show(const std::string& stage, const std::string& detail, std::chrono::duration<double> elapsed,
                    std::chrono::duration<double> left) {
  const double done = elapsed.count() > 0 ? elapsed / (elapsed + left) : 0;
  const std::string line =
      fmt::format("{:3.0f}%  {:>10} left  {}", std::floor(100 * done), rough_duration(left), harmless(stage));
  if (terminal_width_) {
    // A line that filled the last column would wrap, and could not be redrawn.
    stream_ << '\r' << first_columns(line + "  " + harmless(detail), *terminal_width_ - 1) << "\x1b[K" << std::flush;
  } else if (stage != logged_stage_ || elapsed - logged_at_ >= std::chrono::minutes(1)) {
    stream_ << line + '\n' << std::flush;
    logged_stage_ = stage;
    logged_at_ = elapsed;
  }
}

void Progress::say(const std::string& message) {
  erase();
  stream_ << paragraph(message, 0, 2) << std::flush;
}

void Progress::erase() {
  if (terminal_width_) {
    stream_ << "\r\x1b[K" << std::flush;
  }
}

}  // namespace vmcost::inline text
