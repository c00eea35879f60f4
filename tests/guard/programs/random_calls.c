// Usage: random_calls [--no-forks-in-threads] SEED
//
// Makes a random sequence of file calls, forks and signals, first alone and then in threads, and
// logs each result and errno. A seed gives the same logs and files each time, apart from the
// timer's file.
#include "common.h"

#include <sys/uio.h>

enum { slots = 6, longest = 12000 };

// One thread's or child's own files, descriptors and log.
struct Actor {
  char name[32];
  unsigned seed;
  // Only without other threads are descriptor numbers predictable, and may a child flush streams.
  int alone;
  int is_child;
  int fds[slots];
  FILE* streams[slots];
  char data[longest];
  char log[1 << 16];
  size_t log_size;
};

static unsigned seed;
static int threads_may_fork;

static int below(struct Actor* actor, int bound) { return rand_r(&actor->seed) % bound; }

static struct Actor* new_actor(const char* name, int number, int alone) {
  struct Actor* actor = calloc(1, sizeof *actor);
  snprintf(actor->name, sizeof actor->name, "%.20s%d", name, number);
  actor->seed = seed * 7919 + number;
  actor->alone = alone;
  for (int i = 0; i < slots; i++) actor->fds[i] = -1;
  for (int i = 0; i < longest; i++) actor->data[i] = 'a' + below(actor, 26);
  return actor;
}

// Puts a new descriptor in a slot, and gives what may be logged of it.
static long keep(struct Actor* actor, int* slot, int fd) {
  if (*slot >= 0 && *slot != fd) close(*slot);
  *slot = fd;
  return actor->alone ? fd : fd >= 0;
}

static void mask_timer(int how) {
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_sigmask(how, &timer, NULL);
}

// A guard that is built for TSan cannot take a signal on a thread that TSan has not set up yet, or
// has let go.
static void mask_timer_for_tsan(int how) {
#ifdef __SANITIZE_THREAD__
  mask_timer(how);
#endif
  (void)how;
}

// Without the timer's signal, which would cut a copy short.
static long copy(int from, int to, size_t size, off_t offset) {
  mask_timer(SIG_BLOCK);
  long result = copy_file_range(from, &offset, to, NULL, size, 0);
  mask_timer(SIG_UNBLOCK);
  return result;
}

static long descriptor_call(struct Actor* actor, const char* path, size_t size, off_t offset) {
  static const int flags[] = {O_RDWR | O_CREAT, O_RDWR | O_CREAT, O_WRONLY | O_APPEND, O_RDONLY,
                              O_RDWR | O_TRUNC};
  int* slot = &actor->fds[below(actor, slots)];
  int fd = *slot, other = actor->fds[below(actor, slots)];
  struct iovec pieces[] = {{actor->data, size / 3}, {actor->data + size / 2, size / 2}};
  struct stat status;
  // clang-format off
  switch (below(actor, 19)) {
    case 0: case 1: case 2: case 3:
      return keep(actor, slot, open(path, flags[below(actor, COUNT(flags))], 0640));
    case 4: return keep(actor, slot, dup(other));
    case 5: return dup2(other, fd) >= 0;
    case 6: return keep(actor, slot, fcntl(other, F_DUPFD, below(actor, 900)));
    case 7: return keep(actor, slot, open("/dev/null", O_RDWR));
    case 8: *slot = -1; return close(fd);
    case 9: return write(fd, actor->data, size);
    case 10: return pwrite(fd, actor->data, size, offset);
    case 11: return writev(fd, pieces, 2);
    case 12: return read(fd, actor->data, size);
    case 13: return preadv(fd, pieces, 2, offset);
    case 14: return lseek(fd, offset - 100, SEEK_SET);
    case 15: return ftruncate(fd, offset);
    case 16: return copy(other, fd, size, offset);
    case 17: return stat(path, &status) == 0 ? status.st_size : -1;
    default: return unlink(path);
  }
  // clang-format on
}

