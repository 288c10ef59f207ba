AC_PREREQ([2.69])
AC_INIT([weir], [0.1.0])

# Autoconf clears up with "rm -f core", meaning a core dump. In the source tree that is a folder.
rm () {
  if test "$2" = core && test -d core; then
    weir_rm_flags=$1
    shift 2
    set -- "$weir_rm_flags" "$@"
  fi
  command rm "$@"
}

AC_CONFIG_SRCDIR([core/include/weir/weir.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
AC_SYS_LARGEFILE
LT_INIT([disable-static])

AC_DEFUN([WEIR_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 is missing; on Debian or Ubuntu, run tools/install-deps])])
])
WEIR_REQUIRE([JANSSON], [jansson >= 2.14])
WEIR_REQUIRE([SQLITE], [sqlite3 >= 3.31])
WEIR_REQUIRE([XXHASH], [libxxhash >= 0.8])
WEIR_REQUIRE([OPENCL], [OpenCL])
WEIR_REQUIRE([JPEG], [libjpeg >= 2.0])
WEIR_REQUIRE([PNG], [libpng >= 1.6.31])
WEIR_REQUIRE([ZLIB], [zlib >= 1.2.9])
WEIR_REQUIRE([LCMS], [lcms2 >= 2.9])
AC_SEARCH_LIBS([dlopen], [dl])

dnl Not every system installs it. Without it, JPEG is decoded more slowly.
saved_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $JPEG_CFLAGS"
AC_CHECK_HEADERS([jpegint.h], [], [], [
#include <stdio.h>
#include <jpeglib.h>
])
CPPFLAGS=$saved_cppflags

dnl For plugins/codecs/jpeg/avx512, which is called only on a processor that has these.
AC_ARG_WITH([avx512], [AS_HELP_STRING([--without-avx512], [leave JPEG's pixels to libjpeg-turbo])])
AVX512_CFLAGS='-mavx512vbmi2 -mavx512vbmi -mavx512vnni -mavx512bw -mavx512vl -mavx512cd'
AVX512_CFLAGS="$AVX512_CFLAGS -mbmi2 -mbmi -mlzcnt"
AC_MSG_CHECKING([whether JPEG gets its AVX-512 form])
have_avx512=no
saved_cflags=$CFLAGS
CFLAGS="$CFLAGS $AVX512_CFLAGS"
AS_IF([test "$with_avx512" != no], [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <immintrin.h>]],
  [[return __builtin_cpu_supports("avx512vbmi2") && _lzcnt_u64(1);]])], [have_avx512=yes])])
CFLAGS=$saved_cflags
AC_MSG_RESULT([$have_avx512])
AS_IF([test "$have_avx512" = yes], [AC_DEFINE([HAVE_AVX512], [1], [JPEG has its AVX-512 form])],
  [test "$with_avx512" = yes], [AC_MSG_ERROR([--with-avx512 needs gcc or clang for x86-64])],
  [AVX512_CFLAGS=])
AM_CONDITIONAL([HAVE_AVX512], [test "$have_avx512" = yes])
AC_SUBST([AVX512_CFLAGS])

dnl WEIR_CODEC(name, VARIABLE, modules): built if its library is found, unless --without-name.
AC_DEFUN([WEIR_CODEC], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out the $1 codec])])
  have_$1=no
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])
  AS_IF([test "$have_$1" = yes], [codecs="$codecs $1"],
    [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $3])],
    [codecs_left_out="$codecs_left_out (no $1)"])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])
codecs="jpeg png y4m"
codecs_left_out=
WEIR_CODEC([webp], [WEBP], [libwebp >= 1.0 libwebpdemux libwebpmux])
dnl Earlier versions have only handlers that the whole process shares.
WEIR_CODEC([tiff], [TIFF], [libtiff-4 >= 4.5])

