// What `dft-probe run` asked of the guard. It is read once, since the program may change its
// environment.
#pragma once

#include <string_view>

namespace dft::guard {

struct Settings {
  bool enabled = false;  // False outside a run, and in a launcher.
  bool trace_unlinked = false;
  bool every_call = false;
  bool compress = true;
  bool io_disabled = false;
  bool posix_disabled = false;
  bool stdio_disabled = false;
  // Each ends in a NUL, and is empty if it was not set.
  std::string_view run;
  std::string_view stem;
  std::string_view data_folders;  // Empty for all.
  std::string_view core;          // Libraries to load in this order, separated by colons.
  std::string_view core_needs;    // The sonames of its MPI and HDF5 libraries, likewise.
  std::string_view core_layers;   // What it records, such as "mpi,hdf5".
  std::string_view rank;
  std::string_view ranks;
  std::string_view job;
  std::string_view step;
};

inline Settings settings;

void read_settings();

// getenv, for any environment, and without the guard's own wrapper.
char* find_variable(char* const* environment, std::string_view name);

// Whether a program with this path is a job launcher or one of its daemons.
bool is_launcher(std::string_view path);

}  // namespace dft::guard
