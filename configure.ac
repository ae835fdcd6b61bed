dnl Only detects, and writes what it found to config.mk. The Makefile runs it.
AC_INIT([libpaimonmaint], m4_esyscmd_s([sed -n 's/^#define PMAINT_VERSION "\(.*\)"/\1/p' include/paimonmaint/common.h]))
AC_CONFIG_SRCDIR([include/paimonmaint.h])
AC_PROG_CC
AC_PATH_TOOL([PKG_CONFIG], [pkg-config], [false])

dnl PMAINT_INCLUDE(module): finds the headers of a pkg-config module.
AC_DEFUN([PMAINT_INCLUDE], [
  DEP_CFLAGS="$DEP_CFLAGS `$PKG_CONFIG --cflags $1 | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'`"])

dnl PMAINT_LINK(module, flags): a static link also needs what the module itself links.
AC_DEFUN([PMAINT_LINK], [
  DEP_LIBS="$DEP_LIBS $2"
  DEP_STATIC_LIBS="$DEP_STATIC_LIBS `$PKG_CONFIG --static --libs $1 2>/dev/null || echo $2`"])

dnl PMAINT_REQUIRE(module)
AC_DEFUN([PMAINT_REQUIRE], [
  $PKG_CONFIG --exists $1 || AC_MSG_ERROR([$1 is missing: run 'make setup'])
  PMAINT_INCLUDE([$1])
  module_libs=`$PKG_CONFIG --libs $1`
  PMAINT_LINK([$1], [$module_libs])])

AC_CHECK_TOOL([OBJDUMP], [objdump], [false])
AC_ARG_ENABLE([lazy-loading], AS_HELP_STRING([--disable-lazy-loading],
  [link the large optional libraries, as a static build must, instead of loading them on first use]))
AS_IF([test "x$enable_lazy_loading" != xno], [DEP_CFLAGS=-DPMAINT_LAZY_LOADING])

dnl PMAINT_LINK_LAZILY(name, flags, function): defines PMAINT_<NAME>_SONAME for lib/base/import.h.
AC_DEFUN([PMAINT_LINK_LAZILY], [AS_IF([test "x$enable_lazy_loading" = xno], [PMAINT_LINK([lib$1], [$2])], [
  soname= other_libs=$LIBS LIBS="$2"
  AC_LINK_IFELSE([AC_LANG_CALL([], [$3])],
    [soname=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *lib$1/lib$1/p'`])
  LIBS=$other_libs
  test -n "$soname" || AC_MSG_ERROR([lib$1 is not a shared library: pass --disable-lazy-loading])
  DEP_CFLAGS="$DEP_CFLAGS -DPMAINT_[]m4_toupper([$1])_SONAME=$soname"])])

dnl PMAINT_OPTIONAL(name, header, library, function, module or `lazy`): defines PMAINT_HAVE_<NAME> where present.
AC_DEFUN([PMAINT_OPTIONAL], [
  AC_ARG_WITH([$1], AS_HELP_STRING([--without-$1], [build without $1]))
  AS_IF([test "x$with_$1" != xno], [
    AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [
      DEP_CFLAGS="$DEP_CFLAGS -DPMAINT_HAVE_[]m4_toupper([$1])"
      m4_if([$5], [lazy], [PMAINT_LINK_LAZILY([$1], [-l$3], [$4])], [PMAINT_LINK([$5], [-l$3])])])])])])

PMAINT_REQUIRE([apr-1])
PMAINT_REQUIRE([jansson])
PMAINT_REQUIRE([libzstd])
PMAINT_REQUIRE([zlib])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is missing: run 'make setup'])])
AC_CHECK_LIB([snappy], [snappy_uncompress], [PMAINT_LINK([snappy], [-lsnappy])],
  [AC_MSG_ERROR([snappy is missing: run 'make setup'])])
dnl Snappy is C++, which its pkg-config file does not say.
DEP_STATIC_LIBS="$DEP_STATIC_LIBS -lstdc++"
AC_CHECK_FUNC([dlopen], [], [DL_LIBS=-ldl])
PMAINT_OPTIONAL([bzip2], [bzlib.h], [bz2], [BZ2_bzDecompress], [bzip2])
PMAINT_OPTIONAL([xz], [lzma.h], [lzma], [lzma_code], [liblzma])
PMAINT_OPTIONAL([archive], [archive.h], [archive], [archive_write_set_format_gnutar], [lazy])
PMAINT_OPTIONAL([sqlite], [sqlite3.h], [sqlite3], [sqlite3_error_offset], [sqlite3])
PMAINT_OPTIONAL([crypto], [openssl/hmac.h], [crypto], [HMAC], [lazy])
PMAINT_OPTIONAL([expat], [expat.h], [expat], [XML_ParserCreate], [expat])

dnl The code for Fluss's messages is generated, so the library is no use without its compiler.
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [with_protobuf=no])
PMAINT_OPTIONAL([protobuf], [protobuf-c/protobuf-c.h], [protobuf-c], [protobuf_c_message_unpack], [libprotobuf-c])

AC_ARG_WITH([curl], AS_HELP_STRING([--without-curl], [build without libcurl, and so without S3 and HDFS]))
AS_IF([test "x$with_curl" != xno && $PKG_CONFIG --atleast-version=7.85 libcurl], [
  DEP_CFLAGS="$DEP_CFLAGS -DPMAINT_HAVE_CURL"
  PMAINT_INCLUDE([libcurl])
  curl_libs=`$PKG_CONFIG --libs libcurl`
  PMAINT_LINK_LAZILY([curl], [$curl_libs], [curl_easy_init])])

dnl The command's prompt loads libedit when it starts, so only the header is needed here.
AC_ARG_WITH([libedit], AS_HELP_STRING([--without-libedit], [build the prompt without line editing]))
AS_IF([test "x$with_libedit" != xno], [AC_CHECK_HEADER([histedit.h], [CLI_CFLAGS=-DHAVE_LIBEDIT])])

AC_SUBST([CLI_CFLAGS])
AC_SUBST([DEP_CFLAGS])
AC_SUBST([DEP_LIBS])
AC_SUBST([DEP_STATIC_LIBS])
AC_SUBST([DL_LIBS])
AC_CONFIG_FILES([config.mk])
AC_OUTPUT
