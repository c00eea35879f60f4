#include "probe/install/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "probe/base/settings.h"
#include "support/kit.h"
#include "support/parallel.h"

namespace dft::probe::installer {
namespace {

namespace fs = std::filesystem;

struct Project {
  std::string name;  // Also its folder among the sources.
  std::string target;
  Words settings;  // NAME=VALUE
};

fs::path dependency_prefix(const Recipe& recipe) { return recipe.work / "dependencies"; }
fs::path build_folder(const Recipe& recipe, const std::string& project) {
  return recipe.work / "build" / project;
}

// The user's flags come last, so that their -O decides.
std::string compile_flags(const Recipe& recipe, const Toolchain& tools) {
  // The wrappers name MPI-1 functions that Open MPI still has but hides. MPI's C++ bindings would
  // be one more library.
  Words flags{"-O2",
              "-DNDEBUG",
              "-w",
              "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0",
              "-DOMPI_SKIP_MPICXX",
              "-DMPICH_SKIP_MPICXX"};
  // yaml-cpp 0.6 counts on another header to include this one, which ended with gcc 15.
  if (tools.language == Language::cxx) append(flags, {"-include", "stdint.h"});
  if (recipe.hdf5) {
    append(flags, recipe.site.hdf5.value().compile_flags);
    // brahma reads the declarations that HDF5 keeps for its manual, and those of 1.14.3 have this
    // misprint.
    flags.emplace_back("-Dchid_t=hid_t");
  }
  append(flags, tools.compile_flags);
  return shell_join(flags);
}

Words common_settings(const Recipe& recipe) {
  const auto& site = recipe.site;
  const auto adjustments = (kit_data_folder() / "cmake/Build").string();
  Words link_flags{"-Wl,--as-needed"};
  append(link_flags, site.cxx.link_flags);
  Words rpath{"$ORIGIN"};
  append(rpath, site.rpath);
  return {
      "CMAKE_C_COMPILER=" + join(site.c.compiler, ";"),
      "CMAKE_CXX_COMPILER=" + join(site.cxx.compiler, ";"),
      "CMAKE_BUILD_TYPE=None",
      "CMAKE_C_FLAGS=" + compile_flags(recipe, site.c),
      "CMAKE_CXX_FLAGS=" + compile_flags(recipe, site.cxx),
      "CMAKE_SHARED_LINKER_FLAGS=" + shell_join(link_flags),
      "CMAKE_POSITION_INDEPENDENT_CODE=ON",
      // CMake 4 would refuse yaml-cpp 0.6.
      "CMAKE_POLICY_VERSION_MINIMUM=3.5",
      "CMAKE_INSTALL_PREFIX=" + dependency_prefix(recipe).string(),
      "CMAKE_PREFIX_PATH=" + dependency_prefix(recipe).string(),
      // A module's brahma_ROOT must not win over the brahma that is built here.
      "CMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF",
      "CMAKE_INSTALL_LIBDIR=lib",
      "CMAKE_MODULE_PATH=" + adjustments,
      "CMAKE_PROJECT_INCLUDE=" + adjustments + "/Adjust.cmake",
      "DFT_RPATH=" + join(rpath, ";"),
      fmt::format("DFT_WITH_MPI={}", recipe.mpi.has_value()),
      "DFT_HDF5_LIBRARY=" + (recipe.hdf5 ? site.hdf5.value().path : ""),
  };
}

// It builds GOTCHA as a part of itself. Left alone, it would take an installed one, or clone it.
Project brahma_project(const Recipe& recipe) {
  Words settings{"BRAHMA_BUILD_DEPENDENCIES=ON",
                 "FETCHCONTENT_SOURCE_DIR_GOTCHA=" + (recipe.sources / "GOTCHA").string()};
  for (const char* spelling : {"gotcha", "GOTCHA", "Gotcha"}) {
    settings.push_back(fmt::format("CMAKE_DISABLE_FIND_PACKAGE_{}=ON", spelling));
  }
  if (recipe.mpi) {
    append(settings, {"BRAHMA_BUILD_WITH_MPI=ON", "BRAHMA_MPI_IMPL=" + recipe.mpi->family,
                      fmt::format("BRAHMA_MPI_VERSION={}", release_number(recipe.mpi->release))});
  }
  if (recipe.hdf5) {
    append(settings, {"BRAHMA_BUILD_WITH_HDF5=ON",
                      fmt::format("BRAHMA_HDF5_VERSION={}", release_number(recipe.hdf5->release))});
  }
  return {"brahma", "install", settings};
}

Project dftracer_project(const Recipe& recipe) {
  const auto dependencies = dependency_prefix(recipe).string();
  Words settings{"DFTRACER_BUILD_PYTHON_BINDINGS=OFF", "CMAKE_DISABLE_FIND_PACKAGE_libuv=ON",
                 "DFTRACER_LIBUV_LIBRARY=" + dependencies + "/lib/libuv.a",
                 "DFTRACER_LIBUV_INCLUDE_DIR=" + dependencies + "/include"};
  if (recipe.mpi) {
    append(settings, {"DFTRACER_ENABLE_MPI=ON", "DFTRACER_MPI_IMPL=" + recipe.mpi->family});
  }
  if (recipe.hdf5) settings.emplace_back("DFTRACER_ENABLE_HDF5=ON");
  return {"dftracer", "dftracer_preload", settings};
}

// brahma is first, since it is the one that an odd MPI or HDF5 can break. yaml-cpp and libuv are
// static libraries.
std::vector<Project> projects(const Recipe& recipe) {
  return {brahma_project(recipe),
          {"cpp-logger", "install", {}},
          {"yaml-cpp",
           "install",
           {"YAML_CPP_BUILD_TESTS=OFF", "YAML_CPP_BUILD_TOOLS=OFF", "YAML_CPP_BUILD_CONTRIB=OFF",
            "CMAKE_UNITY_BUILD=ON", "CMAKE_UNITY_BUILD_BATCH_SIZE=16"}},
          {"libuv",
           "install",
           {"LIBUV_BUILD_SHARED=OFF", "BUILD_TESTING=OFF", "ENABLE_CLANG_TIDY=OFF"}},
          dftracer_project(recipe)};
}

Environment build_environment(const Recipe& recipe) {
  auto environment = without_settings(current_environment());
  environment.erase("DESTDIR");
  environment["TMPDIR"] = recipe.work.string();  // A compiler that is stopped leaves files.
  // This is often a login node, and each compiler needs up to a gigabyte.
  constexpr std::size_t most_jobs = 8;
  environment.emplace("CMAKE_BUILD_PARALLEL_LEVEL",
                      std::to_string(std::min<std::size_t>(worker_count(), most_jobs)));
  return environment;
}

void build_project(const Project& project, const Recipe& recipe, Log& log) {
  const auto folder = build_folder(recipe, project.name).string();
  Command configure({"cmake", "-S", (recipe.sources / project.name).string(), "-B", folder,
                     "--no-warn-unused-cli", "-G",
                     find_program("ninja") ? "Ninja" : "Unix Makefiles"});
  for (const auto& setting : common_settings(recipe)) configure.argv.push_back("-D" + setting);
  for (const auto& setting : project.settings) configure.argv.push_back("-D" + setting);
  configure.environment = build_environment(recipe);
  log.must_run(configure, "configuring " + project.name);

  Command compile({"cmake", "--build", folder, "--target", project.target});
  compile.environment = configure.environment;
  log.must_run(compile, "building " + project.name);
}

void copy_tree(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
}

void copy_shared_libraries(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    const auto name = entry.path().filename();
    if (contains(name.string(), ".so")) {
      fs::copy(entry.path(), to / name, fs::copy_options::copy_symlinks);
    }
  }
}

}  // namespace

