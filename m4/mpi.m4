dnl The transport plugin, built if Open MPI is found, unless --without-mpi. Sets $mpi, for the summary.
AC_DEFUN([WEIR_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out running on several ranks])])
  mpi="no (needs Open MPI 4 or later)"
  AS_IF([test "$with_mpi" != no], [PKG_CHECK_MODULES([MPI], [ompi-c >= 4], [mpi=yes], [:])])
  AS_IF([test "$with_mpi" = yes && test "$mpi" != yes], [AC_MSG_ERROR([--with-mpi: $mpi])])
  AM_CONDITIONAL([HAVE_MPI], [test "$mpi" = yes])
])
