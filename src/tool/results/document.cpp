#include "tool/results/document.hpp"

#include <algorithm>
#include <istream>
#include <streambuf>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/exit_code.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;
using support::InputError;

/// The text as a stream that tells how far the parser has come, which the parser itself tells only for its own errors.
class Source : public std::streambuf {
 public:
  explicit Source(std::string_view text) : text_(text) {
    char* begin = const_cast<char*>(text.data());  // A get area is never written.
    setg(begin, begin, begin + text.size());
  }

  std::string_view rest() const { return text_.substr(offset()); }

  std::string place() const {
    const std::string_view seen = text_.substr(0, offset());
    return fmt::format("line {}, column {}", std::ranges::count(seen, '\n') + 1, seen.size() - (seen.rfind('\n') + 1));
  }

 private:
  std::size_t offset() const { return static_cast<std::size_t>(gptr() - eback()); }

  std::string_view text_;
};

/// The parser's explanation without its own prefix, and without the text that it quotes, which has no bound.
std::string_view cause_of(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2);
  return message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
}

class Builder {
 public:
  Builder(const Source& source, const std::function<void(const json&)>& on_row) : source_(source), on_row_(on_row) {}

  json take() { return std::move(root_); }

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(json::number_integer_t value) { return scalar(value); }
  bool number_unsigned(json::number_unsigned_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) { return scalar(value); }
  bool string(std::string& value) { return scalar(value); }
  static bool binary(json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(json::object()); }
  bool start_array(std::size_t /*size*/) { return open(json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    if (open_.size() == 1) {
      in_rows_ = name == "benchmarks";
      if (in_rows_ && root_.contains(name)) {
        throw InputError("'benchmarks' appears twice");
      }
    }
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const json::exception& error) const {
    const std::string_view cause = cause_of(error.what());
    // Misplaced punctuation is no truncation, even as the last character.
    if (!cause.starts_with("unexpected '") && source_.rest().find_first_not_of(" \t\r\n") == std::string_view::npos) {
      throw InputError("the JSON ends early; the file is truncated");
    }
    throw InputError(fmt::format("invalid JSON: {}", cause));
  }

 private:
  json& place(json value) {
    if (++values_ > max_values) {
      throw InputError(fmt::format("more than the limit of {} values in one row or outside the rows", max_values));
    }
    if (open_.empty()) {
      return root_ = std::move(value);
    }
    json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back(std::move(value)) : (parent[key_] = std::move(value));
  }

  bool scalar(json value) {
    place(std::move(value));
    return completed();
  }

  bool open(json container) {
    if (open_.size() == max_nesting) {
      throw InputError(fmt::format("nested deeper than the limit of {} levels", max_nesting));
    }
    open_.push_back(&place(std::move(container)));
    if (among_rows()) {
      values_before_rows_ = values_;
    }
    return true;
  }

  bool close() {
    open_.pop_back();
    return completed();
  }

  bool among_rows() const { return in_rows_ && open_.size() == 2 && open_.back()->is_array(); }

  bool completed() {
    if (among_rows()) {
      on_row_(open_.back()->back());
      open_.back()->clear();
      values_ = values_before_rows_;
    }
    return true;
  }

  const Source& source_;
  const std::function<void(const json&)>& on_row_;
  json root_;
  std::vector<json*> open_;
  std::string key_;
  bool in_rows_ = false;
  std::size_t values_ = 0;
  std::size_t values_before_rows_ = 0;
};

}  // namespace

json parse_document(std::string_view text, const std::function<void(const json&)>& on_row) {
  Source source(text);
  std::istream stream(&source);
  Builder builder(source, on_row);
  try {
    json::sax_parse(stream, &builder, json::input_format_t::json, /*strict=*/false);
    if (source.rest().find("\"benchmarks\"") != std::string_view::npos) {
      throw InputError("a second set of results follows; keep each run in a file of its own");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source.place(), error.what()));
  }
  return builder.take();
}

}  // namespace vmcost::tool
