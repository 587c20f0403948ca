// A spec is refused with an InputError, or has a label that can name a file and a text that parses to the same again.
#include "support/allocator_spec.hpp"

#include "fuzzer.hpp"
#include "support/exit_code.hpp"
#include "support/text.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcost::support;
  using vmcost::test::require;
  AllocatorSpec spec;
  try {
    spec = parse_allocator_spec(vmcost::test::text_of(data, size));
  } catch (const InputError&) {
    return 0;
  }
  require(!spec.label.empty() && spec.label.size() < 250 && !spec.label.starts_with('.') &&
              spec.label.find('/') == std::string::npos && printable(spec.label) == spec.label,
          "a label is a plain file name");
  // The command hands this text to the benchmark programs.
  const AllocatorSpec again = parse_allocator_spec(spec.text);
  require(again.library == spec.library && again.options == spec.options, "the text names the same allocator");
  return 0;
}
