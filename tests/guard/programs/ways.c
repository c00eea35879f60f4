// Ways of moving bytes in C. Each works on a file of its own name. $SHARED begins the names of
// those in /dev/shm.
#include "common.h"

#include <aio.h>
#include <locale.h>
#include <pty.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <wchar.h>

// Unknown to the compiler, so that a fortified build calls the checking variants.
static volatile size_t size = 10007;
static volatile int read_only = O_RDONLY;

static char buffer[20000], text[10008];
static struct iovec pieces[] = {{buffer, 1000}, {buffer + 1000, 2345}};
static const char* path;

static void fill_and_close(int fd) {
  MUST(write(fd, text, size));
  MUST(close(fd));
}

static void drain_and_close(int fd) {
  while (MUST(read(fd, buffer, size / 3)) > 0) continue;
  MUST(close(fd));
}

static const char* filled(void) {
  fill_and_close(create(path));
  return path;
}

static const char* with_suffix(const char* start, const char* suffix) {
  static char name[4096];
  snprintf(name, sizeof name, "%s%s", start, suffix);
  return name;
}

// Descriptors that are open on the way's file, empty or filled. `main` closes them.
static int output(void) { return MUST(open(path, O_CREAT | O_WRONLY, 0644)); }
static int input(void) { return MUST(open(filled(), read_only)); }
static int copy_target(void) { return MUST(creat(with_suffix(path, ".copy"), 0644)); }

static FILE* stream;
static FILE* output_stream(void) { return stream = fopen(path, "w+"); }
static FILE* input_stream(void) { return stream = fopen(filled(), "r"); }

static void wait_for(struct aiocb* request) {
  while (aio_error(request) == EINPROGRESS) aio_suspend((const struct aiocb*[]){request}, 1, NULL);
  SHOW(aio_return(request));
}

static struct aiocb request_for(int fd, int operation) {
  return (struct aiocb){
      .aio_fildes = fd, .aio_buf = buffer, .aio_nbytes = size + 50, .aio_lio_opcode = operation};
}

static int print_list(FILE* to, int fd, const char* format, ...) {
  va_list list;
  va_start(list, format);
  int result = to ? vfprintf(to, format, list) : vdprintf(fd, format, list);
  va_end(list);
  return result;
}

// Transfers on descriptors.

static void by_write(void) { SHOW(write(output(), text, size)); }
static void by_pwrite(void) { SHOW(pwrite(output(), text, size, 17)); }
static void by_writev(void) { SHOW(writev(output(), pieces, 2)); }
static void by_pwritev(void) { SHOW(pwritev(output(), pieces, 2, 17)); }
static void by_pwritev2(void) { SHOW(pwritev2(output(), pieces, 2, -1, RWF_APPEND)); }
static void by_read(void) { SHOW(read(input(), buffer, size + 50)); }
static void by_pread(void) { SHOW(pread(input(), buffer, size, 17)); }
static void by_readv(void) { SHOW(readv(input(), pieces, 2)); }
static void by_preadv(void) { SHOW(preadv(input(), pieces, 2, 9000)); }
static void by_preadv2(void) { SHOW(preadv2(input(), pieces, 2, -1, 0)); }
static void by_dprintf(void) { SHOW(dprintf(output(), "%s %zu", text, size)); }
static void by_vdprintf(void) { SHOW(print_list(NULL, output(), "%s %zu", text, size)); }
static void by_sendfile(void) { SHOW(sendfile(copy_target(), input(), NULL, size)); }
static void by_copy_file_range(void) {
  SHOW(copy_file_range(input(), NULL, copy_target(), NULL, size + 50, 0));
}

static void by_splice(void) {
  int ends[2];
  MUST(pipe(ends));
  SHOW(splice(input(), NULL, ends[1], NULL, size, 0));
  SHOW(splice(ends[0], NULL, copy_target(), NULL, 5000, 0));
}

