#include "kit/scratch_dir.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "os/check.hpp"

namespace vmcost::test {

ScratchDir::ScratchDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "vmcost test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    detail::throw_errno("mkdtemp", pattern);
  }
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchDir::write(std::string_view name, std::string_view contents) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string ScratchDir::read(std::string_view name) const {
  std::ostringstream contents;
  contents << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace vmcost::test
