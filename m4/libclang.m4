dnl Finds libclang, for weir offload. Sets $offload, for the summary.
dnl
dnl It has no pkg-config file, and Debian keeps each version in a folder of its own.
AC_DEFUN([WEIR_LIBCLANG], [
  AC_ARG_WITH([libclang],
    [AS_HELP_STRING([--with-libclang=PREFIX], [where libclang is; without it, no weir offload])])
  AS_CASE([$with_libclang],
    [no], [libclang_prefixes=],
    [yes|""], [libclang_prefixes="$(llvm-config --prefix 2>/dev/null)
      $(ls -d /usr/lib/llvm-* 2>/dev/null | sort -rV) /usr /usr/local"],
    [libclang_prefixes=$with_libclang])
  offload="no (needs libclang 12 or later)"
  AC_MSG_CHECKING([for libclang])
  libclang_cppflags=$CPPFLAGS libclang_libs=$LIBS
  for libclang_prefix in $libclang_prefixes; do
    test -f "$libclang_prefix/include/clang-c/Index.h" || continue
    AS_IF([test "$libclang_prefix" = /usr], [LIBCLANG_CFLAGS= LIBCLANG_LIBS=-lclang],
      [LIBCLANG_CFLAGS="-isystem $libclang_prefix/include"
       LIBCLANG_LIBS="-L$libclang_prefix/lib -Wl,-rpath,$libclang_prefix/lib -lclang"])
    CPPFLAGS="$libclang_cppflags $LIBCLANG_CFLAGS" LIBS="$LIBCLANG_LIBS $libclang_libs"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <clang-c/Index.h>]],
        [[clang_Cursor_getVarDeclInitializer(clang_getNullCursor());]])],
      [offload=yes; break])
  done
  CPPFLAGS=$libclang_cppflags LIBS=$libclang_libs
  AC_MSG_RESULT([$offload])
  AS_IF([test "${with_libclang:-no}" != no && test "$offload" != yes],
    [AC_MSG_ERROR([--with-libclang: $offload])])
  AC_SUBST([LIBCLANG_CFLAGS])
  AC_SUBST([LIBCLANG_LIBS])
  AM_CONDITIONAL([HAVE_LIBCLANG], [test "$offload" = yes])
])
