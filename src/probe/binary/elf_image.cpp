#include "probe/binary/elf_image.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <system_error>

#include "support/text.h"

namespace dft::probe {
namespace {

// A copy, since a damaged file's offsets need not be aligned.
template <typename Entry>
std::vector<Entry> entries_in(std::string_view bytes) {
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  if (!entries.empty()) std::memcpy(entries.data(), bytes.data(), entries.size() * sizeof(Entry));
  return entries;
}

std::uint64_t end_of_range(std::uint64_t offset, std::uint64_t size) {
  return size > UINT64_MAX - offset ? UINT64_MAX : offset + size;
}

}  // namespace

ElfImage::ElfImage(const std::string& path) {
  map_file(path);
  const auto found = identity();
  if (found && found->bits == sizeof(void*) * CHAR_BIT &&
      found->big_endian == (BYTE_ORDER == BIG_ENDIAN)) {
    read_headers();
  }
}

ElfImage::~ElfImage() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void ElfImage::map_file(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat info {};
  if (descriptor < 0 || fstat(descriptor, &info) != 0) {
    problem_ = std::generic_category().message(errno);
  } else if (!S_ISREG(info.st_mode)) {
    problem_ = S_ISDIR(info.st_mode) ? "it is a folder" : "it is not a regular file";
  } else if (info.st_size > 0) {
    const auto size = static_cast<std::size_t>(info.st_size);
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) {
      problem_ = std::generic_category().message(errno);
    } else {
      bytes_ = {static_cast<const char*>(start), size};
    }
  }
  if (descriptor >= 0) close(descriptor);
}

void ElfImage::read_headers() {
  std::memcpy(&header_, bytes_.data(), sizeof header_);
  segments_ = entries_in<ElfW(Phdr)>(slice(header_.e_phoff, header_.e_phnum * sizeof(ElfW(Phdr))));
  if (header_.e_shoff == 0) return;
  // A count that is too large for the header is kept in the first section.
  const auto first = entries_in<ElfW(Shdr)>(slice(header_.e_shoff, sizeof(ElfW(Shdr))));
  const std::uint64_t count =
      header_.e_shnum == 0 && !first.empty() ? first.front().sh_size : header_.e_shnum;
  sections_ = entries_in<ElfW(Shdr)>(slice(header_.e_shoff, count * sizeof(ElfW(Shdr))));
}

std::string_view ElfImage::slice(std::uint64_t offset, std::uint64_t size) const {
  return offset > bytes_.size() ? std::string_view() : bytes_.substr(offset, size);
}

// From an address in memory to the end of the segment that holds it.
std::string_view ElfImage::bytes_at_address(std::uint64_t address) const {
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_LOAD || address < segment.p_vaddr) continue;
    const auto content = slice(segment.p_offset, segment.p_filesz);
    if (address - segment.p_vaddr < content.size()) {
      return content.substr(address - segment.p_vaddr);
    }
  }
  return {};
}

std::optional<ElfIdentity> ElfImage::identity() const {
  if (!starts_with(bytes_, ELFMAG) || bytes_.size() < EI_NIDENT) return std::nullopt;
  const bool narrow = bytes_[EI_CLASS] == ELFCLASS32;
  if (bytes_.size() < (narrow ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr))) return std::nullopt;
  // The two layouts agree as far as e_machine.
  const auto start = entries_in<Elf32_Ehdr>(slice(0, sizeof(Elf32_Ehdr))).front();
  const bool big_endian = bytes_[EI_DATA] == ELFDATA2MSB;
  const auto in_our_order = [big_endian](Elf32_Half value) -> int {
    return big_endian ? be16toh(value) : le16toh(value);
  };
  return ElfIdentity{narrow ? 32 : 64, big_endian, in_our_order(start.e_type),
                     in_our_order(start.e_machine)};
}

std::uint64_t ElfImage::promised_size() const {
  auto size =
      std::max(end_of_range(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize),
               end_of_range(header_.e_phoff, std::uint64_t{header_.e_phnum} * header_.e_phentsize));
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
    size = std::max(size, end_of_range(segment.p_offset, segment.p_filesz));
  }
  return size;
}

std::string_view ElfImage::interpreter() const {
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_INTERP) continue;
    const auto text = slice(segment.p_offset, PATH_MAX);
    return text.substr(0, text.find('\0'));
  }
  return {};
}

ElfTable<ElfDynamicEntry> ElfImage::dynamic_entries() const {
  std::vector<ElfDynamicEntry> entries;
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_DYNAMIC) continue;
    entries =
        entries_in<ElfDynamicEntry>(bytes_at_address(segment.p_vaddr).substr(0, segment.p_filesz));
  }
  const auto names = std::find_if(entries.begin(), entries.end(),
                                  [](auto& one) { return one.d_tag == DT_STRTAB; });
  if (names == entries.end()) return {};
  const auto strings = bytes_at_address(names->d_un.d_ptr);
  return {std::move(entries), strings};
}

ElfTable<ElfSymbol> ElfImage::symbols(std::uint32_t section_type) const {
  for (const auto& section : sections_) {
    if (section.sh_type != section_type || section.sh_link >= sections_.size()) continue;
    const auto& names = sections_[section.sh_link];
    return {entries_in<ElfSymbol>(slice(section.sh_offset, section.sh_size)),
            slice(names.sh_offset, names.sh_size)};
  }
  return {};
}

}  // namespace dft::probe
