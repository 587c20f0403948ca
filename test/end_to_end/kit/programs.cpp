#include "end_to_end/kit/programs.hpp"

#include <fstream>

#include <nlohmann/json.hpp>

namespace vmcost::support {

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result) {
  return stream << result.ending() << "\n--- stdout\n" << result.out << "--- stderr\n" << result.err;
}

}  // namespace vmcost::support

namespace vmcost::test {

using support::ProcessResult;

std::filesystem::path program(std::string_view name) { return std::filesystem::path(VMCOST_BUILD_DIR) / "bin" / name; }

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(VMCOST_SOURCE_DIR) / relative;
}

ProcessResult run(const support::ProcessSpec& spec) { return support::run_process(spec, std::chrono::seconds(280)); }

ProcessResult run_program(std::string_view name, std::vector<std::string> arguments,
                          support::EnvironmentChanges environment) {
  arguments.insert(arguments.begin(), program(name));
  return run({.argv = std::move(arguments), .environment = std::move(environment)});
}

ProcessResult run_vmcost(std::vector<std::string> arguments, support::EnvironmentChanges environment) {
  return run_program("vmcost", std::move(arguments), std::move(environment));
}

nlohmann::json read_json(const std::filesystem::path& file) { return nlohmann::json::parse(std::ifstream(file)); }

testing::Matcher<const ProcessResult&> exits_with(int code, const std::string& error_text) {
  return testing::AllOf(testing::Field("end", &ProcessResult::end, ProcessResult::End::exited),
                        testing::Field("code", &ProcessResult::code, code),
                        testing::Field("err", &ProcessResult::err, testing::HasSubstr(error_text)));
}

}  // namespace vmcost::test
