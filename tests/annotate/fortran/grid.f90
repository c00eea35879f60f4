module grid
  implicit none
  interface
    module subroutine save(u)
      real, intent(in) :: u(:)
    end subroutine
  end interface
contains
  elemental real function squared(x)
    real, intent(in) :: x
    squared = x * x
  end function

  subroutine relax(u)
    real, intent(inout) :: u(:)
    u = squared(u)
  end subroutine

  subroutine relax_twice(u)
    real, intent(inout) :: u(:)
    call relax(u); call relax(u)
  end subroutine
end module

submodule (grid) files
contains
  module procedure save
    call put(u)
  end procedure

  subroutine put(u)
    real, intent(in) :: u(:)
    open (10, file='grid.dat', access='stream')
    write (10) u
    close (10)
  end subroutine
end submodule
