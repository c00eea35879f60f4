AC_PREREQ([2.69])
AC_INIT([mini-ior], [1.0])
AC_CONFIG_MACRO_DIR([config])
AC_CONFIG_AUX_DIR([config])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_HEADERS([src/config.h])
AM_INIT_AUTOMAKE([foreign])

AC_PROG_CC([mpicc cc])
AC_PROG_RANLIB
AC_SYS_LARGEFILE
AC_CHECK_FUNC([MPI_File_open], [], [AC_MSG_ERROR([$CC is no MPI compiler; set CC to one])])

dnl Without the first line, a missing dftracer.m4 would give a configure that fails quietly.
m4_pattern_forbid([^DFT_CHECK])
DFT_CHECK

AC_CONFIG_FILES([Makefile src/Makefile])
AC_OUTPUT
