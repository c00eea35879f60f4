// The compiler is given the paths of copies, and everything that it writes must name the originals.
// For objects, this gives it options that map the paths. In its messages, dependency files and JSON
// files, the paths are replaced afterwards.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace dft::annotate {

class PathMap {
 public:
  // Whether the compiler is told of a prefix, or only its messages and side outputs are mended
  // afterwards.
  enum class Reach { everywhere, outputs_only };

  // Paths that start with `given` would have started with `original`, had the compiler been run
  // without us.
  void add(std::string given, std::string original, Reach reach = Reach::everywhere);

  // These options map __FILE__ and debug information. The compiler maps a path just once, so these
  // also do what `users_maps`, the user's own -f*-prefix-map options, would have done to the
  // original. They must come after those.
  std::vector<std::string> compiler_options(const std::vector<std::string>& users_maps) const;

  std::string restore_in_text(std::string text) const;
  std::string restore_in_depfile(std::string rules) const;
  std::string restore_in_json(std::string json) const;

 private:
  // Pairs of `given` and `original`, with the shortest `given` first.
  std::vector<std::pair<std::string, std::string>> prefixes_;
  std::set<std::string> kept_from_compiler_;
};

// A string literal of C, with its quotes.
std::string as_c_string(const std::string& text);

// Gives the first of the make rules one more prerequisite, which may be deleted later.
std::string with_prerequisite(std::string rules, const std::string& path);

}  // namespace dft::annotate
