# Findings on real programs that invite a false one, or hide their cost from the I/O calls.
load ../helpers
load report

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export DFTRACER_ROOT=$WHEELS/2.2.0
}

@test "a slow Fortran output routine is found at its line" {
  mkdir src
  cat >src/slow.f90 <<'END'
subroutine write_field()
  integer :: unit
  real :: field(500000)
  field = 1
  open (newunit=unit, file='field', form='unformatted')
  write (unit) field
  call sleep(1)
  close (unit)
end subroutine

program slow
  call write_field()
end program
END
  dft-cc --annotate gfortran src/slow.f90 -o slow
  dft-probe run --out t -- ./slow
  assert_equal "$(query '[.findings[] | [.name, .function, .file, .line]]' --source src)" \
    '[["time-around-io","write_field","src/slow.f90",1]]'
}

@test "a Fortran rank that waits at a barrier is no straggler" {
  cat >late.f90 <<'END'
subroutine meet()
  use mpi
  integer :: error
  call mpi_barrier(mpi_comm_world, error)
end subroutine

program late
  use mpi
  integer :: rank, error
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  if (rank == 0) call sleep(1)
  call meet()
  call mpi_finalize(error)
end program
END
  dft-cc --annotate mpif90.openmpi late.f90 -o late
  dft-probe run --out t -- mpirun.openmpi -n 2 ./late
  assert_equal "$(query '.functions[] | select(.name == "meet") | .exclusive_ns > 5e8')" true
  assert_equal "$(query '[.findings[] | select(.function == "meet")]')" '[]'
}

@test "many small files are found, and Python's small writes get Python's advice" {
  cat >store.py <<'END'
import os, uuid
os.mkdir("store")
for number in range(1200):
    with open(f"store/{uuid.uuid4().hex}", "wb") as file:
        file.write(bytes(100))
with open("log", "wb", buffering=0) as file:
    for number in range(300000):
        file.write(b"x")
END
  dft-probe run --out t --preload -- "$VENV/bin/python" store.py
  assert_equal "$(query '.findings[] | select(.name == "many-small-files") | [.path, .message]')" \
    "[\"$(pwd -P)/store/\",\"1,200 files written, with 100 B each on average\"]"
  assert_contains "$(query '.findings[] | select(.name == "small-requests") | .help')" buffering=
}

@test "a comparison of forked workers says that its times are sums" {
  for out in before t; do
    dft-probe run --out $out --preload -- "$VENV/bin/python" -c 'import os, time
child = os.fork()
open(f"part.{os.getpid()}", "w").close()
time.sleep(0.5)
if child: os.wait()'
  done
  assert_equal "$(query .comparison.times_are_means --baseline before)" false
  assert_contains "$(dft-report t --baseline before)" 'these times are sums over the processes'
}
