! Ways of moving bytes in Fortran. The program is linked with DFTracer, but has no annotations.
program ways
  implicit none
  integer :: unit, i, values(40000)
  namelist /settings/ i

  values = [(i, i = 1, size(values))]

  open(newunit=unit, file='formatted')
  write(unit, '(10I8)') values(:5000)
  rewind(unit)
  read(unit, *) values(:2000)
  close(unit)

  open(newunit=unit, file='unformatted', form='unformatted')
  write(unit) values
  write(unit) values(:10)
  backspace(unit)
  read(unit) values(:10)
  close(unit)

  open(newunit=unit, file='stream', access='stream')
  write(unit) values
  read(unit, pos=401) values(:30000)
  close(unit)

  open(newunit=unit, file='direct', access='direct', recl=400)
  write(unit, rec=7) values(:100)
  write(unit, rec=2) values(:100)
  read(unit, rec=7) values(:100)
  close(unit)

  open(newunit=unit, file='asynchronous', form='unformatted', asynchronous='yes')
  write(unit, asynchronous='yes') values
  wait(unit)
  close(unit)

  open(newunit=unit, status='scratch', form='unformatted')
  write(unit) values
  close(unit)

  i = 7
  open(newunit=unit, file='namelist')
  write(unit, nml=settings)
  close(unit)

  open(newunit=unit, file='left_open', form='unformatted')
  write(unit) values(:100)
  print *, sum(values(:100))
end program ways
