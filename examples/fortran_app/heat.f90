! Heat spreads from rank 0 along a ring of rods, and each rank saves its part now and then.
program heat
  use mpi
  use rod
  implicit none
  integer, parameter :: cells = 100000, steps = 200, steps_between_checkpoints = 50
  real(8), allocatable :: temperature(:)
  integer :: rank, ranks, step, status

  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  allocate (temperature(cells + 2))
  temperature = merge(100, 20, rank == 0)

  do step = 1, steps
    call exchange_ends(temperature, rank, ranks)
    call diffuse(temperature)
    if (mod(step, steps_between_checkpoints) == 0) call save_checkpoint(temperature, rank)
  end do

  call MPI_Finalize(status)
end program heat
