#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define abs(x) ((x) < 0 ? -(x) : (x))
#define CHECK(ok) \
  if (!(ok)) return -1

void exit(int status);

static int save(const char* path, int flags, off_t offset) {
  const int fd = open(path, O_CREAT | O_WRONLY | flags, 0600);
  struct flock lock = {.l_type = F_WRLCK};
  CHECK(fcntl(fd, F_OFD_GETLK, &lock) == 0);
  CHECK(lseek(fd, offset, SEEK_SET) == abs(offset));
  if (flags != 0) {
    exit(3);
  }
  return close(fd);
}

int main(void) {
  printf("%d\n", save("data", 0, (off_t)3 << 30));
  if (access("data", F_OK) != 0) {
    execlp("false", "false", (char*)0);
  }
  return 0;
}
