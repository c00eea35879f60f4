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

// Makes the path for a name such as $ORIGIN/plugin.so. It stays empty for any other name.
void expand_origin(void* caller, std::string_view name, Text& path) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
    char origin[PATH_MAX];
    if (!starts_with(name, token) || dlinfo(caller, RTLD_DI_ORIGIN, origin) != 0) continue;
    path.add(origin).add(from(name, token.size()));
  }
}

// The folders that the loader searches for a library's dlopen, in order.
class SearchPath {
 public:
  explicit SearchPath(void* library) {
    Dl_serinfo size{};
    if (dlinfo(library, RTLD_DI_SERINFOSIZE, &size) != 0) return;
    list_ = static_cast<Dl_serinfo*>(std::malloc(size.dls_size));
    if (list_ == nullptr) return;
    *list_ = size;
    dlinfo(library, RTLD_DI_SERINFO, list_);
  }
  ~SearchPath() { std::free(list_); }
  SearchPath(const SearchPath&) = delete;
  SearchPath& operator=(const SearchPath&) = delete;

  unsigned size() const { return list_ != nullptr ? list_->dls_cnt : 0; }
  std::string_view folder(unsigned index) const {
    const Dl_serpath* const folders = list_->dls_serpath;
    return folders[index].dls_name;
  }

 private:
  Dl_serinfo* list_ = nullptr;
};

// Looks in the folders that the loader would search for this caller, but not for the guard. The
// path stays empty if the library is not there: the other folders, and the loader's cache, are left
// to the loader.
void search_as(void* caller, std::string_view name, Text& path) {
  const SearchPath theirs(caller);
  const SearchPath ours(handle_of(object_holding(&wrapped_dlopen)));
  unsigned own_folders = theirs.size();
  for (unsigned shared = ours.size(); own_folders != 0 && shared != 0; --own_folders, --shared) {
    if (theirs.folder(own_folders - 1) != ours.folder(shared - 1)) break;
  }
  for (unsigned index = 0; index < own_folders; ++index) {
    path.add(theirs.folder(index)).add("/").add(name);
    if (raw_syscall(SYS_faccessat, AT_FDCWD, path.c_str(), R_OK) == 0) return;
    path.clear();
  }
}

bool is_loaded(const char* name) {
  void* library = open_library(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

// The path that the name has for the code that asks, if that differs from what it has for the
// guard.
void resolve_for(const void* code, const char* name, Text& path) {
  void* caller = handle_of(object_holding(code));
  if (caller == nullptr) return;
  const SavedErrno saved;
  if (contains(name, "/")) {
    expand_origin(caller, name, path);
  } else if (!is_loaded(name)) {
    search_as(caller, name, path);
  }
  dlclose(caller);
}

void* dlopen_for_caller(const char* name, int flags) {
  FixedText<PATH_MAX> path;
  if (name != nullptr) resolve_for(DFT_CALLER, name, path);
  if (path.size() != 0) name = path.c_str();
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
