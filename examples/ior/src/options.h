#ifndef OPTIONS_H
#define OPTIONS_H

#include "backend.h"

struct options {
  const struct backend* backend;
  const char* path;
  off_t block_size; /* Bytes for each rank. */
  int transfer_size;
  int file_per_process;
  int keep_file;
};

/* Returns NULL, or what is wrong with the arguments. */
const char* parse_options(int argc, char** argv, struct options* options);

#endif
