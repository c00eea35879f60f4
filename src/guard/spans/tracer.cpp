#include "guard/spans/tracer.h"

#include <dlfcn.h>
#include <unistd.h>

#include "dftracer/layers.h"
#include "dftracer/names.h"
#include "dftracer/settings.h"
#include "guard/base/settings.h"
#include "guard/spans/plugins.h"
#include "guard/trace/file_table.h"

namespace dft::guard {
namespace {

namespace variable = dftracer::variable;

// 1.0 has libdftracer.so, and a wheel adds a hash to the name. The preload library is not the core,
// but needs it.
LoadedObject tracer_library() { return object_named(dftracer::library_prefix); }

bool is_tracers_code(const void* address) {
  const LoadedObject object = object_holding(address);
  return object.path != nullptr && starts_with(file_name(object.path), dftracer::library_prefix);
}

struct Core {
  void* handle;     // nullptr until DFTracer is loaded.
  char layers[64];  // Such as "mpi,hdf5".
  void (*initialize)(const char* log_file, const char* data_folders, int* pid);

  bool has_layers() const { return layers[0] != '\0'; }
};

// Each lookup clears the program's dlerror(), so they are made once, and before main if DFTracer is
// loaded by then.
const Core& tracer_core() {
  static Core core;
  if (core.handle != nullptr) return core;
  void* handle = handle_of(tracer_library());
  if (handle == nullptr) return core;
  Text names(core.layers, sizeof core.layers);
  for (const auto& layer : dftracer::layers) {
    if (find_symbol(handle, layer.symbol) != nullptr) {
      names.add(names.size() != 0 ? "," : "").add(layer.name);
    }
  }
  void* initialize =
      find_symbol(handle, core.has_layers() ? "initialize_main" : "initialize_no_bind");
  core.initialize = reinterpret_cast<decltype(core.initialize)>(initialize);
  core.handle = handle;
  dlerror();
  return core;
}

// Whether the guard starts DFTracer or pydftracer does.
void prepare_for_tracer() {
  static std::atomic<bool> is_prepared{false};
  const bool was_prepared = is_prepared.exchange(true);
  if (was_prepared) return;
  expect_tracer_output();
  const Core& core = tracer_core();
  if (!core.has_layers()) return;
  if (const Gate gate; gate) records::write_fact(fact::layers, core.layers);
  mend_dlopen(core.handle);
}

// A core with MPI or HDF5 events brings those libraries with it. It is of use to a program that has
// one of them, and fatal to a program that has another MPI or another HDF5. Returns the path of a
// library that the two share, or nullptr if the core does not suit the program.
const char* library_shared_with_core() {
  const char* shared = nullptr;
  for (std::string_view sonames = settings.core_needs; !sonames.empty();) {
    const std::string_view soname = take_item(sonames, ':');
    const std::string_view family = starts_with(soname, "libhdf5") ? "libhdf5" : "libmpi";
    const char* path = object_named(soname).path;
    if (path == nullptr && object_named(family).path != nullptr) return nullptr;
    if (shared == nullptr) shared = path;
  }
  return shared;
}

// Whether the run has a core for this process that did not suit it as it started.
std::atomic<bool> is_core_unused{false};

void load_core_if_useful() {
  if (library_shared_with_core() == nullptr) {
    is_core_unused = !settings.core.empty();
    return;
  }
  for (std::string_view libraries = settings.core; !libraries.empty();) {
    FixedText<PATH_MAX> path;
    open_library(path.add(take_item(libraries, ':')).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  }
  dlerror();
}

// What DFTracer is told when it asks for a variable; `actual` is its value in the environment.
const char* answer_for(std::string_view name, const char* actual) {
  struct Answer {
    const char* name;
    const char* value;
  };
  static constexpr Answer answers[] = {
      {variable::enable, "1"},           {variable::init, "FUNCTION"},
      {variable::data_dir, "all"},       {variable::metadata, "1"},
      {variable::aggregation, "0"},      {variable::compression, "0"},
      {variable::buffer_size, "1"},      {variable::disable_posix, "1"},
      {variable::disable_stdio, "1"},    {variable::configuration, nullptr},
      {variable::bind_signals, nullptr}, {variable::time_metric, nullptr},
      {variable::disable_tids, nullptr}, {variable::gotcha_priority, nullptr},
      {variable::service_mode, "0"},     {variable::tsc_clock, "0"},
  };
  for (const Answer& answer : answers) {
    if (name == answer.name) return answer.value;
  }
  if (name == variable::log_file) return settings.stem.data();
  // This one turns MPI and HDF5 off too, but several 1.0 releases do not obey the other two.
  if (name == variable::disable_io && !tracer_core().has_layers()) return "1";
  return actual;
}

}  // namespace

bool is_tracer_loaded() { return tracer_library().path != nullptr; }

DFT_NOINLINE void start_tracer() {
  static std::atomic<bool> is_started{false};
  const SavedErrno saved;
  const Core& core = tracer_core();
  if (core.initialize == nullptr) return;
  const bool was_started = is_started.exchange(true);
  if (!was_started) core.initialize(nullptr, nullptr, nullptr);
}

void start_tracer_for_its_layers() {
  if (!is_tracer_loaded()) load_core_if_useful();
  if (tracer_core().has_layers()) start_tracer();
}

void note_unused_core() {
  if (!is_core_unused) return;
  const char* late_library = library_shared_with_core();
  const Gate gate;
  if (!gate) return;
  records::write_fact(fact::unused_core, settings.core_layers);
  if (late_library != nullptr) records::write_fact(fact::late_library, late_library);
}

bool is_tracers_cleanup(const void* caller) {
  if (this_thread == nullptr || !this_thread->has_ended_tracer) return false;
  this_thread->has_ended_tracer = false;
  return is_tracers_code(caller);
}

// DFTracer reads its settings as it starts, which is also how the guard learns that a plug-in or
// Python has loaded it.
DFT_EXPORT(char*, getenv, (const char* name)) {
  char* const actual = *name != '\0' ? find_variable(environ, name) : nullptr;
  if (!starts_with(name, "DFTRACER_") || !is_tracers_code(DFT_CALLER)) return actual;
  wake();
  if (!is_in_run()) return actual;
  const SavedErrno saved;
  prepare_for_tracer();
  return const_cast<char*>(answer_for(name, actual));
}

// DFTracer's handler would open a new file in each forked child, under a lock that another thread
// may have held.
#ifndef __SANITIZE_THREAD__  // ThreadSanitizer calls this before it can run instrumented code.
DFT_WRAP(int, __register_atfork,
         (void (*prepare)(), void (*parent)(), void (*child)(), void* library)) {
  const bool is_tracers =
      state.load() == State::tracing && is_tracers_code(reinterpret_cast<void*>(child));
  return is_tracers ? 0 : DFT_NEXT(__register_atfork)(prepare, parent, child, library);
}
#endif

}  // namespace dft::guard
