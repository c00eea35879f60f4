# dftracer.m4 - find DFTracer, and prove that it links and loads.  -*- Autoconf -*-
# serial 3
# Part of dftracer-kit. SPDX-License-Identifier: MIT

# DFT_CHECK([MIN-VERSION], [IF-FOUND], [IF-NOT-FOUND])
# ----------------------------------------------------
# Adds --with-dftracer[=yes|no|check|DIR]. Under yes or DIR, a failure stops configure; the default
# is check, or the value of DFTRACER_ROOT. DFTRACER_RPATH=no leaves the rpath out. Call it after the
# compiler is chosen.
#
# Substitutes DFTRACER_CPPFLAGS, DFTRACER_LDFLAGS, DFTRACER_LIBS and DFTRACER_VERSION, and sets the
# define and the Automake conditional HAVE_DFTRACER. Without DFTracer, DFTRACER_CPPFLAGS gives a
# header whose macros do nothing. An action that is left out adds these to CPPFLAGS, LDFLAGS and
# LIBS. In a Makefile, "$(DFTRACER_COPY_HEADERS) DIR" makes the include folder that a library
# installs.
AC_DEFUN([DFT_CHECK],
[AC_REQUIRE([AC_PROG_CC])dnl
AC_REQUIRE([_DFT_OPTIONS])dnl
AC_REQUIRE([_DFT_FIND_RESOLVER])dnl
AC_REQUIRE([_DFT_BEFORE_OUTPUT])dnl
dft_error= dft_found=no
DFTRACER_CPPFLAGS= DFTRACER_LDFLAGS= DFTRACER_LIBS= DFTRACER_VERSION=
AC_MSG_CHECKING([for DFTracer])
_DFT_RESOLVE([$1])
AS_IF([test -z "$dft_error"],
  [AC_MSG_RESULT([$DFTRACER_VERSION in $dft_location])
   _DFT_TEST],
  [AC_MSG_RESULT([no])])
AS_IF([test -z "$dft_error"],
  [dft_found=yes
   _DFT_REMEMBER
   dft_headers_root=$dft_prefix
   AC_DEFINE([HAVE_DFTRACER], [1], [Define to 1 if the program is linked with DFTracer.])
   m4_default([$2], [_DFT_EXTEND_FLAGS])],
  [_DFT_GIVE_UP
   dft_headers_root=no
   m4_default([$3], [_DFT_EXTEND_FLAGS])])
AC_SUBST([DFTRACER_CPPFLAGS])dnl
AC_SUBST([DFTRACER_LDFLAGS])dnl
AC_SUBST([DFTRACER_LIBS])dnl
AC_SUBST([DFTRACER_VERSION])dnl
AC_SUBST([DFTRACER_COPY_HEADERS],
  ["\$(SHELL) $dft_kit/scripts/dft-config --root $dft_headers_root --optional --copy-headers"])dnl
])

# _DFT_FOLDER
# -----------
# The folder of this file as aclocal includes it. A vendored kit is beside it.
m4_define([_DFT_FOLDER], m4_dquote(m4_bpatsubst(__file__, [[^/]*$])))