static long stream_call(struct Actor* actor, const char* path, size_t size, off_t offset) {
  static const char* const modes[] = {"w+", "r+", "a+", "r", "w"};
  FILE** slot = &actor->streams[below(actor, slots)];
  FILE* stream = *slot;
  if (!stream) {
    *slot = fopen(path, modes[below(actor, COUNT(modes))]);
    return *slot != NULL;
  }
  // C asks for a seek between reading and writing.
  // clang-format off
  switch (below(actor, 7)) {
    case 0: *slot = NULL; return fclose(stream);
    case 1: return fwrite(actor->data, 1, size, stream);
    case 2: return fprintf(stream, "%zu %.*s", size, (int)size, actor->data);
    case 3: return fputc('\n', stream);
    case 4: return fflush(stream);
    case 5: return fseek(stream, offset, SEEK_SET);
  }
  // clang-format on
  fseek(stream, offset, SEEK_SET);
  long result = fread(actor->data, 1, size, stream);
  fseek(stream, 0, SEEK_CUR);
  return result;
}

static void act(struct Actor* actor, int steps);

// The child goes on with its parent's descriptors, and ends in one of four ways.
static long fork_call(struct Actor* actor) {
  int ending = below(actor, actor->alone ? 4 : 3);
  pid_t child = MUST(fork());
  if (child != 0) return status_of(child);
  actor->is_child = 1;
  act(actor, 20);
  if (ending == 0) _exit(5);
  if (ending == 1) execl("/bin/true", "true", NULL);
  if (ending == 2) raise(SIGTERM);
  exit(6);
}

static void act(struct Actor* actor, int steps) {
  DFTRACER_C_FUNCTION_START();
  char path[64];
  for (int step = 0; step < steps; step++) {
    snprintf(path, sizeof path, "%s-%d", actor->name, below(actor, 4));
    size_t size = below(actor, 2) ? below(actor, 100) : below(actor, longest);
    off_t offset = below(actor, longest);
    int kind = below(actor, 100);
    long result = 0;
    if (step % 10 == 0 && !actor->is_child) alarm_in(1 + size % 50);
    errno = EDOM;
    if (kind < 65) {
      result = descriptor_call(actor, path, size, offset);
    } else if (kind < 96) {
      result = stream_call(actor, path, size, offset);
    } else if (kind < 99) {
      result = raise(SIGUSR1);
    } else if (!actor->is_child && (actor->alone || threads_may_fork)) {
      result = fork_call(actor);
    }
    actor->log_size +=
        sprintf(actor->log + actor->log_size, "%d: %ld, errno %d\n", kind, result, errno);
  }
  snprintf(path, sizeof path, "%s.log", actor->name);
  int log = create(path);
  MUST(write(log, actor->log, actor->log_size));
  close(log);
  DFTRACER_C_FUNCTION_END();
}

static void* act_in_thread(void* number) {
  struct Actor* actor = new_actor("thread", (long)number + 1, 0);
  mask_timer_for_tsan(SIG_UNBLOCK);
  act(actor, 300);
  mask_timer_for_tsan(SIG_BLOCK);
  free(actor);
  return NULL;
}

static int raised_fd, timer_fd;

static void on_signal(int signal) {
  int error = errno;
  MUST(write(signal == SIGALRM ? timer_fd : raised_fd, zeros, 3));
  errno = error;
}

int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  seed = atoi(argv[argc - 1]);
  threads_may_fork = strcmp(argv[1], "--no-forks-in-threads") != 0;
  raised_fd = create("raised");
  timer_fd = create("varying");
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  MUST(sigaction(SIGUSR1, &action, NULL) + sigaction(SIGALRM, &action, NULL));
  struct Actor* actor = new_actor("alone", 0, 1);
  act(actor, 500);
  free(actor);
  mask_timer_for_tsan(SIG_BLOCK);
  in_threads(act_in_thread);
  alarm_in(0);
  on_signal(SIGALRM);
  DFTRACER_C_FINI();
  return 0;
}
