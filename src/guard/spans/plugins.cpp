#include "guard/spans/plugins.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "guard/base/interpose.h"
#include "guard/base/text.h"

namespace dft::guard {
namespace {

// GOTCHA's gotcha_binding_t.
struct GotchaBinding {
  const char* name;
  void* wrapper;
  void** wrapped;
};

void* wrapped_dlopen = nullptr;
void* (*gotcha_get_wrappee)(void*) = nullptr;

bool expand_origin(void* caller, std::string_view name, Text& path) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
    char origin[PATH_MAX];
    if (!starts_with(name, token) || dlinfo(caller, RTLD_DI_ORIGIN, origin) != 0) continue;
    path.add(origin).add(from(name, token.size()));
    return true;
  }
  return false;
}

// Looks in the folders that the loader would search for this caller, but not for the guard: the
// rest, with the loader's cache among them, are left to the loader.
bool search_as(void* caller, std::string_view name, Text& path) {
  const auto folders_of = [](void* library) {
    Dl_serinfo size{};
    if (dlinfo(library, RTLD_DI_SERINFOSIZE, &size) != 0) return static_cast<Dl_serinfo*>(nullptr);
    auto* folders = static_cast<Dl_serinfo*>(std::malloc(size.dls_size));
    if (folders == nullptr) return folders;
    *folders = size;
    dlinfo(library, RTLD_DI_SERINFO, folders);
    return folders;
  };
  Dl_serinfo* const theirs = folders_of(caller);
  Dl_serinfo* const ours = folders_of(handle_of(object_holding(&wrapped_dlopen)));
  bool found = false;
  if (theirs != nullptr && ours != nullptr) {
    const Dl_serpath* const their_list = theirs->dls_serpath;
    const Dl_serpath* const our_list = ours->dls_serpath;
    unsigned count = theirs->dls_cnt;
    for (unsigned shared = ours->dls_cnt; count != 0 && shared != 0; --count, --shared) {
      if (std::strcmp(their_list[count - 1].dls_name, our_list[shared - 1].dls_name) != 0) break;
    }
    for (unsigned index = 0; index < count && !found; ++index) {
      path.clear();
      path.add(their_list[index].dls_name).add("/").add(name);
      found = kernel(SYS_faccessat, AT_FDCWD, path.c_str(), R_OK) == 0;
    }
  }
  std::free(theirs);
  std::free(ours);
  return found;
}

bool is_loaded(const char* name) {
  void* library = open_library(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

void* dlopen_for_caller(const char* name, int flags) {
  FixedText<PATH_MAX> path;
  if (void* caller = name != nullptr ? handle_of(object_holding(DFT_CALLER)) : nullptr) {
    const SavedErrno saved;
    const bool is_bare = !contains(name, "/");
    if (is_bare ? !is_loaded(name) && search_as(caller, name, path)
                : expand_origin(caller, name, path)) {
      name = path.c_str();
    }
    dlclose(caller);
  }
  void* library =
      reinterpret_cast<decltype(&dlopen)>(gotcha_get_wrappee(wrapped_dlopen))(name, flags);
  // GOTCHA's own lookups have replaced the reason for a failure.
  return library != nullptr ? library : open_library(name, flags);
}

}  // namespace

void mend_dlopen(void* core) {
  const auto wrap =
      reinterpret_cast<int (*)(GotchaBinding*, int, const char*)>(find_symbol(core, "gotcha_wrap"));
  const auto set_priority =
      reinterpret_cast<int (*)(const char*, int)>(find_symbol(core, "gotcha_set_priority"));
  gotcha_get_wrappee = reinterpret_cast<void* (*)(void*)>(find_symbol(core, "gotcha_get_wrappee"));
  if (wrap == nullptr || set_priority == nullptr || gotcha_get_wrappee == nullptr) return;
  constexpr const char* tool = "dftracer-kit";
  constexpr int outermost = 1000;
  static GotchaBinding binding{"dlopen", reinterpret_cast<void*>(&dlopen_for_caller),
                               &wrapped_dlopen};
  set_priority(tool, outermost);
  wrap(&binding, 1, tool);
}

}  // namespace dft::guard
