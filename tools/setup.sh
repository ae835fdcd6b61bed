#!/bin/sh
# Installs the system packages that are missing, and no others.
#
#   tools/setup.sh          what the build and `make check` need
#   tools/setup.sh --all    also the linters, the sanitizers' runtimes, a JDK, Maven and GNU time
set -eu

case "$*" in
'' | --all) ;;
*)
    echo "usage: $0 [--all]" >&2
    exit 2
    ;;
esac

# need PACKAGE COMMAND...: prints the Debian package's name unless the command succeeds.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || printf ' %s' "$package"
}

has_header() {
    echo "#include <$1>" | ${CC:-cc} -E -
}

links_sanitizers() {
    program=$(mktemp)
    status=0
    echo 'int main(void) { return 0; }' |
        "$1" -fsanitize=address,undefined -x c - -o "$program" || status=1
    rm -f "$program"
    return $status
}

missing_for_build() {
    need gcc command -v "${CC:-cc}"
    need libc6-dev has_header stdio.h
    need make command -v make
    need autoconf command -v autom4te
    need pkg-config command -v pkg-config
    need libapr1-dev pkg-config --exists apr-1
    need libjansson-dev pkg-config --exists jansson
    need libzstd-dev pkg-config --exists libzstd
    need zlib1g-dev pkg-config --exists zlib
    need libxxhash-dev has_header xxhash.h
    need libsnappy-dev has_header snappy-c.h
    need libbz2-dev has_header bzlib.h
    need liblzma-dev has_header lzma.h
    need libarchive-dev has_header archive.h
    need libsqlite3-dev has_header sqlite3.h
    need libcurl4-openssl-dev pkg-config --exists libcurl
    need libssl-dev has_header openssl/hmac.h
    need libexpat1-dev has_header expat.h
    need libprotobuf-c-dev has_header protobuf-c/protobuf-c.h
    need protobuf-c-compiler command -v protoc-c
    need libedit-dev has_header histedit.h
    need check pkg-config --exists check
    need tzdata test -e /usr/share/zoneinfo/Asia/Shanghai
    need python3-venv python3 -c 'import ensurepip, venv'
}

missing_for_development() {
    need g++ command -v c++
    need clang command -v clang
    need cmake command -v cmake
    need git command -v git
    need abigail-tools command -v abidiff
    need clang-format command -v clang-format
    need clang-tidy command -v clang-tidy
    need shellcheck command -v shellcheck
    need mandoc command -v mandoc
    need man-db command -v mandb
    need zsh command -v zsh
    need systemd command -v systemd-analyze
    need cargo cargo --version
    need rustfmt cargo fmt --version
    need rust-clippy cargo clippy --version
    need bindgen command -v bindgen
    need libclang-rt-dev links_sanitizers clang
    # A gcc that is yet to be installed brings its own.
    if gcc_version=$(gcc -dumpversion 2>/dev/null); then
        need "libgcc-${gcc_version%%.*}-dev" links_sanitizers gcc
    fi
    need default-jdk-headless command -v javac
    need openssl command -v openssl
    need maven command -v mvn
    need iproute2 env PATH="$PATH:/usr/sbin:/sbin" ip -V
    need openssl command -v openssl
    need time env time --version
    need python3-dev python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
}

missing=$(missing_for_build)
if [ $# -gt 0 ]; then
    missing=$missing$(missing_for_development)
fi
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
if ! command -v apt-get >/dev/null || ! command -v "${as_root:-apt-get}" >/dev/null; then
    echo "Install these, by their Debian names, and try again:$missing" >&2
    exit 1
fi

echo "Installing:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086 # The list is split into words on purpose.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
