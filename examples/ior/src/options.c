#include "config.h"

#include "options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A size such as 4m, up to a terabyte; else 0. */
static long long parse_size(const char* text) {
  static const char units[] = "kmgKMG";
  char* rest = NULL;
  const long long count = strtoll(text, &rest, 10);
  const char* unit = *rest ? strchr(units, *rest) : NULL;
  const int shift = unit ? 10 * (int)((unit - units) % 3 + 1) : 0;
  if (rest[unit != NULL] != '\0' || count <= 0 || count > (1LL << 40) >> shift) return 0;
  return count << shift;
}

static const struct backend* parse_backend(const char* name) {
  if (strcasecmp(name, "POSIX") == 0) return &posix_backend;
  return strcasecmp(name, "MPIIO") == 0 ? &mpiio_backend : NULL;
}

const char* parse_options(int argc, char** argv, struct options* options) {
  static const char usage[] =
      "usage: mini-ior [-a POSIX|MPIIO] [-b BLOCK] [-t TRANSFER] [-F] [-k] [-o FILE]";
  long long transfer_size = 256 << 10;
  *options = (struct options){.backend = &posix_backend, .path = "testFile", .block_size = 4 << 20};
  opterr = 0;
  for (int option; (option = getopt(argc, argv, "a:b:t:Fko:")) != -1;) {
    if (option == '?') return usage;
    if (option == 'a') options->backend = parse_backend(optarg);
    if (option == 'b') options->block_size = parse_size(optarg);
    if (option == 't') transfer_size = parse_size(optarg);
    if (option == 'F') options->file_per_process = 1;
    if (option == 'k') options->keep_file = 1;
    if (option == 'o') options->path = optarg;
  }
  if (optind < argc || options->backend == NULL) return usage;
  if (transfer_size == 0 || transfer_size > INT_MAX || transfer_size % 8 != 0) {
    return "the transfer size must be a multiple of 8 bytes below 2g, such as 256k";
  }
  if (options->block_size == 0 || options->block_size % transfer_size != 0) {
    return "the block size must be a multiple of the transfer size";
  }
  options->transfer_size = (int)transfer_size;
  return NULL;
}
