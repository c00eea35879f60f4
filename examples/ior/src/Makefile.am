bin_PROGRAMS = mini-ior
noinst_LIBRARIES = libbackends.a

libbackends_a_SOURCES = backend.h mpiio.c posix.c
mini_ior_SOURCES = benchmark.c benchmark.h main.c options.c options.h
mini_ior_LDADD = libbackends.a