void require_build_tools() {
  const auto version = run_captured(Command({"cmake", "--version"}));
  const auto cmake = parse_release(version.out);
  if (std::tie(cmake.first, cmake.second) < std::tuple(3, 24)) {
    throw InstallError(
        Diagnostic(DiagnosticId::build_tool_missing, "DFTracer needs CMake 3.24 or later",
                   {version.ok() ? "cmake is " + cmake.text() : "cmake " + version.describe()},
                   "`module load` a newer one, or run `pip install cmake`"));
  }
  if (!find_program("ninja") && !find_program("make")) {
    throw InstallError(Diagnostic(DiagnosticId::build_tool_missing, "DFTracer needs Ninja or make",
                                  {}, "pip install ninja"));
  }
}

void build(const Recipe& recipe, Log& log) {
  const auto all = projects(recipe);
  for (std::size_t index = 0; index < all.size(); ++index) {
    log.say(fmt::format("building {} ({} of {})", all[index].name, index + 1, all.size()));
    build_project(all[index], recipe, log);
  }
}

void copy_results(const Recipe& recipe, const fs::path& prefix) {
  const auto dependencies = dependency_prefix(recipe);
  const auto dftracer_build = build_folder(recipe, "dftracer");
  copy_shared_libraries(dependencies / "lib", prefix / "lib");
  copy_shared_libraries(dftracer_build / "lib", prefix / "lib");
  copy_tree(dftracer_build / "include/dftracer", prefix / "include/dftracer");
  copy_tree(recipe.sources / "dftracer/include/dftracer", prefix / "include/dftracer");
  copy_tree(dependencies / "include/cpp-logger", prefix / "include/cpp-logger");
  for (const auto& project : fs::directory_iterator(recipe.sources)) {
    for (const char* notice : {"LICENSE", "NOTICE", "COPYRIGHT", "LGPL"}) {
      const auto file = project.path() / notice;
      if (fs::is_regular_file(file)) {
        copy_tree(file, prefix / "share/doc" / project.path().filename());
      }
    }
  }
}

}  // namespace dft::probe::installer
