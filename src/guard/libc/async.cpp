#include "guard/libc/async.h"

#include <aio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "guard/base/exclusion.h"
#include "guard/libc/shapes.h"

namespace dft::guard {
namespace {

// On a 64-bit system, aiocb64 is the same structure.
static_assert(sizeof(aiocb) == sizeof(aiocb64));

enum class Direction { read, write };

struct Pending {
  const aiocb* block;  // nullptr in a free slot.
  const Call* call;
  FileHash file;
  int fd;
  std::int64_t count;
  std::int64_t offset;
  std::int64_t expected_bytes;
  Nanoseconds waiting_since;  // 0 until the program first finds it unfinished.
};

// A set-associative table, keyed by the address of the control block. When a set is full, a request
// is evicted, and recorded with the bytes that it is expected to move.
constexpr std::size_t sets = 2039;
constexpr std::size_t ways = 8;
Pending requests[sets][ways];
std::atomic<std::size_t> pending_count{0};
pthread_mutex_t requests_mutex = PTHREAD_MUTEX_INITIALIZER;

Pending* set_for(const aiocb* block) {
  return requests[reinterpret_cast<std::uintptr_t>(block) % sets];
}

Pending* find_request(const aiocb* block) {
  Pending* const set = set_for(block);
  Pending* found =
      std::find_if(set, set + ways, [block](const Pending& slot) { return slot.block == block; });
  return found != set + ways ? found : nullptr;
}

void finish_request(Thread& thread, Pending& request, std::int64_t result, int error) {
  const Nanoseconds end = now();
  // Requests that were awaited together share the wait.
  const Nanoseconds start = request.waiting_since != 0
                                ? std::max(request.waiting_since, thread.stack.last_activity())
                                : end;
  const Request asked{request.fd, request.count, request.offset, R"(,"via":"aio")"};
  if (error != ECANCELED) {
    record_transfer(thread, {request.call, start, end, result, error}, request.file, asked);
  }
  request.block = nullptr;
  --pending_count;
}

std::int64_t bytes_to_expect(const aiocb& block, Direction direction) {
  const auto asked = static_cast<std::int64_t>(block.aio_nbytes);
  struct stat status {};
  if (direction == Direction::write || raw_syscall(SYS_fstat, block.aio_fildes, &status) != 0) {
    return asked;
  }
  return std::clamp<std::int64_t>(status.st_size - block.aio_offset, 0, asked);
}

// Call before the request is submitted: its completion may be seen on another thread before that
// call returns.
void note_submitted(const aiocb* block, Direction direction) {
  const Gate gate;
  const FileHash file = gate ? file_of(*gate, block->aio_fildes) : untraced;
  if (!is_traced(file)) return;
  const SavedErrno saved;
  const Pending pending{block,
                        direction == Direction::write ? &DFT_CALL(pwrite) : &DFT_CALL(pread),
                        file,
                        block->aio_fildes,
                        static_cast<std::int64_t>(block->aio_nbytes),
                        block->aio_offset,
                        bytes_to_expect(*block, direction),
                        0};
  const Lock lock(requests_mutex);
  Pending* const set = set_for(block);
  Pending* slot = find_request(block);
  if (slot == nullptr) {
    // The first free slot, or else the last one.
    const auto is_free = [](const Pending& one) { return one.block == nullptr; };
    slot = std::find_if(set, set + ways - 1, is_free);
  }
  if (slot->block != nullptr) finish_request(*gate, *slot, slot->expected_bytes, 0);
  *slot = pending;
  ++pending_count;
}

// Records the request if it has ended; `status` is aio_error's answer.
void note_status(const aiocb* block, int status, Nanoseconds waiting_since) {
  if (block == nullptr || pending_count.load(std::memory_order_relaxed) == 0) return;
  const Gate gate;
  if (!gate) return;
  const Lock lock(requests_mutex);
  Pending* request = find_request(block);
  if (request == nullptr) return;
  if (request->waiting_since == 0) request->waiting_since = waiting_since;
  if (status != EINPROGRESS) {
    finish_request(*gate, *request, status == 0 ? block->__return_value : -1, status);
  }
}

int status_of(const aiocb* block);

template <typename Real>
int submit_one(aiocb* block, Direction direction, Real real) {
  if (!may_trace()) return real();
  note_submitted(block, direction);
  const int result = real();
  if (result != 0) note_status(block, errno, 0);
  return result;
}

template <typename Real>
int await_list(const aiocb* const* blocks, int count, Real real) {
  if (!may_trace()) return real();
  const Nanoseconds start = now();
  const int result = real();
  for (int index = 0; index < count; ++index) {
    if (blocks[index] != nullptr) note_status(blocks[index], status_of(blocks[index]), start);
  }
  return result;
}

template <typename Real>
int submit_list(int mode, aiocb* const* blocks, int count, Real real) {
  if (!may_trace() || (mode != LIO_WAIT && mode != LIO_NOWAIT)) return real();
  for (int index = 0; index < count; ++index) {
    const int operation = blocks[index] != nullptr ? blocks[index]->aio_lio_opcode : LIO_NOP;
    if (operation == LIO_READ) note_submitted(blocks[index], Direction::read);
    if (operation == LIO_WRITE) note_submitted(blocks[index], Direction::write);
  }
  if (mode == LIO_NOWAIT) return real();
  return await_list(blocks, count, real);
}

int poll_status(const aiocb* block, int status) {
  if (may_trace()) note_status(block, status, status == EINPROGRESS ? now() : 0);
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DFT_AIO_FAMILY(suffix)                                                                 \
  DFT_WRAP(int, aio_read##suffix, (aiocb * block)) {                                           \
    return submit_one(block, Direction::read, DFT_REAL(aio_read##suffix, (block)));            \
  }                                                                                            \
  DFT_WRAP(int, aio_write##suffix, (aiocb * block)) {                                          \
    return submit_one(block, Direction::write, DFT_REAL(aio_write##suffix, (block)));          \
  }                                                                                            \
  DFT_WRAP(int, lio_listio##suffix,                                                            \
           (int mode, aiocb* const* blocks, int count, sigevent* notice)) {                    \
    return submit_list(mode, blocks, count,                                                    \
                       DFT_REAL(lio_listio##suffix, (mode, blocks, count, notice)));           \
  }                                                                                            \
  DFT_WRAP(int, aio_suspend##suffix,                                                           \
           (const aiocb* const* blocks, int count, const timespec* timeout)) {                 \
    return await_list(blocks, count, DFT_REAL(aio_suspend##suffix, (blocks, count, timeout))); \
  }                                                                                            \
  DFT_WRAP(int, aio_error##suffix, (const aiocb* block)) {                                     \
    return poll_status(block, DFT_NEXT(aio_error##suffix)(block));                             \
  }                                                                                            \
  DFT_WRAP(ssize_t, aio_return##suffix, (aiocb * block)) {                                     \
    if (may_trace()) note_status(block, status_of(block), 0);                                  \
    return DFT_NEXT(aio_return##suffix)(block);                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_AIO_FAMILY()
DFT_AIO_FAMILY(64)

namespace {

int status_of(const aiocb* block) { return DFT_NEXT(aio_error)(block); }

}  // namespace

void record_abandoned_requests(Thread& thread) {
  if (pending_count == 0) return;
  const Lock lock(requests_mutex);
  for (auto& set : requests) {
    for (Pending& request : set) {
      if (request.block != nullptr) finish_request(thread, request, request.expected_bytes, 0);
    }
  }
}

void forget_requests() {
  requests_mutex = PTHREAD_MUTEX_INITIALIZER;
  if (pending_count == 0) return;
  pending_count = 0;
  for (auto& set : requests) {
    for (Pending& request : set) request.block = nullptr;
  }
}

}  // namespace dft::guard
