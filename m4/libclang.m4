dnl Sets $offload, for the summary.
AC_DEFUN([WEIR_LIBCLANG], [offload=no])
