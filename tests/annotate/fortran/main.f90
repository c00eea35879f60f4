program Weather
  use grid
  implicit none
  interface
    integer function look_up() bind(c)
    end function
  end interface
  real :: u(1000)

  call fill(u, size(u))
  call simulate
  call save(u)
  print *, u(1), look_up()
contains
  subroutine simulate
    call relax_twice(u)
  end subroutine
end program
