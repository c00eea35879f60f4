#include "report/sources.h"

#include "annotate/inventory.h"

namespace dft::report {

void add_sources(const std::vector<std::string>& sources, Request& request) {
  if (sources.empty()) return;
  const std::vector<std::filesystem::path> paths(sources.begin(), sources.end());
  request.annotations = annotations_of(annotate::inventory(paths));
  request.implied_annotations = [paths] {
    return annotations_of(annotate::inventory_as_compiled(paths));
  };
}

}  // namespace dft::report
