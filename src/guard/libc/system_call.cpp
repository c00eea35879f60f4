// syscall(), through which programs reach the calls that their C library did not have a function
// for.
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstdarg>

#include "guard/libc/processes.h"
#include "guard/libc/shapes.h"
#include "guard/libc/unseen.h"

namespace dft::guard {
namespace {

// These numbers are the same on every architecture, but older headers lack them.
constexpr long number_of_io_uring_setup = 425;
constexpr long number_of_close_range = 436;
constexpr long number_of_openat2 = 437;

class SystemCall {
 public:
  SystemCall(long number, va_list arguments) : number_(number) {
    for (long& word : words_) word = va_arg(arguments, long);
  }

  long operator()() const {
    return forward_syscall(number_, words_[0], words_[1], words_[2], words_[3], words_[4],
                           words_[5]);
  }

  long number() const { return number_; }
  // The arguments, by their position.
  long word(int index) const { return words_[index]; }
  int integer(int index) const { return static_cast<int>(words_[index]); }
  const char* path(int index) const { return reinterpret_cast<const char*>(words_[index]); }

 private:
  long number_;
  long words_[6] = {};
};

// The calls that are noted once they have succeeded.
long call_and_note(const SystemCall& call) {
  const long result = call();
  if (result == -1) return result;
  if (call.number() == SYS_mmap) {
    note_mapping(/*fd=*/call.integer(4), /*protection=*/call.integer(2), /*flags=*/call.integer(3));
  }
  if (call.number() == SYS_io_submit) {
    note_kernel_requests(reinterpret_cast<iocb* const*>(call.word(2)), result);
  }
  if (call.number() == number_of_io_uring_setup) note_new_ring();
  if (call.number() == SYS_clone && result == 0 && (call.word(0) & CLONE_VM) == 0) {
    continue_in_child();
  }
#ifdef SYS_fork
  if (call.number() == SYS_fork && result == 0) continue_in_child();
#endif
  return result;
}

long call_and_record(const SystemCall& call) {
  const int fd = call.integer(0);
  switch (call.number()) {
    case SYS_read:
      return transfer(DFT_CALL(read), {fd, call.word(2)}, call);
    case SYS_write:
      return transfer(DFT_CALL(write), {fd, call.word(2)}, call);
    case SYS_pread64:
      return transfer(DFT_CALL(pread64), {fd, call.word(2), call.word(3)}, call);
    case SYS_pwrite64:
      return transfer(DFT_CALL(pwrite64), {fd, call.word(2), call.word(3)}, call);
    case SYS_readv:
      return transfer(DFT_CALL(readv), {fd}, call);
    case SYS_writev:
      return transfer(DFT_CALL(writev), {fd}, call);
    case SYS_preadv:
    case SYS_preadv2:
      return transfer(DFT_CALL(preadv), {fd, LibcCall::none, call.word(3)}, call);
    case SYS_pwritev:
    case SYS_pwritev2:
      return transfer(DFT_CALL(pwritev), {fd, LibcCall::none, call.word(3)}, call);
    case SYS_sendfile:
      return copy_between(DFT_CALL(sendfile), call.integer(1), fd, call.word(3), call);
    case SYS_copy_file_range:
      return copy_between(DFT_CALL(copy_file_range), fd, call.integer(2), call.word(4), call);
    case SYS_splice:
      return copy_between(DFT_CALL(splice), fd, call.integer(2), call.word(4), call);
    case SYS_lseek:
      return seek_in(DFT_CALL(lseek), fd, call.word(1), call.integer(2), call);
#ifdef SYS_open
    case SYS_open:
      return open_file(DFT_CALL(open), AT_FDCWD, call.path(0), call);
    case SYS_dup2:
#endif
    case SYS_dup3:
      return duplicate(DFT_CALL(dup2), fd, call);
    case SYS_openat:
    case number_of_openat2:
      return open_file(DFT_CALL(openat), fd, call.path(1), call);
    case SYS_close:
      return close_file(DFT_CALL(close), fd, call);
    case number_of_close_range:
      if (const Gate gate; gate) {
        note_closed(static_cast<unsigned>(fd), static_cast<unsigned>(call.integer(1)));
      }
      return call();
    case SYS_exit_group:
      end_at_exit();
      return call();
    default:
      return call_and_note(call);
  }
}

}  // namespace

DFT_EXPORT(long, syscall, (long number, ...)) {
  va_list arguments;
  va_start(arguments, number);
  const SystemCall call(number, arguments);
  va_end(arguments);
  // Allocators make such calls while they start, so this must not be what starts the guard.
  return is_tracing() ? call_and_record(call) : call();
}

}  // namespace dft::guard
