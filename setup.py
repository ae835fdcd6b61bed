"""Builds the library and the command with the Makefile, and puts both in the Python package.

CC, CFLAGS, LDFLAGS and CONFIGURE_FLAGS reach make. PAIMONMAINT_BUILD names a folder that make
has built in already.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

ADVICE = (
    "paimonmaint is compiled from source. On Debian or Ubuntu it needs:\n"
    "    apt-get install gcc make autoconf pkg-config python3-dev libapr1-dev libjansson-dev \\\n"
    "        libzstd-dev zlib1g-dev libsnappy-dev libxxhash-dev\n"
    "and for SELECT, backups, S3, HDFS and Fluss:\n"
    "    apt-get install libsqlite3-dev libarchive-dev libcurl4-openssl-dev libssl-dev \\\n"
    "        libexpat1-dev libprotobuf-c-dev protobuf-c-compiler"
)


def require_tools():
    compiler = os.environ.get("CC", "cc").split()[0]
    tools = [compiler, "make", "pkg-config", *([] if Path("configure").exists() else ["autom4te"])]
    missing = [tool for tool in tools if not shutil.which(tool)]
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing.append("Python.h")
    if missing:
        raise SystemExit(f"error: cannot find {', '.join(missing)}.\n{ADVICE}")


class BuildWithLibrary(build_ext):
    def build_extension(self, extension):
        built = Path(os.environ.get("PAIMONMAINT_BUILD") or Path(self.build_temp, "make"))
        jobs = [] if "MAKEFLAGS" in os.environ else [f"-j{len(os.sched_getaffinity(0))}"]
        if subprocess.call(["make", *jobs, f"BUILD={built}", built / "paimonmaint"]):
            raise CompileError(f"make failed: the cause is above.\n{ADVICE}")

        native = Path(self.get_ext_fullpath(extension.name)).parent / "native"
        native.mkdir(parents=True, exist_ok=True)
        soname = os.readlink(built / "libpaimonmaint.so")
        for name in (soname, "paimonmaint"):
            shutil.copy(built / name, native / name)
        extension.library_dirs.append(str(built))
        super().build_extension(extension)


require_tools()
header = Path("include/paimonmaint/common.h").read_text()
setup(
    version=re.search(r'#define PMAINT_VERSION "(.*)"', header)[1],
    cffi_modules=["bindings/python/build_ffi.py:builder"],
    cmdclass={"build_ext": BuildWithLibrary},
    options={
        # The default, build/lib, is where make puts its objects.
        "build": {"build_base": "build/setuptools"},
        "bdist_wheel": {"py_limited_api": "cp310"},
    },
)
