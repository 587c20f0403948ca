#include "tool/results/document.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <regex>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// RapidJSON 1.1.0 adds to a null pointer before it first allocates its stack, and never uses the sum.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include "support/exit_code.hpp"
#include "support/units.hpp"

namespace vmcost::tool {
namespace {

using nlohmann::json;
using support::InputError;
using DecodedText = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>;

// RapidJSON prescribes these names, and finds them in the derived class.
// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

/// RapidJSON's own allocator does not notice when memory runs out.
struct CheckedAllocator {
  static void* Realloc(void* old, std::size_t old_size, std::size_t size) {
    void* grown = ::operator new(size);
    std::copy_n(static_cast<char*>(old), std::min(old_size, size), static_cast<char*>(grown));
    Free(old);
    return grown;
  }
  static void Free(void* block) { ::operator delete(block); }
};

/// Builds the document from the parser's events. Its limit on nesting also bounds the parser's recursion.
class DocumentBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, DocumentBuilder> {
 public:
  DocumentBuilder(json& document, const std::function<void(const json&)>& on_row)
      : document_(document), on_row_(on_row) {}

  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool String(const char* text, unsigned size, bool /*copy*/) { return add(std::string(text, size)); }
  bool StartObject() { return add(json::object()); }
  bool StartArray() { return add(json::array()); }
  bool EndObject(unsigned /*size*/) { return close(); }
  bool EndArray(unsigned /*size*/) { return close(); }

  bool Key(const char* text, unsigned size, bool /*copy*/) {
    key_.assign(text, size);
    if (open_.size() == 1 && document_.contains(key_)) {
      throw InputError(fmt::format("'{:.40}' appears twice", key_));
    }
    return true;
  }

  /// Numbers come as text, because RapidJSON 1.1 does not convert all of them exactly.
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    std::int64_t whole = 0;
    if (const auto [end, error] = std::from_chars(text, text + size, whole);
        end == text + size && error == std::errc()) {
      return add(whole);
    }
    double number = NAN;
    std::from_chars(text, text + size, number);
    return add(std::isfinite(number) ? json(number) : json());
  }

 private:
  bool add(json value) {
    if (++values_ > max_values) {
      throw InputError(fmt::format("more than the limit of {} values in one row or outside the rows", max_values));
    }
    json* place = &document_;
    if (!open_.empty()) {
      place = open_.back()->is_array() ? &open_.back()->emplace_back() : &(*open_.back())[key_];
    }
    *place = std::move(value);
    if (open_.size() == 1) {
      in_rows_ = key_ == "benchmarks" && place->is_array();
      values_before_rows_ = values_;
    }
    if (place->is_structured() && open_.size() == max_nesting) {
      throw InputError(fmt::format("the JSON is nested deeper than the limit of {} levels", max_nesting));
    }
    open_.push_back(place);
    return place->is_structured() || close();
  }

  bool close() {
    open_.pop_back();
    if (in_rows_ && open_.size() == 2) {
      on_row_(open_.back()->back());
      open_.back()->clear();
      values_ = values_before_rows_;
    }
    return true;
  }

  json& document_;
  const std::function<void(const json&)>& on_row_;
  std::vector<json*> open_;
  std::string key_;
  bool in_rows_ = false;
  std::size_t values_ = 0;
  std::size_t values_before_rows_ = 0;
};

// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

/// Passes over lines until one begins with a brace. A program's log often surrounds its results.
bool reach_object(DecodedText& text) {
  rapidjson::SkipWhitespace(text);
  for (unsigned last = '\n'; text.Peek() != '\0'; last = text.Take()) {
    if (last == '\n' && text.Peek() == '{') {
      return true;
    }
  }
  return false;
}

/// The number of the line that holds a byte, and that line's text around it.
std::pair<std::size_t, std::string> line_at(std::string_view bytes, std::size_t offset) {
  constexpr std::size_t reach = 40;
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  DecodedText text(stream);
  std::size_t number = 1;
  std::string line;
  for (; text.Peek() != '\0' && text.Tell() < offset + reach; text.Take()) {
    if (text.Peek() == '\n' && text.Tell() >= offset) {
      break;
    }
    if (text.Peek() == '\n') {
      ++number;
      line.clear();
    } else if (text.Peek() != '\r' && text.Tell() + reach >= offset && (text.Peek() != ' ' || !line.empty())) {
      line += text.Peek() < 0x7f ? static_cast<char>(text.Peek()) : '?';
    }
  }
  return {number, line};
}

std::string cause_of(rapidjson::ParseErrorCode code, const std::string& line, bool at_end) {
  static const std::regex local_number(R"(": *-?\d+(\.\d+\.|(\.\d+)?[,' ?]+)\d)");
  if (at_end) {
    return "the JSON ends early; the file is truncated";
  }
  if (code == rapidjson::kParseErrorStringInvalidEncoding) {
    return fmt::format("the text in '{}' is not UTF-8; save the file as UTF-8", line);
  }
  if (std::regex_search(line, local_number)) {
    return fmt::format(
        "a locale has put its separators into the number in '{}'; the benchmark must restore std::locale::classic() "
        "as the global locale before its results are written",
        line);
  }
  return fmt::format(
      "invalid JSON in '{}': {} Results are what --benchmark_out=FILE --benchmark_out_format=json writes", line,
      rapidjson::GetParseError_En(code));
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > max_file_bytes) {
      throw InputError(fmt::format("{}: the file is larger than the limit of {}", file.string(),
                                   support::exact_size(max_file_bytes)));
    }
  };
  std::string bytes;
  std::error_code unknown;
  if (const std::uintmax_t size = std::filesystem::file_size(file, unknown); !unknown) {
    check_size(size);
    bytes.reserve(size);
  }
  std::ifstream stream(file, std::ios::binary);
  for (std::array<char, 65536> block{}; stream.read(block.data(), block.size()).gcount() > 0;) {
    check_size(bytes.size() + static_cast<std::size_t>(stream.gcount()));
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (!stream.eof()) {
    throw InputError(fmt::format("{}: cannot read it: {}", file.string(), std::generic_category().message(errno)));
  }
  return bytes;
}

void parse_document(std::string_view bytes, json& document, const std::function<void(const json&)>& on_row) {
  constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag |
                             rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseTrailingCommasFlag;
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  rapidjson::MemoryStream ahead = stream;
  DecodedText text(stream);
  if (DecodedText preview(ahead); reach_object(preview)) {
    reach_object(text);
  }
  DocumentBuilder builder(document, on_row);
  rapidjson::GenericReader<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>, CheckedAllocator> reader;
  if (const rapidjson::ParseResult result = reader.Parse<flags>(text, builder); result.IsError()) {
    if (result.Code() == rapidjson::kParseErrorDocumentEmpty) {
      throw InputError("the file is empty; the benchmark may have failed before it wrote anything");
    }
    const auto [number, line] = line_at(bytes, text.Tell());
    throw InputError(fmt::format("line {}: {}", number, cause_of(result.Code(), line, text.Peek() == '\0')));
  }
  if (reach_object(text)) {
    throw InputError(fmt::format("line {}: a second JSON object begins; keep each run alone in a file of its own",
                                 line_at(bytes, text.Tell()).first));
  }
}

json read_document(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  try {
    json document;
    parse_document(bytes, document, [](const json& /*row*/) {});
    return document;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace vmcost::tool