# _DFT_OPTIONS
# ------------
# Declares the options of configure.
AC_DEFUN([_DFT_OPTIONS],
[AC_ARG_WITH([dftracer],
  [AS_HELP_STRING([--with-dftracer@<:@=DIR@:>@],
    [trace with DFTracer: yes, no, check (the default), or its prefix or venv])])
AC_ARG_VAR([DFTRACER_ROOT], [prefix or venv of DFTracer])
AC_ARG_VAR([DFTRACER_RPATH], [set to no to leave DFTracer's folder out of the rpath])
AC_ARG_VAR([DFT_CONFIG], [path to dft-config])
])

# _DFT_FIND_RESOLVER
# ------------------
# Sets DFT_CONFIG, unless the user has: to a vendored dft-config, the kit's own, or the one on PATH.
AC_DEFUN([_DFT_FIND_RESOLVER],
[for dft_folder in "$srcdir/_DFT_FOLDER[]dftracer-kit" "$srcdir/_DFT_FOLDER[]../.."; do
  AS_IF([test -z "$DFT_CONFIG" && test -f "$dft_folder/scripts/dft-config"],
    [DFT_CONFIG=$dft_folder/scripts/dft-config])
done
AS_IF([test -z "$DFT_CONFIG"], [AC_PATH_PROG([DFT_CONFIG], [dft-config])])
AS_IF([test ! -f "$DFT_CONFIG"],
  [dft_help='Put it on PATH, or copy it into the project with: dft-probe vendor'
   AC_MSG_ERROR([dft-config was not found. $dft_help])])
])

# _DFT_BEFORE_OUTPUT
# ------------------
# Sets the Automake conditional, and makes libtool keep our flags. Both happen at the end of
# configure, since DFT_CHECK may be skipped and LT_INIT may come after it. The name of Automake's
# macro is split, or aclocal would take it for a use.
AC_DEFUN([_DFT_BEFORE_OUTPUT],
[AC_PROVIDE_IFELSE([AM_][INIT_AUTOMAKE],
  [AC_CONFIG_COMMANDS_PRE([AM_CONDITIONAL([HAVE_DFTRACER], [test "x$dft_found" = xyes])])])dnl
AC_CONFIG_COMMANDS_PRE([AS_IF([test "x$dft_found" = xyes && test -n "$LIBTOOL"],
  [LIBTOOL="\$(SHELL) $dft_kit/autotools/libtool-keep-flags.sh $LIBTOOL"])])dnl
])

# _DFT_RESOLVE([MIN-VERSION])
# ---------------------------
# Sets the DFTRACER_* variables from the resolver's answer, or else dft_error, dft_message and
# dft_help.
AC_DEFUN([_DFT_RESOLVE],
[AS_CASE([$with_dftracer],
  ['' | check | yes], [dft_root=],
  [dft_root=$with_dftracer])
dnl configure and libtool split flags at spaces, however they are quoted.
dft_answer=`sh "$DFT_CONFIG" --describe --plain-paths --project "$srcdir" --root "$dft_root" \
  --min-version "$1" --work-dir .dftracer-kit`
AS_ECHO(["$dft_answer"]) >&AS_MESSAGE_LOG_FD
dft_root_named= dft_evidence= dft_off_cflag=
while IFS= read -r dft_line; do
  dft_value=${dft_line@%:@*=}
  AS_CASE([$dft_line],
    [cflag=*], [DFTRACER_CPPFLAGS="${DFTRACER_CPPFLAGS:+$DFTRACER_CPPFLAGS }$dft_value"],
    [ldflag=*], [DFTRACER_LDFLAGS="${DFTRACER_LDFLAGS:+$DFTRACER_LDFLAGS }$dft_value"],
    [lib=*], [DFTRACER_LIBS="${DFTRACER_LIBS:+$DFTRACER_LIBS }$dft_value"],
    [version=*], [DFTRACER_VERSION=$dft_value],
    [location=*], [dft_location=$dft_value],
    [prefix=*], [dft_prefix=$dft_value],
    [kit=*], [dft_kit=$dft_value],
    [wheel_rpath=*], [_DFT_REFUSE_WHEEL_RPATH([$dft_value])],
    [link_test=*], [dft_link_test=$dft_value],
    [error=*], [dft_error=$dft_value],
    [message=*], [dft_message=$dft_value],
    [evidence=*], [dft_evidence="$dft_evidence  $dft_value$as_nl"],
    [help=*], [dft_help=$dft_value],
    [named=yes], [dft_root_named=yes],
    [off_cflag=*], [dft_off_cflag=$dft_value],
    [''], [AC_MSG_ERROR([$DFT_CONFIG failed])])
done <<_DFT_EOF
$dft_answer
_DFT_EOF
])

# _DFT_REFUSE_WHEEL_RPATH(RPATH)
# ------------------------------
AC_DEFUN([_DFT_REFUSE_WHEEL_RPATH],
[dft_message="configure cannot carry the rpath that a wheel needs, $1"
dft_help='use dft-config --lines, dft-cc, CMake or Meson'
AC_MSG_ERROR([@<:@unusable-path@:>@ $dft_message$as_nl  help: $dft_help])])

# _DFT_TEST
# ---------
# Links and runs a program, leaving the caller's flags and language as they were. Sets dft_error on
# failure.
AC_DEFUN([_DFT_TEST],
[dft_save_CPPFLAGS=$CPPFLAGS dft_save_LDFLAGS=$LDFLAGS dft_save_LIBS=$LIBS
_DFT_EXTEND_FLAGS
dnl A cached answer holds only for the flags that gave it.
dft_inputs=`AS_ECHO(["$CC $CFLAGS $CPPFLAGS $LDFLAGS $LIBS"]) | cksum`
AS_IF([test "x$dft_cv_inputs" != "x$dft_inputs" || test "x$dft_cv_works" = xno],
  [AS_UNSET([dft_cv_works])])
dft_cv_inputs=$dft_inputs
AC_CACHE_CHECK([whether a program links and starts with DFTracer], [dft_cv_works],
  [AC_LANG_PUSH([C])
   AC_LINK_IFELSE([AC_LANG_SOURCE([[@%:@include "$dft_link_test"]])], [_DFT_RUN],
     [dft_cv_works=no dft_evidence=`sed 's/^/  /;5q' conftest.err`$as_nl])
   AC_LANG_POP([C])])
CPPFLAGS=$dft_save_CPPFLAGS LDFLAGS=$dft_save_LDFLAGS LIBS=$dft_save_LIBS
AS_IF([test "x$dft_cv_works" = xno],
  [dft_error=link-failed
   dft_message="$CC cannot link and start a program with DFTracer in $dft_location"
   dft_command="LDFLAGS='$LDFLAGS' dft-probe --lang c --cc '$CC' --root $dft_location"
   dft_help="see config.log, or run: $dft_command"])
])

# _DFT_RUN
# --------
# Runs the program that AC_LINK_IFELSE has just made, and sets dft_cv_works.
AC_DEFUN([_DFT_RUN],
[AS_IF([test "x$cross_compiling" = xyes],
    [dft_cv_works='links; run skipped (cross-compiling)'],
  [dft_output=`LD_BIND_NOW=1 DFTRACER_ENABLE=0 ./conftest$EXEEXT 2>&1`],
    [dft_cv_works=yes],
  [test -z "$DFTRACER_LDFLAGS" && test -n "$DFTRACER_RPATH"],
    [dft_cv_works='links; run skipped (no rpath)'],
  [dft_cv_works=no dft_evidence="  $dft_output$as_nl"])])

# _DFT_REMEMBER
# -------------
# make reruns configure with its recorded arguments, perhaps in a shell with no venv. Adds this
# install to them.
AC_DEFUN([_DFT_REMEMBER],
[AS_IF([test -z "$dft_root"],
  [AS_VAR_APPEND([ac_configure_args], [" '--with-dftracer=$dft_prefix'"])])])

# _DFT_GIVE_UP
# ------------
# Stops if the user asked for DFTracer. Else says why it is left out, and sets the flags of the off
# switch.
AC_DEFUN([_DFT_GIVE_UP],
[dft_report="@<:@$dft_error@:>@ $dft_message$as_nl$dft_evidence  help: $dft_help"
AS_IF([test "x$with_dftracer" = xyes],
    [AC_MSG_ERROR([$dft_report])],
  [test "x$dft_root_named" = xyes && test "x$dft_error" != xswitched-off],
    [AC_MSG_ERROR([$dft_report])],
  [test "x$dft_error" != xswitched-off && test "x$dft_error" != xnot-found],
    [AC_MSG_WARN([building without DFTracer: $dft_report])])
DFTRACER_CPPFLAGS=$dft_off_cflag DFTRACER_LDFLAGS= DFTRACER_LIBS= DFTRACER_VERSION=
])

# _DFT_EXTEND_FLAGS
# -----------------
# Adds the DFTRACER_* flags to those that every compile and link uses.
AC_DEFUN([_DFT_EXTEND_FLAGS],
[CPPFLAGS="$DFTRACER_CPPFLAGS $CPPFLAGS"
LDFLAGS="$LDFLAGS $DFTRACER_LDFLAGS"
LIBS="$DFTRACER_LIBS $LIBS"])
