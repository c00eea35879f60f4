// Which file a descriptor or a path means. Call these inside the gate; they leave errno alone.
//
// A descriptor is looked up in /proc when it is opened, or when it is first used. So it makes no
// difference how the program came by it, and only the ways of closing one have to be followed.
#pragma once

#include <cstdint>

#include "guard/trace/gate.h"

namespace dft::guard {

// In place of a FileHash.
constexpr FileHash untraced = 1;  // A pipe, socket or device, or a file outside DFTRACER_DATA_DIR.
constexpr FileHash tracer_output = 2;  // The file to which DFTracer itself means to write.

constexpr bool is_traced(FileHash file) { return file > tracer_output; }

void start_files();
void forget_open_files();

// From when DFTracer reads its settings until its file is found, any file with the name of a trace
// may be that file.
void expect_tracer_output();
void note_tracer_output(std::string_view path);

FileHash file_of(Thread& thread, int fd);

// As a call such as fstatat(folder, path) means it, but a final symbolic link is not followed.
FileHash file_at(Thread& thread, int folder, const char* path);

FileHash note_opened(Thread& thread, int fd);
void note_opened_as_untraced(int fd);

// Each returns the file, if it was known.
FileHash note_duplicated(int original, int copy);
FileHash note_closed(int fd);

void note_closed(unsigned first, unsigned last);

// Call after a rename or a new symbolic link, which can change what a folder's path resolves to.
void note_namespace_change();

void note_seek(int fd, std::int64_t position);

// Returns whether the transfer began where the last one ended. `offset` is negative for the
// descriptor's own position.
bool note_transfer(int fd, std::int64_t offset, std::int64_t bytes);

// Whether the descriptor is open on a file in /dev/shm that has lost its name. That is how Python's
// multiprocessing and PyTorch share memory between processes.
bool is_nameless_shared_memory(Thread& thread, int fd);

// Records that the descriptor's file may be read or written in a way that the guard cannot count.
void note_unseen(Thread& thread, const char* way, int fd);

// The same for every file that is open or will be: what an io_uring does never passes through the C
// library.
void note_io_uring(Thread& thread);

// Calls note_io_uring if the process has a ring now, however it was made.
void look_for_io_uring(Thread& thread);

}  // namespace dft::guard
