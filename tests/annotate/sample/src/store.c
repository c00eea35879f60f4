#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "app.h"
#include "check.h"

int store_open(const char* path) {
  if (path == NULL) return -2;
  return open(path, O_CREAT | O_WRONLY, 0600);
}

int store_write(int fd, off_t offset) {
  const off_t reached = lseek(fd, offset, SEEK_SET);
  CHECK(reached == offset);
  return 0;
}

void store_remove(char* path) {
  unlink(path);
  path[0] = '?';
  free(path);
}

void store_fail(void) {
  printf("%s:%d\n", __FILE__, __LINE__);
  close(-1);
  exit(3);
}

#ifdef HAVE_LUSTRE
void lustre_set_stripes(int fd) { llapi_set(fd); }
#endif
