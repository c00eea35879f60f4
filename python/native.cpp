// The probe for Python. Results cross as the documents that --json prints, so that both interfaces
// agree.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "probe/render.h"

namespace {

namespace py = pybind11;
using namespace dft::probe;

std::string locate_json(const std::string& dft_config, const std::string& root) {
  return to_json_text(locate({dft_config, root}));
}

std::string check_json(const std::string& dft_config, const std::string& root,
                       const Words& languages, const std::string& cc, const std::string& cxx,
                       const std::string& launcher, const Words& require, double timeout) {
  CheckOptions options;
  options.locate = {dft_config, root};
  options.locate.timeout = timeout_in_seconds(timeout);
  for (const auto& name : languages) options.languages.push_back(language_named(name));
  options.cc = cc;
  options.cxx = cxx;
  options.launcher = launcher;
  options.require = require;
  try {
    return to_json_text(check(options));
  } catch (const dft::InputError& error) {
    throw py::value_error(error.what());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.def("locate", &locate_json, py::call_guard<py::gil_scoped_release>());
  module.def("check", &check_json, py::call_guard<py::gil_scoped_release>());
}
