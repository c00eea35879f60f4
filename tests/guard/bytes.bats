#!/usr/bin/env bats
# Every byte that goes through libc is counted once, under the right file.
load guard

FORTIFIED=(-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64)
INSTALLS=("$VENV" "$WHEELS/2.0.3" "$WHEELS/1.0.8" "$PREFIX_IN_PLACE")
export SHARED=/dev/shm/dft-guard-test-$$

# assert_files COUNT: the comparison covered at least so many of the program's own files.
assert_files() {
  local found
  found=$(grep -vc '^/' strace.bytes)
  ((found >= $1)) || fail "only $found files were compared"
}

# ways_in_c [FLAG]...
ways_in_c() {
  local library
  library=$(cached cc -shared -fPIC "$PROGRAMS/early_library.c") || return
  app=$(program cc ways.c "$@" -Wl,--no-as-needed "$library") || return
  faithful "$app" && assert_files 70
}

plain_c() { use "$1" && ways_in_c; }
fortified_c() { use "$1" && ways_in_c "${FORTIFIED[@]}"; }

# linked INSTALL COMPILER OBJECT FILES
linked() {
  use "$1"
  dft-cc "$2" -pthread "$3" -o app && faithful "$PWD/app" && assert_files "$4"
}

cxx() { linked "$1" c++ "$object" 14; }
fortran() { linked "$1" gfortran "$object" 8; }

python() {
  use "$1"
  faithful --preload "$VENV/bin/python" -I -S -B "$PROGRAMS/ways.py" && assert_files 15
}

# mpi OPTION COMMAND...: MPI's own files have other names in each run, so only data/ is compared.
mpi() {
  plain "${@:2}"
  traced "$1" "${@:2}"
  assert_same_behaviour && assert_same_bytes '^data/[a-z_]* ' && assert_files 5
}

@test "C: bytes equal strace's on each kind of install" {
  each plain_c "${INSTALLS[@]}"
}

@test "fortified C with large files: bytes equal strace's on each kind of install" {
  each fortified_c "${INSTALLS[@]}"
  for name in __read_chk __pread64_chk __open64_2 __openat64_2 __fread_chk __fgets_chk \
    __fprintf_chk __dprintf_chk; do
    assert_contains "$(nm -D "$app")" " $name@"
  done
}

@test "C++, plain and fortified: bytes equal strace's on each kind of install" {
  c++ -std=c++17 -c "$PROGRAMS/ways.cpp" -o plain.o
  c++ -std=c++17 "${FORTIFIED[@]}" -c "$PROGRAMS/ways.cpp" -o fortified.o
  for object in plain.o fortified.o; do each cxx "${INSTALLS[@]}"; done
}

@test "Fortran: bytes equal strace's on each kind of install" {
  object=ways.o
  gfortran -c "$PROGRAMS/ways.f90" -o "$object"
  each fortran "${INSTALLS[@]}"
}

@test "Python: bytes equal strace's on each kind of install" {
  each python "${INSTALLS[@]}"
}

@test "MPI-IO on the MPI build: bytes equal strace's, under DFTracer's own MPI records" {
  use "$PREFIX_IN_PLACE"
  mpi --every-call mpirun.openmpi -n 2 "$(program mpicc.openmpi ways_mpi.c)"
  assert_query '[.[] | select(.name == "CM" and .args.name == "rank").args.value] | sort' \
    '["0","1"]'
  assert_query '[.[] | select(.name == "CM" and .args.name == "ranks").args.value]' '["2","2"]'
  traces tree >nodes
  assert_contains "$(<nodes)" 'independent/MPI_File_write_at 2 0'
  grep -E '^independent/MPI_File_write_at/pwrite[a-z0-9]*:data/independent 2 120000$' nodes
}

@test "MPI-IO on a wheel: bytes equal strace's with Open MPI and with MPICH" {
  mpi --preload mpirun.openmpi -n 2 "$(program mpicc.openmpi ways_mpi.c)"
  assert_query 'map(select(.name == "end")) | length' 2
  mpi --preload mpirun.mpich -n 2 "$(program mpicc.mpich ways_mpi.c)"
  assert_query '[.[] | select(.name == "CM" and .args.name == "rank").args.value] | sort' \
    '["0","1"]'
}