static void by_syscall(void) { SHOW(syscall(SYS_write, output(), text, size)); }

static void past_4_gib(void) {
  int fd = output();
  SHOW(pwrite(fd, text, size, 5L << 30));
  MUST(ftruncate(fd, 0));
}

static void by_aio_write(void) {
  struct aiocb request = request_for(output(), LIO_WRITE);
  MUST(aio_write(&request));
  wait_for(&request);
}

static void by_aio_read(void) {
  struct aiocb request = request_for(input(), LIO_READ);
  MUST(aio_read(&request));
  wait_for(&request);
}

static void by_lio_listio(void) {
  struct aiocb in = request_for(input(), LIO_READ), out = request_for(copy_target(), LIO_WRITE),
               none = in;
  none.aio_lio_opcode = LIO_NOP;
  out.aio_buf = (void*)zeros;
  SHOW(lio_listio(LIO_WAIT, (struct aiocb*[]){&in, NULL, &none, &out}, 4, NULL));
  wait_for(&in);
  wait_for(&out);
}

static void by_aio_without_aio_return(void) {
  static struct aiocb request;
  request = request_for(output(), LIO_WRITE);
  for (int i = 0; i < 3; i++) {
    MUST(aio_write(&request));
    while (aio_error(&request) == EINPROGRESS) usleep(100);
  }
}

// Ways to get a descriptor.

static void from_creat(void) { fill_and_close(creat(path, 0640)); }
static void from_dup(void) { fill_and_close(dup(output())); }
static void from_dup2(void) { fill_and_close(dup2(output(), copy_target())); }
static void from_dup3(void) { fill_and_close(dup3(output(), 77, O_CLOEXEC)); }
static void from_fcntl(void) { fill_and_close(fcntl(output(), F_DUPFD_CLOEXEC, 50)); }
static void from_o_tmpfile(void) { fill_and_close(open(".", O_TMPFILE | O_RDWR, 0600)); }

static void from_openat(void) {
  MUST(mkdir("folder", 0755));
  int folder = MUST(open("folder", O_DIRECTORY));
  fill_and_close(openat(folder, path, O_CREAT | O_WRONLY, 0644));
  drain_and_close(openat(folder, path, read_only));
}

static void from_mkstemp(void) {
  char plain[] = "mkstemp-random-XXXXXX", flagged[] = "mkostemps-random-XXXXXX.dat";
  fill_and_close(mkstemp(plain));
  fill_and_close(mkostemps(flagged, 4, O_CLOEXEC));
  unlink(plain);
  unlink(flagged);
}

static void from_a_link(void) {
  MUST(symlink(filled(), "link"));
  drain_and_close(open("./folder/../link", read_only));
}

static void from_another_folder(void) {
  MUST(chdir("folder"));
  int fd = output();
  MUST(chdir(".."));
  fill_and_close(fd);
}

static void from_proc_self_fd(void) {
  char name[32];
  snprintf(name, sizeof name, "/proc/self/fd/%d", output());
  fill_and_close(open(name, O_WRONLY));
}

static void from_a_socket_message(void) {
  int ends[2], fd = output();
  char control[CMSG_SPACE(sizeof fd)] __attribute__((aligned(8))) = {0};
  struct msghdr message = {
      .msg_iov = pieces, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &fd, sizeof fd);
  MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
  MUST(sendmsg(ends[0], &message, 0));
  MUST(recvmsg(ends[1], &message, 0));
  memcpy(&fd, CMSG_DATA(header), sizeof fd);
  fill_and_close(fd);
}

