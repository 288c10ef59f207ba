dnl Sets $mpi, for the summary.
AC_DEFUN([WEIR_MPI], [mpi=no])