@test "--preload loads the MPI build's core only into programs of its own MPI" {
  use "$PREFIX_IN_PLACE"
  mpi --preload mpirun.mpich -n 2 "$(DFTRACER_ROOT=no program mpicc.mpich ways_mpi.c)"
  assert_query 'any(.cat == "MPIIO")' false
  mpi --preload mpirun.openmpi -n 2 "$(DFTRACER_ROOT=no program mpicc.openmpi ways_mpi.c)"
  assert_query 'map(select(.name == "MPI_File_write_at")) | length' 2
}

@test "bytes are the same with every call recorded, and without compression" {
  DFTRACER_TRACE_COMPRESSION=0 faithful --every-call "$(program cc ways.c)"
  assert_query 'map(select(.file == "past_4_gib" and .name == "pwrite").args
    | [.offset, .count, .ret])' '[[5368709120,10007,10007]]'
  assert_query 'map(select(.file == "by_aio_write" and .args.via == "aio").name)' '["pwrite"]'
}

@test "descriptors that a shell hands over are counted" {
  # shellcheck disable=SC2016 # For the inner shell.
  faithful --preload sh -c 'seq 5000 >numbers; exec 7<numbers 8>>sorted
    sort -r <&7 >&8; cat numbers sorted | wc >count'
  assert_files 3
}

files() { faithful "$(program cc files.c -laio -luring)" "$1"; }

@test "descriptors that libc itself opens, replaces or writes to are counted" {
  files inside_libc
}

@test "the program's files may be named like traces" {
  files named_like_a_trace
}

@test "a file's name need not be UTF-8" {
  traced "$(program cc files.c -laio -luring)" named_in_latin1
  assert_query 'map(select(.name == "write" and (.file | startswith("caf"))).args.ret)' '[10]'
}

@test "each metadata call is an event on its file" {
  files metadata
  query '.[] | select(.file and (.name == .file or .name + ".new" == .file)).name' |
    sort -u >recorded
  printf '%s\n' stat lstat fstat fstatat statx access faccessat statfs statvfs mkdir mkdirat rmdir \
    opendir readdir unlink unlinkat remove rename renameat link symlink readlink chmod fchmod \
    chown utime utimensat truncate ftruncate posix_fallocate posix_fadvise flock lseek fsync \
    fdatasync | sort | diff - recorded
  assert_query 'map(select(.file == "missing") | [.name, .args.ret, .args.errno])' \
    '[["stat",-1,2]]'
}

@test "DFTRACER_DATA_DIR goes by resolved paths" {
  app=$(program cc files.c -laio -luring)
  ln -s traced link
  inside=$PWD/traced/inside
  for folders in "$inside" "$PWD/link/inside/" "$inside/nested:$inside"; do
    DFTRACER_DATA_DIR=$folders traced "$app" data_dir
    assert_equal "$(traces bytes)" 'inside/nested/deep 0 2
inside/relative 0 1
inside/through_dots 0 4
inside/through_link 0 3'
    assert_query 'map(select(.name == "CM" and .args.name == "data_dir")) | length' 1
  done
}

# Prints "FACT FILE" for each file whose bytes the trace says that it may lack.
unseen() {
  query '[.[] | select(.name == "CM").args | select(.name | startswith("unseen"))
    | "\(.name) \(.value)"] | unique[]'
}

@test "mapped files are named" {
  files unseen
  assert_contains "$(<stderr)" mapped_to_read
  assert_equal "$(unseen)" "unseen_mmap $PWD/traced/mapped
unseen_mmap $PWD/traced/mapped_to_read"
}

@test "shared memory is not a file, in a forked child either" {
  files shared_memory_in_a_child
  assert_equal "$(unseen)" ''
}

@test "memory that Python's processes share is not named as a mapped file" {
  traced --preload "$VENV/bin/python" -I -S -B -c \
    'import multiprocessing; print(len(multiprocessing.RawArray("d", 1000)))'
  assert_equal "$(<traced/stdout)" 1000
  assert_equal "$(unseen | grep /dev/shm/pym-)" ''
}

@test "files that libaio or io_uring reach are named" {
  for way in libaio io_uring; do
    files "by_$way"
    assert_contains "$(unseen)" "unseen_$way $PWD/traced/by_$way"
    assert_contains "$(<stderr)" "traced/by_$way"
    refute_contains "$(unseen)" unseen_mmap
  done
}