static void descriptors_1024_apart(void) {
  struct rlimit limit;
  MUST(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = limit.rlim_max;
  MUST(setrlimit(RLIMIT_NOFILE, &limit));
  int low = output(), high = MUST(dup2(copy_target(), low + 1024));
  SHOW(write(low, text, 100));
  fill_and_close(high);
  fill_and_close(low);
}

static void with_an_odd_name(void) {
  fill_and_close(creat("a \"quote\", \\, \n, \t and caf\xc3\xa9", 0644));
}

static void in_dev_shm(void) {
  const char* name = with_suffix(getenv("SHARED"), ".file");
  fill_and_close(create(name));
  unlink(name);
}

// Streams.

static void by_fwrite(void) { SHOW(fwrite(text, 7, size / 7, output_stream())); }
static void by_fwrite_unlocked(void) { SHOW(fwrite_unlocked(text, 1, size, output_stream())); }
static void by_fputs(void) { SHOW(fputs(text, output_stream())); }
static void by_fprintf(void) { SHOW(fprintf(output_stream(), "%s %zu", text, size)); }
static void by_vfprintf(void) { SHOW(print_list(output_stream(), -1, "%s %zu", text, size)); }
static void by_fwprintf(void) { SHOW(fwprintf(output_stream(), L"%s \u00e9", text)); }
static void by_fread(void) { SHOW(fread(buffer, 7, size / 6, input_stream())); }
static void by_fread_unlocked(void) { SHOW(fread_unlocked(buffer, 1, size / 2, input_stream())); }
static void by_fgets(void) { SHOW(fgets(buffer, size, input_stream()) != NULL); }
static void by_fscanf(void) { SHOW(fscanf(input_stream(), "%9000[^!]", buffer)); }
static void by_fgetwc(void) { SHOW(fgetwc(input_stream())); }
static void by_ungetc(void) {
  input_stream();
  SHOW(ungetc(fgetc(stream) + 1, stream));
  SHOW(fgetc(stream));
}
static void by_printf(void) { SHOW(printf("%.200s\n", text) + puts("puts") + putchar('\n')); }
static void from_fdopen(void) { SHOW(fputs(text, stream = fdopen(output(), "w"))); }
static void from_tmpfile(void) { SHOW(fputs(text, stream = tmpfile())); }
static void from_fileno(void) { SHOW(write(fileno(output_stream()), text, size)); }

static void by_putc_unlocked(void) {
  output_stream();
  for (size_t i = 0; i < size; i++) putc_unlocked(text[i], stream);
}

static void by_getc_unlocked(void) {
  input_stream();
  while (!feof(stream)) getc_unlocked(stream);
}

static void by_getline(void) {
  char* line = NULL;
  size_t room = 0;
  input_stream();
  while (!feof(stream)) MUST(getline(&line, &room, stream) + 1);
  free(line);
}

static void from_freopen(void) {
  fputs("before", output_stream());
  fputs(text, freopen(with_suffix(path, ".second"), "w", stream));
  SHOW(fgetc(freopen(NULL, "r", stream)));
}

static void unbuffered(void) {
  setvbuf(output_stream(), NULL, _IONBF, 0);
  SHOW(fprintf(stream, "%s %zu", text, size));
}

static void with_seeks(void) {
  fputs(text, output_stream());
  SHOW(fseek(stream, 5000, SEEK_SET));
  SHOW(fread(buffer, 1, 10, stream));
  rewind(stream);
  SHOW(fputs("again", stream));
  SHOW(ftell(stream));
}

static void stream_over_a_replaced_descriptor(void) {
  fputs("goes to the second file", output_stream());
  MUST(dup2(copy_target(), fileno(stream)));
}

// Things that are not files, on numbers that files had a moment ago.

static void pass_through(int to, int from) {
  SHOW(write(to, "not a file\n", 11));
  SHOW(read(from, buffer, size));
  close(to);
  close(from);
}

static void not_files(void) {
  int ends[2];
  fclose(fdopen(input(), "r"));
  MUST(pipe(ends));
  pass_through(ends[1], ends[0]);
  MUST(close_range(input(), 100, 0));
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  pass_through(ends[0], ends[1]);
  closefrom(input());
  MUST(openpty(&ends[0], &ends[1], NULL, NULL, NULL));
  pass_through(ends[0], ends[1]);
  MUST(mkfifo("named.fifo", 0600));
  ends[0] = MUST(open("named.fifo", O_RDWR));
  pass_through(ends[0], dup(ends[0]));
  unlink("named.fifo");
  fill_and_close(open("/dev/null", O_WRONLY));
  drain_and_close(open("/proc/self/status", O_RDONLY));
  drain_and_close(open("/sys/devices/system/cpu/online", O_RDONLY));
  const char* segment = strrchr(with_suffix(getenv("SHARED"), ".segment"), '/');
  fill_and_close(shm_open(segment, O_CREAT | O_RDWR, 0600));
  shm_unlink(segment);
  stream = popen("echo not a file", "r");
  SHOW(fread(buffer, 1, size, stream));
  pclose(stream);
  SHOW(fputs(text, stream = fmemopen(buffer, sizeof buffer, "w")));
}

static void failures(void) {
  SHOW(write(input(), text, size));
  SHOW(read(output(), buffer, size));
  SHOW(fwrite(text, 1, size, input_stream()));
}

// clang-format off
static const struct Case ways[] = {
    CASE(by_write), CASE(by_pwrite), CASE(by_writev), CASE(by_pwritev), CASE(by_pwritev2),
    CASE(by_read), CASE(by_pread), CASE(by_readv), CASE(by_preadv), CASE(by_preadv2),
    CASE(by_dprintf), CASE(by_vdprintf), CASE(by_sendfile), CASE(by_copy_file_range),
    CASE(by_splice), CASE(past_4_gib), CASE(by_aio_write), CASE(by_aio_read), CASE(by_lio_listio),
    CASE(by_aio_without_aio_return), CASE(by_syscall), CASE(from_creat), CASE(from_dup),
    CASE(from_dup2), CASE(from_dup3), CASE(from_fcntl), CASE(from_o_tmpfile), CASE(from_openat),
    CASE(from_mkstemp), CASE(from_a_link), CASE(from_another_folder), CASE(from_proc_self_fd),
    CASE(from_a_socket_message), CASE(descriptors_1024_apart), CASE(with_an_odd_name),
    CASE(in_dev_shm), CASE(by_fwrite), CASE(by_fwrite_unlocked), CASE(by_fputs), CASE(by_fprintf),
    CASE(by_vfprintf), CASE(by_fwprintf), CASE(by_fread), CASE(by_fread_unlocked), CASE(by_fgets),
    CASE(by_fscanf), CASE(by_fgetwc), CASE(by_ungetc), CASE(by_printf), CASE(from_fdopen),
    CASE(from_tmpfile), CASE(from_fileno), CASE(by_putc_unlocked), CASE(by_getc_unlocked),
    CASE(by_getline), CASE(from_freopen), CASE(unbuffered), CASE(with_seeks),
    CASE(stream_over_a_replaced_descriptor), CASE(not_files), CASE(failures),
};
// clang-format on

// The edges of the program's life.

__attribute__((constructor)) static void before_main(void) { put("before_main", 1001); }
__attribute__((destructor)) static void in_a_destructor(void) { put("in_a_destructor", 1002); }
static void in_atexit(void) { put("in_atexit", 1003); }

int main(void) {
  put("before_init", 1004);
  DFTRACER_C_INIT(NULL, NULL, NULL);
  atexit(in_atexit);
  setlocale(LC_ALL, "C.UTF-8");
  for (size_t i = 0; i < size; i++) text[i] = i % 50 == 49 ? '\n' : 'a' + i % 26;
  for (size_t i = 0; i < COUNT(ways); i++) {
    path = ways[i].name;
    stream = NULL;
    ways[i].run();
    if (stream) fclose(stream);
    for (int fd = 3; fd < 20; fd++) close(fd);
  }
  DFTRACER_C_FINI();
  put("after_fini", 1005);
  fputs(text, fopen("never_closed", "w"));
  return 0;
}
