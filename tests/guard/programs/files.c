// Calls on files that move no bytes, and transfers that libc does not show.
#include "common.h"

#include <dirent.h>
#include <err.h>
#include <execinfo.h>
#include <libaio.h>
#include <liburing.h>
#include <pty.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <utime.h>
#include <utmp.h>

// A file that is named for the one call that is made on it.
static const char* made(const char* path) {
  put(path, 10);
  return path;
}

static void metadata(void) {
  struct stat status;
  struct statx extended;
  struct statfs system;
  struct statvfs portable;
  char target[32];
  SHOW(stat(made("stat"), &status));
  SHOW(lstat(made("lstat"), &status));
  SHOW(fstat(create("fstat"), &status));
  SHOW(fstatat(AT_FDCWD, made("fstatat"), &status, 0));
  SHOW(statx(AT_FDCWD, made("statx"), 0, STATX_SIZE, &extended));
  SHOW(access(made("access"), R_OK));
  SHOW(faccessat(AT_FDCWD, made("faccessat"), R_OK, 0));
  SHOW(statfs(made("statfs"), &system));
  SHOW(statvfs(made("statvfs"), &portable));
  SHOW(mkdir("mkdir", 0750));
  SHOW(mkdirat(AT_FDCWD, "mkdirat", 0700));
  SHOW(mkdir("rmdir", 0700) + rmdir("rmdir"));
  SHOW(mkdir("opendir", 0700) + closedir(opendir("opendir")));
  SHOW(mkdir("readdir", 0700) + (readdir(opendir("readdir")) != NULL));
  SHOW(unlink(made("unlink")));
  SHOW(unlinkat(AT_FDCWD, made("unlinkat"), 0));
  SHOW(remove(made("remove")));
  SHOW(rename(made("rename"), "rename.new"));
  SHOW(renameat(AT_FDCWD, made("renameat"), AT_FDCWD, "renameat.new"));
  SHOW(link(made("link"), "link.new"));
  SHOW(symlink("symlink", "symlink.new"));
  SHOW(symlink("readlink", "readlink.new") + readlink("readlink.new", target, sizeof target));
  SHOW(chmod(made("chmod"), 0604));
  SHOW(fchmod(create("fchmod"), 0640));
  SHOW(chown(made("chown"), -1, -1));
  SHOW(utime(made("utime"), NULL));
  SHOW(utimensat(AT_FDCWD, made("utimensat"), NULL, 0));
  SHOW(truncate(made("truncate"), 3));
  SHOW(ftruncate(create("ftruncate"), 30));
  SHOW(posix_fallocate(create("posix_fallocate"), 0, 100));
  SHOW(posix_fadvise(create("posix_fadvise"), 0, 0, POSIX_FADV_RANDOM));
  SHOW(flock(create("flock"), LOCK_EX));
  SHOW(lseek(create("lseek"), 5, SEEK_SET));
  SHOW(fsync(create("fsync")));
  SHOW(fdatasync(create("fdatasync")));
  SHOW(stat("missing", &status));
}

static void unseen(void) {
  char* mapped = mmap(NULL, 10, PROT_WRITE, MAP_SHARED, create(made("mapped")), 0);
  mapped[0] = 'x';
  const char* read_only = mmap(NULL, 10, PROT_READ, MAP_PRIVATE, create(made("mapped_to_read")), 0);
  SHOW(read_only[0]);
  // The descriptor of an anonymous mapping is ignored.
  SHOW(mmap(NULL, 10, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, create("not_mapped"), 0) !=
       MAP_FAILED);
}

static void by_libaio(void) {
  io_context_t context = NULL;
  struct iocb request;
  struct io_event event;
  MUST(io_setup(1, &context));
  io_prep_pwrite(&request, create("by_libaio"), (void*)zeros, 4096, 0);
  SHOW(io_submit(context, 1, (struct iocb*[]){&request}));
  SHOW(io_getevents(context, 1, 1, &event, NULL));
}

static void by_io_uring(void) {
  struct io_uring ring;
  MUST(io_uring_queue_init(4, &ring, 0));
  io_uring_prep_write(io_uring_get_sqe(&ring), create("by_io_uring"), zeros, 4096, 0);
  SHOW(io_uring_submit_and_wait(&ring, 1));
}

static int master, terminal;

static void move_to_terminal(void) {
  MUST(write(1, "to the file\n", 12));
  MUST(login_tty(terminal));
  MUST(write(1, "to the terminal\n", 16));
}

// Descriptors that libc itself opens, replaces or writes to.
static void inside_libc(void) {
  void* frames[] = {NULL, NULL};
  SHOW(getpwuid(0) != NULL);
  MUST(dup2(create("errors"), 2));
  perror("through a copy of the descriptor");
  warnx("and by %s", "warnx");
  backtrace_symbols_fd(frames, 2, create("backtrace"));
  MUST(openpty(&master, &terminal, NULL, NULL, NULL));
  in_child(move_to_terminal);
}

static int segment;

static void use_segment(void) {
  MUST(write(segment, zeros, 100));
  SHOW(mmap(NULL, 10, PROT_READ, MAP_SHARED, segment, 0) != MAP_FAILED);
}

static void shared_memory_in_a_child(void) {
  char name[64];
  snprintf(name, sizeof name, "/dft-guard-test-%d.segment", getpid());
  segment = MUST(shm_open(name, O_CREAT | O_RDWR, 0600));
  shm_unlink(name);
  in_child(use_segment);
}

static void named_like_a_trace(void) {
  FILE* file = fopen("merged-app.pfw", "a");
  fputs("the program's own\n", file);
  fclose(file);
  put("copy-fork.pfw", 10);
}

static void named_in_latin1(void) { put("caf\xe9", 10); }

// Reaches inside/ and outside/ by paths whose text suggests the other.
static void data_dir(void) {
  MUST(mkdir("inside", 0755) + mkdir("inside/nested", 0755) + mkdir("inside2", 0755) +
       mkdir("outside", 0755));
  MUST(symlink("../inside", "outside/in") + symlink("../outside", "inside/out"));
  put("inside/relative", 1);
  put("inside/nested/deep", 2);
  put("outside/in/through_link", 3);
  put("outside/../inside/through_dots", 4);
  put("inside/out/through_link", 5);
  put("inside/../outside/through_dots", 6);
  put("inside2/same_prefix", 7);
}

int main(int argc, char** argv) {
  const struct Case cases[] = {CASE(metadata),
                               CASE(unseen),
                               CASE(by_libaio),
                               CASE(by_io_uring),
                               CASE(data_dir),
                               CASE(inside_libc),
                               CASE(shared_memory_in_a_child),
                               CASE(named_like_a_trace),
                               CASE(named_in_latin1)};
  return argc < 2 ? 2 : run_case(cases, COUNT(cases), argv);
}
