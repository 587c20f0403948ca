// Stands in for libFuzzer's main: runs the fuzzer once on each file.
#include "fuzzer.hpp"
#include "tool/results/document.hpp"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::cerr << argv[i] << '\n';
    const std::string bytes = vmcost::tool::read_bytes(argv[i]);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
  return argc > 1 ? 0 : 2;
}