AC_ARG_WITH([ffmpeg], [AS_HELP_STRING([--without-ffmpeg], [leave out video files and cameras])])
ffmpeg_modules="libavformat >= 59 libavcodec >= 59 libavdevice libavutil libswscale"
video="no (needs $ffmpeg_modules)"
AS_IF([test "$with_ffmpeg" != no], [PKG_CHECK_MODULES([FFMPEG], [$ffmpeg_modules], [video=yes], [:])])
AS_IF([test "$with_ffmpeg" = yes && test "$video" != yes], [AC_MSG_ERROR([--with-ffmpeg: $video])])
AM_CONDITIONAL([HAVE_FFMPEG], [test "$video" = yes])

dnl An earlier libcurl cannot be set up safely from a thread. libcrypto computes the checksums.
AC_ARG_WITH([curl], [AS_HELP_STRING([--without-curl], [leave out pulling models from a hub])])
curl_modules="libcurl >= 7.85 libcrypto >= 1.1"
have_curl=no
AS_IF([test "$with_curl" != no], [PKG_CHECK_MODULES([CURL], [$curl_modules], [have_curl=yes], [:])])
AS_IF([test "$have_curl" = yes], [model_pull=yes],
  [test "$with_curl" = yes], [AC_MSG_ERROR([--with-curl needs $curl_modules])],
  [model_pull="no (needs $curl_modules)"])
AM_CONDITIONAL([HAVE_CURL], [test "$have_curl" = yes])

AC_ARG_WITH([onnx], [AS_HELP_STRING([--without-onnx], [leave out the operators that run models])])
AC_ARG_VAR([ONNX_PROTO], [the path of ONNX's onnx.proto (/usr/include/onnx/onnx.proto)])
: "${ONNX_PROTO:=/usr/include/onnx/onnx.proto}"
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
models="no (needs libprotobuf-c, protoc-c and onnx.proto)"
AS_IF([test "$with_onnx" != no && test -n "$PROTOC_C" && test -f "$ONNX_PROTO"],
  [PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c >= 1.3], [models=yes], [:])])
AS_IF([test "$with_onnx" = yes && test "$models" != yes], [AC_MSG_ERROR([--with-onnx: $models])])
AM_CONDITIONAL([HAVE_ONNX], [test "$models" = yes])

dnl GLPK is under the GPL. It is linked into the program behind weir place, and into nothing else.
AC_ARG_WITH([glpk], [AS_HELP_STRING([--without-glpk], [leave out weir place, which links GPL code])])
placement="no (needs GLPK)"
AS_IF([test "$with_glpk" != no],
  [AC_CHECK_HEADER([glpk.h], [AC_CHECK_LIB([glpk], [glp_intopt], [placement=yes])])])
AS_IF([test "$with_glpk" = yes && test "$placement" != yes], [AC_MSG_ERROR([--with-glpk: $placement])])
AM_CONDITIONAL([HAVE_GLPK], [test "$placement" = yes])

WEIR_MPI
WEIR_LIBCLANG

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST (address,undefined)])])

WEIR_CFLAGS="-std=c11 -ffp-contract=off -Wall -Wextra -fvisibility=hidden -pthread"
AS_IF([test "$enable_werror" = yes], [WEIR_CFLAGS="$WEIR_CFLAGS -Werror"])
AS_CASE([$enable_sanitizers], [yes], [enable_sanitizers=address,undefined], [""], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" != no],
  [WEIR_CFLAGS="$WEIR_CFLAGS -fsanitize=$enable_sanitizers -fno-sanitize-recover=all"])
AC_SUBST([WEIR_CFLAGS])

dnl An install with the usual layout can be moved.
pc_prefix=$prefix
AS_IF([test "$prefix" != /usr && test "$exec_prefix$libdir" = 'NONE${exec_prefix}/lib'],
  [pc_prefix='${pcfiledir}/../..'])
AS_IF([test "$pc_prefix" = NONE], [pc_prefix=$ac_default_prefix])
AC_SUBST([pc_prefix])

AC_CONFIG_FILES([Makefile weir.pc:core/weir.pc.in])
AC_OUTPUT

AC_MSG_NOTICE([
  prefix      $prefix
  devices     opencl cuda
  codecs      $codecs$codecs_left_out
  video       $video
  models      $models
  model pull  $model_pull
  place       $placement
  mpi         $mpi
  offload     $offload
  unit tests  $have_cmocka
  sanitizers  $enable_sanitizers
])
