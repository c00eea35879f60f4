// Calls whose arguments, results or descriptors a tracer is apt to disturb.
#include "common.h"

#include <dirent.h>
#include <sys/syscall.h>

// Enough calls that a trace cannot stay in a buffer, when each is recorded. Most are seeks, which
// strace lets pass.
static void work(const char* path) {
  int fd = create(path);
  for (int i = 0; i < 20000; i++) {
    errno = EDOM;
    MUST(i % 1000 == 0 ? write(fd, zeros, 1) : lseek(fd, i, SEEK_SET));
    if (errno != EDOM) abort();
  }
  close(fd);
}

// Raises or lowers the limit on descriptors, so that a case can visit every number.
static int limit_descriptors(int count) {
  struct rlimit limit;
  MUST(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = count;
  MUST(setrlimit(RLIMIT_NOFILE, &limit));
  return count;
}

static void numbers(void) {
  work("work");
  for (int i = 0; i < 5; i++) SHOW(create("file"));
  SHOW(dup(0));
  SHOW(fcntl(0, F_DUPFD, 100));
}

static void every_number_is_free(void) {
  work("work");
  int open_count = 0;
  for (int fd = 0; fd < 4096; fd++) open_count += fcntl(fd, F_GETFD) >= 0;
  SHOW(open_count);
  DIR* listing = opendir("/proc/self/fd");
  for (struct dirent* entry = readdir(listing); entry; entry = readdir(listing))
    puts(entry->d_name);
}

static void no_number_is_left(void) {
  limit_descriptors(64);
  int fd = create("file"), last = fd;
  for (int next = fd; next >= 0; next = dup(fd)) last = next;
  SHOW(last);
  close(last);
  work("work");
  closefrom(3);
}

static void closed_one_by_one(void) {
  work("before");
  int closed = 0;
  for (int fd = 3; fd < 4096; fd++) closed += close(fd) == 0;
  SHOW(closed);
  work("after");
}

static void closed_in_a_child(void) { SHOW(in_child(closed_one_by_one)); }

static void closed_by_range(void) {
  work("before");
  SHOW(close_range(3, ~0U, 0));
  work("between");
  closefrom(3);
  work("after");
}

// Behind libc's back, with a file on every number afterwards.
static void closed_by_system_call(void) {
  work("before");
  SHOW(syscall(SYS_close_range, 3, ~0U, 0));
  int fd = create("victim"), count = limit_descriptors(1024);
  for (int number = fd + 1; number < count; number++) MUST(syscall(SYS_dup3, fd, number, 0));
  close(500);
  work("after");
  close(500);
}

static void replaced_by_dup2(void) {
  work("before");
  int fd = create("victim"), count = limit_descriptors(1024);
  for (int number = fd + 1; number < count; number++) MUST(write(MUST(dup2(fd, number)), "x", 1));
  close(500);
  work("after");
}

static void standard_descriptors_closed(void) {
  closefrom(0);
  work("work");
  dprintf(create("numbers"), "%d\n", create("file"));
}

static int mode_of(int fd) {
  struct stat status;
  MUST(fstat(fd, &status));
  return status.st_mode & 0777;
}

static void variadic_arguments(void) {
  struct flock lock = {.l_type = F_WRLCK, .l_len = 5};
  struct f_owner_ex owner;
  int ends[2];
  MUST(pipe(ends));
  SHOW(mode_of(open(".", O_TMPFILE | O_RDWR, 0640)));
  SHOW(mode_of(openat(AT_FDCWD, ".", O_TMPFILE | O_RDWR, 0604)));
  SHOW(mode_of(open64("file", O_CREAT | O_RDWR, 0750)));
  SHOW(fcntl(create("file"), F_OFD_SETLK, &lock));
  SHOW(fcntl(create("file"), F_OFD_SETLK, &lock));
  SHOW(fcntl64(create("file"), F_OFD_GETLK, &lock) + lock.l_len);
  SHOW(fcntl(ends[0], F_SETPIPE_SZ, 8192));
  SHOW(fcntl(ends[0], F_GETOWN_EX, &owner));
}

static void bad_arguments(void) {
  static char long_path[9000], command[9000] = "exit 3 #";
  char* volatile wild = (char*)8;
  char* volatile null = NULL;
  struct stat status;
  memset(long_path, 'p', sizeof long_path - 1);
  memset(command + strlen(command), 'c', 8000);
  SHOW(open(long_path, O_RDONLY));
  SHOW(fopen(long_path, "r") != NULL);
  SHOW(stat(long_path, &status));
  SHOW(rename(long_path, long_path));
  SHOW(pclose(popen(command, "w")));
  SHOW(open("", O_RDONLY));
  SHOW(open(null, O_RDONLY));
  SHOW(open(wild, O_RDONLY));
  SHOW(stat(wild, &status));
  SHOW(unlink(null));
  SHOW(fopen(null, "r") != NULL);
  SHOW(fopen("file", "?") != NULL);
  SHOW(openat(999, "file", O_RDONLY));
  SHOW(write(create("file"), wild, 1));
  SHOW(write(-1, zeros, 1));
  SHOW(write(1 << 30, zeros, 1));
  SHOW(close(-5));
  SHOW(dup2(1, 1));
  SHOW(dup2(999, 1));
  SHOW(closedir((DIR*)null));
}

// The absolute path grows past PATH_MAX, while each relative one is short.
static void deep_folder(void) {
  char name[251] = {0};
  memset(name, 'd', sizeof name - 1);
  for (int i = 0; i < 20; i++) MUST(mkdir(name, 0755) + chdir(name));
  SHOW(close(create("file")));
  SHOW(unlink("file"));
  for (int i = 0; i < 20; i++) MUST(chdir("..") + rmdir(name));
}

static void environment_cleared(void) {
  clearenv();
  umask(0777);
  work("/dev/null");
  umask(022);
  work("work");
}

static void much_work(void) {
  for (int i = 0; i < 3; i++) work("work");
  puts("finished");
}

// The program's own file still meets the limit, as it would untraced.
static void own_file_too_large(void) {
  work("work");
  for (int i = 0; i < 100; i++) put("large", 1000);
}

// Names that DFTracer and its libraries also use.
int deflate(void) { return puts("the program's own deflate"); }
int deflateInit2_(void) { return puts("the program's own deflateInit2_"); }

int main(int argc, char** argv) {
  // clang-format off
  const struct Case cases[] = {
      CASE(numbers), CASE(every_number_is_free), CASE(no_number_is_left), CASE(closed_one_by_one),
      CASE(closed_in_a_child), CASE(closed_by_range), CASE(closed_by_system_call),
      CASE(replaced_by_dup2), CASE(standard_descriptors_closed), CASE(variadic_arguments),
      CASE(bad_arguments), CASE(deep_folder), CASE(environment_cleared), CASE(much_work),
      CASE(own_file_too_large),
  };
  // clang-format on
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
