#include "report/analysis/program_contents.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "support/text.h"

namespace dft::report {
namespace {

using NameSet = std::unordered_set<std::string>;

// Of the name of a function or a file.
bool is_name_character(unsigned char character) {
  constexpr std::string_view punctuation = "_.-+~";
  return std::isalnum(character) != 0 ||
         punctuation.find(static_cast<char>(character)) != std::string_view::npos;
}

// Adds those of `wanted` that end a C string in the file. Those are the names of functions from
// __func__, and the names of functions and source files in the symbol table.
void find_names(const std::string& program, const NameSet& wanted, NameSet& found) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(program, ignored)) return;
  std::ifstream stream(program, std::ios::binary);
  for (std::string text; std::getline(stream, text, '\0');) {
    const auto last_name = std::find_if_not(text.rbegin(), text.rend(), is_name_character).base();
    text.erase(text.begin(), last_name);
    if (wanted.count(text) != 0) found.insert(text);
  }
}

}  // namespace

bool ProgramContents::SourceEvidence::is_linked() const {
  if (fired) return true;
  return own_names != 0 ? 2 * own_names_found > own_names : file_name_found;
}

ProgramContents::ProgramContents(const std::vector<Annotation>& annotations,
                                 const std::set<std::string>& executables) {
  NameSet wanted;
  std::map<std::string_view, std::set<std::string_view>> files_by_name;
  for (const Annotation& annotation : annotations) {
    wanted.insert(annotation.name);
    wanted.insert(file_name(annotation.file));
    files_by_name[annotation.name].insert(annotation.file);
  }
  for (const std::string& program : executables) find_names(program, wanted, found_);

  for (const Annotation& annotation : annotations) {
    const bool is_found = found_.count(annotation.name) != 0;
    SourceEvidence& source = sources_[annotation.file];
    source.file_name_found = found_.count(file_name(annotation.file)) != 0;
    if (annotation.firing != Firing::never) {
      source.may_have_fired = true;
      if (is_found) were_read_ = true;
    }
    if (annotation.firing == Firing::fired) {
      source.fired = true;
      if (!hold_name_of(annotation)) source.is_in_shared_library = true;
    }
    // A name inside an #if may be absent from a file that is linked, so its absence says nothing.
    const bool is_own_name = files_by_name[annotation.name].size() == 1;
    if (is_own_name && (is_found || !annotation.conditional)) {
      ++source.own_names;
      if (is_found) ++source.own_names_found;
    }
  }
}

bool ProgramContents::contain(const Annotation& annotation) const {
  const SourceEvidence& source = sources_.at(annotation.file);
  if (!were_read_) return source.may_have_fired;
  return source.is_in_shared_library || (source.is_linked() && hold_name_of(annotation));
}

// A name such as "operator()" cannot be looked for, and is taken to be there.
bool ProgramContents::hold_name_of(const Annotation& annotation) const {
  const std::string& name = annotation.name;
  return found_.count(name) != 0 || !std::all_of(name.begin(), name.end(), is_name_character);
}

}  // namespace dft::report
