// The compiler is given the paths of copies, and everything that it writes must name the originals.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace dft::annotate {

class PathMap {
 public:
  // Whether the compiler is told of a prefix, or only its messages and side outputs are mended
  // afterwards.
  enum Reach { everywhere, in_files };

  // Paths that start with `given` would have started with `original`, had the compiler been run
  // without us.
  void add(std::string given, std::string original, Reach reach = everywhere);

  // For __FILE__ and debug information. The compiler maps a path just once, so these also do what
  // `users_maps`, the user's own -f*-prefix-map options, would have done to the original. They must
  // come after those.
  std::vector<std::string> compiler_options(const std::vector<std::string>& users_maps) const;

  std::string restore_in_text(std::string text) const;
  std::string restore_in_rules(std::string rules) const;
  std::string restore_in_json(std::string json) const;

 private:
  std::vector<std::pair<std::string, std::string>>
      prefixes_;  // given and original; the shortest given first
  std::set<std::string> kept_from_compiler_;
};

// With its quotes.
std::string as_c_string(const std::string& text);

// Gives the first of the make rules one more prerequisite, which may be deleted later.
std::string with_prerequisite(std::string rules, const std::string& path);

}  // namespace dft::annotate
