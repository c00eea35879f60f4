// The tables of an ELF file, in the C library's own types. Every read is checked against the file's
// size, so a damaged file gives short or empty tables. So does a file whose word size or byte order
// is not this machine's.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dft::probe {

using ElfSymbol = ElfW(Sym);
using ElfDynamicEntry = ElfW(Dyn);

// The start of the header, which can be read for any machine.
struct ElfIdentity {
  int bits = 0;
  bool big_endian = false;
  int type = ET_NONE;
  int machine = EM_NONE;
};

// Entries and the strings that they refer to. It must not outlive its image.
template <typename Entry>
class ElfTable {
 public:
  ElfTable() = default;
  ElfTable(std::vector<Entry> entries, std::string_view strings)
      : entries_(std::move(entries)), strings_(strings) {}

  const std::vector<Entry>& entries() const { return entries_; }
  std::string_view text(std::uint64_t offset) const {
    if (offset >= strings_.size()) return {};
    const auto rest = strings_.substr(offset);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::vector<Entry> entries_;
  std::string_view strings_;
};

class ElfImage {
 public:
  explicit ElfImage(const std::string& path);
  ElfImage(const ElfImage&) = delete;
  ElfImage& operator=(const ElfImage&) = delete;
  ~ElfImage();

  // Why the file cannot be read; empty if it can.
  const std::string& problem() const { return problem_; }
  std::string_view bytes() const { return bytes_; }
  // Nothing unless the file has a whole ELF header.
  std::optional<ElfIdentity> identity() const;
  // The least size that the headers call for.
  std::uint64_t promised_size() const;

  std::string_view interpreter() const;
  // Found as the loader finds them, so section headers are not needed.
  ElfTable<ElfDynamicEntry> dynamic_entries() const;
  // `section_type` is SHT_DYNSYM or SHT_SYMTAB.
  ElfTable<ElfSymbol> symbols(std::uint32_t section_type) const;

 private:
  void map_file(const std::string& path);
  void read_headers();
  std::string_view slice(std::uint64_t offset, std::uint64_t size) const;
  std::string_view bytes_at_address(std::uint64_t address) const;

  std::string problem_;
  std::string_view bytes_;
  ElfW(Ehdr) header_{};
  std::vector<ElfW(Phdr)> segments_;
  std::vector<ElfW(Shdr)> sections_;
};

}  // namespace dft::probe
