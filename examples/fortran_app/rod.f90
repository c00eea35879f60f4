! One rank's part of a rod. The first and last elements of each array mirror the neighbours' cells.
module rod
  use mpi
  implicit none
  private
  public :: exchange_ends, diffuse, save_checkpoint

contains

  subroutine exchange_ends(temperature, rank, ranks)
    real(8), intent(inout) :: temperature(:)
    integer, intent(in) :: rank, ranks
    integer :: last, left, right, status

    last = size(temperature)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    call MPI_Sendrecv(temperature(2), 1, MPI_REAL8, left, 0, &
                      temperature(last), 1, MPI_REAL8, right, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
    call MPI_Sendrecv(temperature(last - 1), 1, MPI_REAL8, right, 1, &
                      temperature(1), 1, MPI_REAL8, left, 1, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
  end subroutine exchange_ends

  ! Too brief for a span, so it stays as fast as ever.
  elemental function smoothed(left, middle, right)
    real(8), intent(in) :: left, middle, right
    real(8) :: smoothed

    smoothed = middle + (left - 2 * middle + right) / 4
  end function smoothed

  subroutine diffuse(temperature)
    real(8), intent(inout) :: temperature(:)
    integer :: last

    last = size(temperature)
    temperature(2:last - 1) = smoothed(temperature(:last - 2), temperature(2:last - 1), &
                                       temperature(3:))
  end subroutine diffuse

  subroutine save_checkpoint(temperature, rank)
    real(8), intent(in) :: temperature(:)
    integer, intent(in) :: rank
    character(32) :: path
    integer :: unit

    write (path, '(a, i0, a)') 'rod-', rank, '.dat'
    open (newunit=unit, file=path, access='stream', status='replace')
    write (unit) temperature(2:size(temperature) - 1)
    close (unit)
  end subroutine save_checkpoint

end module rod
