// Small traces for the unit tests, in the format of DFTracer 2.2.
#pragma once

#include <fmt/format.h>

#include <string>

#include "support/files.h"

namespace dft::samples {

// `args` is the inside of the args object.
inline std::string call(std::string_view name, std::string_view category, long start, long duration,
                        std::string_view args = "", long tid = 7) {
  return fmt::format(
      R"({{"id":1,"name":"{}","cat":"{}","pid":7,"tid":{},"ts":{},"dur":{},"ph":1,"args":{{{}}}}})"
      "\n",
      name, category, tid, start, duration, args);
}

inline std::string record(std::string_view table, std::string_view key, std::string_view value) {
  return fmt::format(R"({{"name":"{}","cat":"dftracer","pid":7,"tid":7,"ph":4,)"
                     R"("args":{{"name":"{}","value":"{}"}}}})"
                     "\n",
                     table, key, value);
}

inline std::string opening(long time = 1) {
  return record("HH", "node", "h") + record("SH", "./app;-v", "c") +
         call("start", "dftracer", time, 0, R"("cmd_hash":"c")");
}

inline std::string closing(long time = 1000, std::string_view args = "") {
  return call("end", "dftracer", time, 0, args);
}

inline std::string work() {
  return call("write", "POSIX", 11, 2, R"("ret":4096)") +
         call("save", "C_APP", 10, 5, R"("comp":"io")");
}

class Folder {
 public:
  std::filesystem::path add(std::string_view content, const std::string& name = {}) {
    auto file = path() / (name.empty() ? fmt::format("{}-app.pfw", ++count_) : name);
    std::filesystem::create_directories(file.parent_path());
    write_file(file, content);
    return file;
  }
  const std::filesystem::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_{"dft-traces"};
  int count_ = 0;
};

}  // namespace dft::samples
