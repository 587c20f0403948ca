// `--figure NAME:lower|higher=REGEX`: a number that the measured program prints.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tool/results/run.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace vmcost::tool {

struct PrintedFigure {
  /// Throws InputError.
  explicit PrintedFigure(const std::string& text);

  std::string name;
  schema::Direction better = schema::Direction::lower;
  std::shared_ptr<const re2::RE2> pattern;
  /// From the first run: what its value is counted in, and any unit that follows the group. No later run may differ.
  std::optional<schema::Unit> unit;
  std::string unit_after;
};

/// Reads the output of one run as it comes, and keeps only its end. So a match may span lines, but at most 64 KiB.
class OutputReader {
 public:
  /// The figures must outlive it.
  explicit OutputReader(std::vector<PrintedFigure>* figures = nullptr);

  void read(std::string_view piece);

  /// Adds the last match of each figure to `result`. Throws std::runtime_error, with a clause such as "printed nothing
  /// that matches...", if there is none, or if it is not clearly one number.
  void add_figures(CaseResult& result);

  /// The end of a message: "; its last output was: ..." or " and printed nothing".
  std::string last_lines() const;

 private:
  struct Search {
    PrintedFigure* figure = nullptr;
    /// Where in the window it goes on.
    std::size_t next = 0;
    /// The group of the last match, and what follows it.
    std::optional<std::string> group;
    std::string after;
    bool is_fragment = false;
  };

  /// Finds the matches that begin before `end`.
  void search_before(std::size_t end);

  std::vector<Search> searches_;
  std::string window_;
  char previous_ = 0;
};

}  // namespace vmcost::tool
