#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>

namespace vmcost::inline text {

/// The width of the terminal on standard error. Absent for a log, a pipe or a terminal that cannot redraw a line.
std::optional<std::size_t> progress_terminal_width();

/// `40 s`, `2 min 10 s` or `1 h 5 min`: no more exact than an estimate deserves.
std::string rough_duration(std::chrono::duration<double> duration);

/// Progress and time left: on a terminal one line that is redrawn and finally erased, elsewhere a line for each stage.
class Progress {
 public:
  explicit Progress(std::ostream& stream, std::optional<std::size_t> terminal_width = progress_terminal_width())
      : stream_(stream), terminal_width_(terminal_width) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// A log gets a line when `stage` changes or a minute has passed, and never shows `detail`.
  void show(const std::string& stage, const std::string& detail, std::chrono::duration<double> elapsed,
            std::chrono::duration<double> left);

  /// A message that stays.
  void say(const std::string& message);

 private:
  void erase();

  std::ostream& stream_;
  std::optional<std::size_t> terminal_width_;
  std::string logged_stage_;
  std::chrono::duration<double> logged_at_{};
};

}  // namespace vmcost::inline text
