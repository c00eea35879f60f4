# This Makefile knows nothing of DFTracer. To trace the program:
#   make FC="dft-cc --annotate mpif90"
#   dft-probe run --source . -- mpirun -n 2 ./heat
FC = mpif90
FFLAGS ?= -O2

heat: rod.o heat.o
	$(FC) $(FFLAGS) $^ -o $@

heat.o: rod.o

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

clean:
	rm -f heat *.o *.mod rod-*.dat

.PHONY: clean
