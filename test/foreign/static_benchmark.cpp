// Answers as a statically linked Google Benchmark program would. Debian has no static build of the library itself.
#include <cstdio>
#include <string_view>

int main(int argc, char** argv) {
  constexpr std::string_view out_flag = "--benchmark_out=";
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word.starts_with("--benchmark_list_tests")) {
      std::puts("fixed");
    } else if (std::FILE* out = word.starts_with(out_flag) ? std::fopen(argv[i] + out_flag.size(), "w") : nullptr) {
      std::fputs(R"({"benchmarks": [{"name": "fixed", "real_time": 1}]})", out);
      std::fclose(out);
    }
  }
}
