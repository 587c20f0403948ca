// Answers as a statically linked Google Benchmark program would. Debian has no static build of the library itself.
#include <cstdio>
#include <string_view>

int main(int argc, char** argv) {
  constexpr std::string_view out_flag = "--benchmark_out=";
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--benchmark_filter=^$") {
      std::fputs("Failed to match any benchmarks against regex: ^$\n", stderr);
    } else if (word.starts_with("--benchmark_list_tests") &&
               std::string_view(argv[argc - 1]) != "--benchmark_filter=^$") {
      std::puts("fixed");
    } else if (std::FILE* out = word.starts_with(out_flag) ? std::fopen(argv[i] + out_flag.size(), "w") : nullptr) {
      std::fprintf(out, R"({"context": {"executable": "%s"}, "benchmarks": [{"name": "fixed", "real_time": 1}]})",
                   argv[0]);
      std::fclose(out);
    }
  }
}
