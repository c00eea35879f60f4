#include "guard/libc/unseen.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "guard/libc/shapes.h"
#include "guard/spans/tracer.h"

namespace dft::guard {
namespace {

bool maps_a_file(int fd, int flags) { return fd >= 0 && (flags & MAP_ANONYMOUS) == 0; }

template <typename Real>
void* map_file(int fd, std::size_t length, int protection, int flags, off_t offset, Real real) {
  if (!maps_a_file(fd, flags)) return real();
  void* address = nullptr;
  const auto map = [&] {
    address = real();
    return address != MAP_FAILED ? 0 : -1;
  };
  call_on_descriptor(DFT_CALL(mmap), fd, map, [&](Thread&, LibcCall& made, Text& tags) {
    made.offset = offset;
    add_tag(tags, "length", static_cast<std::int64_t>(length));
    add_tag(tags, "flags", flags);
  });
  if (address != MAP_FAILED) note_mapping(fd, protection, flags);
  return address;
}

void note_use_of(std::string_view library) {
  if (const Gate gate; gate) records::write_fact(fact::uses, library);
  note_unused_core();
}

}  // namespace

void note_mapping(int fd, int protection, int flags) {
  if (!maps_a_file(fd, flags) || (protection & PROT_EXEC) != 0) return;  // Code is not data.
  const Gate gate;
  if (gate && !is_nameless_shared_memory(*gate, fd)) note_unseen(*gate, unseen::mmap, fd);
}

void note_kernel_requests(iocb* const* blocks, long count) {
  const Gate gate;
  if (!gate) return;
  for (long index = 0; index < count; ++index) {
    const auto fd = static_cast<int>(blocks[index]->aio_fildes);
    // Naming a file takes a system call, so it is done only when the file changes.
    static DFT_THREAD_LOCAL FileHash last_file = 0;
    const FileHash file = file_of(*gate, fd);
    if (file != last_file) note_unseen(*gate, unseen::libaio, fd);
    last_file = file;
  }
}

void note_new_ring() {
  if (const Gate gate; gate) note_io_uring(*gate);
}

DFT_WRAP(void*, mmap,
         (void* hint, size_t length, int protection, int flags, int fd, off_t offset)) {
  return map_file(fd, length, protection, flags, offset,
                  DFT_REAL(mmap, (hint, length, protection, flags, fd, offset)));
}

DFT_WRAP(void*, mmap64,
         (void* hint, size_t length, int protection, int flags, int fd, off_t offset)) {
  return map_file(fd, length, protection, flags, offset,
                  DFT_REAL(mmap64, (hint, length, protection, flags, fd, offset)));
}

DFT_WRAP(int, io_submit, (void* context, long count, iocb** blocks)) {
  const int submitted = DFT_NEXT_FOR(io_submit, DFT_CALLER)(context, count, blocks);
  note_kernel_requests(blocks, submitted);
  return submitted;
}

DFT_WRAP(int, io_uring_queue_init, (unsigned entries, void* ring, unsigned flags)) {
  const int result = DFT_NEXT_FOR(io_uring_queue_init, DFT_CALLER)(entries, ring, flags);
  if (result == 0) note_new_ring();
  return result;
}

DFT_WRAP(int, io_uring_queue_init_params, (unsigned entries, void* ring, void* parameters)) {
  const int result =
      DFT_NEXT_FOR(io_uring_queue_init_params, DFT_CALLER)(entries, ring, parameters);
  if (result == 0) note_new_ring();
  return result;
}

// Only DFTracer can record MPI-IO and HDF5 as such. Knowing that a program used them lets the
// report say why a trace has no such events. Their handles differ between libraries, but each is
// passed in one register.
DFT_WRAP(int, MPI_File_open, (Word communicator, Word path, Word mode, Word info, Word file)) {
  note_use_of(dftracer::io_library::mpi_io);
  return DFT_NEXT_FOR(MPI_File_open, DFT_CALLER)(communicator, path, mode, info, file);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DFT_FORTRAN_FILE_OPEN(name)                                                         \
  DFT_WRAP(void, name,                                                                      \
           (Word communicator, Word path, Word mode, Word info, Word file, Word error,      \
            Word path_size)) {                                                              \
    note_use_of(dftracer::io_library::fortran_mpi_io);                                      \
    DFT_NEXT_FOR(name, DFT_CALLER)(communicator, path, mode, info, file, error, path_size); \
  }
// NOLINTEND(bugprone-macro-parentheses)

DFT_FORTRAN_FILE_OPEN(mpi_file_open_)
DFT_FORTRAN_FILE_OPEN(mpi_file_open_f08_)

DFT_WRAP(std::int64_t, H5Fcreate, (Word path, Word flags, Word creation, Word access)) {
  note_use_of(dftracer::io_library::hdf5);
  return DFT_NEXT_FOR(H5Fcreate, DFT_CALLER)(path, flags, creation, access);
}

DFT_WRAP(std::int64_t, H5Fopen, (Word path, Word flags, Word access)) {
  note_use_of(dftracer::io_library::hdf5);
  return DFT_NEXT_FOR(H5Fopen, DFT_CALLER)(path, flags, access);
}

}  // namespace dft::guard
