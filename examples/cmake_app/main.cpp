#include <cstdio>
#include <string>

#include "journal.h"

#include <dftracer/dftracer.h>

static bool write_notes(int count) {
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("comp", "io");
  DFTRACER_CPP_FUNCTION_UPDATE("count", count);
  for (int note = 1; note <= count; ++note) {
    if (journal_append("notes.txt", ("note " + std::to_string(note) + "\n").c_str()) != 0)
      return false;
  }
  return true;
}

int main() {
  DFTRACER_CPP_INIT(nullptr, nullptr, nullptr);
  const bool written = write_notes(3);
  if (!written) std::perror("notes.txt");
  DFTRACER_CPP_FINI();
  return written ? 0 : 1;
}
