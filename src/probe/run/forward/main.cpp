// dft-forward restores a run's settings where a launcher has not passed the environment on.
//
//   dft-forward PAYLOAD COMMAND...
//     As Open MPI's launch agent, it runs the command with the settings.
//   dft-forward
//     As Slurm's task prolog, it prints the settings, and then runs the user's own prolog.
//
// It starts in a bare login's environment, where the compiler's module is not loaded, so it uses
// only the C library.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe/run/forward/payload.h"

namespace {

namespace payload = dft::probe::payload;

using Setter = void (*)(const char* name, const char* value);

// Turns each %XX into its byte.
void decode_in_place(char* text) {
  char* decoded = text;
  while (*text != '\0') {
    const bool escaped = text[0] == '%' && text[1] != '\0' && text[2] != '\0';
    if (escaped) {
      const char digits[] = {text[1], text[2], '\0'};
      *decoded++ = static_cast<char>(std::strtol(digits, nullptr, 16));
      text += 3;
    } else {
      *decoded++ = *text++;
    }
  }
  *decoded = '\0';
}

void put_in_front(const char* name, const char* item, Setter set) {
  const char* list = std::getenv(name);
  if (list == nullptr || *list == '\0') {
    set(name, item);
    return;
  }
  if (std::strstr(list, item) != nullptr) return;
  char* longer = nullptr;
  if (asprintf(&longer, "%s:%s", item, list) < 0) return;
  set(name, longer);
  std::free(longer);
}

// What did arrive is kept, since the user may have changed it on the way.
void restore(const char* settings, Setter set) {
  char* const copy = strdup(settings);
  for (char* rest = copy; rest != nullptr;) {
    char* name = strsep(&rest, payload::separator);
    decode_in_place(name);
    char* value = std::strchr(name, '=');
    if (value == nullptr) continue;
    *value++ = '\0';
    if (*name == payload::list_mark) {
      put_in_front(name + 1, value, set);
    } else if (std::getenv(name) == nullptr) {
      set(name, value);
    }
  }
  std::free(copy);
}

void set_here(const char* name, const char* value) { setenv(name, value, 1); }

// Slurm takes the rest of the line as the value, with no quoting.
void tell_slurm(const char* name, const char* value) {
  if (std::strchr(value, '\n') == nullptr) std::printf("export %s=%s\n", name, value);
}

// Returns only on failure, with a shell's status for a command that is not found.
int execute(char** command) {
  execvp(command[0], command);
  std::perror(command[0]);
  return 127;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) {
    restore(argv[1], set_here);
    return execute(argv + 2);
  }
  if (const char* settings = std::getenv(payload::variable)) restore(settings, tell_slurm);
  std::fflush(stdout);
  char* users_prolog[] = {std::getenv(payload::users_prolog), nullptr};
  return users_prolog[0] == nullptr ? 0 : execute(users_prolog);
}
