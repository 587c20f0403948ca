#include "support/elf_exports.hpp"

#include <link.h>

#include <stdexcept>

namespace vmcost::support {
namespace {

template <class Record>
Record record_at(std::string_view image, std::size_t offset, std::size_t index = 0) {
  const std::string_view bytes = image.substr(offset).substr(index * sizeof(Record));
  if (bytes.size() < sizeof(Record)) {
    throw std::out_of_range("the file ends early");
  }
  Record record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

}  // namespace

std::optional<std::set<std::string, std::less<>>> elf_exports(std::string_view image) try {
  const auto header = record_at<ElfW(Ehdr)>(image, 0);
  if (!image.starts_with(ELFMAG) || header.e_shentsize != sizeof(ElfW(Shdr))) {
    return std::nullopt;
  }
  std::set<std::string, std::less<>> exports;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = record_at<ElfW(Shdr)>(image, header.e_shoff, i);
    if (section.sh_type != SHT_DYNSYM) {
      continue;
    }
    const std::string_view names =
        image.substr(record_at<ElfW(Shdr)>(image, header.e_shoff, section.sh_link).sh_offset);
    for (std::size_t j = 0; j < section.sh_size / sizeof(ElfW(Sym)); ++j) {
      if (const auto symbol = record_at<ElfW(Sym)>(image, section.sh_offset, j); symbol.st_shndx != SHN_UNDEF) {
        const std::string_view name = names.substr(symbol.st_name);
        exports.emplace(name.substr(0, name.find('\0')));
      }
    }
  }
  return exports;
} catch (const std::out_of_range&) {
  return std::nullopt;
}

}  // namespace vmcost::support
