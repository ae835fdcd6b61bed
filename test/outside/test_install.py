"""What `make dist`, `make install` and `make uninstall` give."""

import json
import re
import tarfile
from pathlib import Path

import pytest
from installs import Install, cmake, dynamic, files
from outsider import CHECKOUT, run

VERSION = re.search(r'VERSION "(.*)"', (CHECKOUT / "include/paimonmaint/common.h").read_text())[1]


def project(directory, lines):
    directory.mkdir()
    head = "cmake_minimum_required(VERSION 3.19)\nproject(host C)\n"
    (directory / "CMakeLists.txt").write_text(head + "\n".join(lines) + "\n")
    return directory


def cmake_expire(install, prefix, directory, target, *definitions):
    lines = [
        "find_package(paimonmaint REQUIRED)",
        f"add_executable(expire {install.source}/examples/expire.c)",
        f"target_link_libraries(expire paimonmaint::{target})",
    ]
    return cmake(project(directory, lines), directory / "build", prefix, *definitions) / "expire"


def test_the_tarball_holds_the_tracked_files_and_is_reproducible(
    repository, tarball_source, tmp_path
):
    with tarfile.open(tarball_source.url) as archive:
        packed = {member.name for member in archive if not member.isdir()}
    tracked = run("git", "ls-files", "-z", cwd=repository).split("\0")[:-1]
    assert packed == {f"libpaimonmaint-{VERSION}/{name}" for name in [*tracked, "configure"]}
    run("make", "dist", f"BUILD={tmp_path}", cwd=repository)
    again = tmp_path / f"libpaimonmaint-{VERSION}.tar.gz"
    assert again.read_bytes() == Path(tarball_source.url).read_bytes()


def test_the_installed_command_finds_its_library(installed, orders):
    assert dynamic(installed.command, "RUNPATH", "RPATH") == ["$ORIGIN/../lib"]
    run(installed.command, "expire_snapshots", "--path", orders.path)
    orders.assert_expired()


def test_the_libraries_show_only_the_api_under_a_soname_and_versions(installed):
    shared, static = installed.libdir / "libpaimonmaint.so", installed.libdir / "libpaimonmaint.a"
    assert dynamic(shared, "SONAME") == ["libpaimonmaint.so.0"]
    lines = [line.split() for line in run("nm", "-D", "--defined-only", shared).splitlines()]
    exported = [name for _, kind, name in lines if kind != "A"]
    assert "pmaint_expire_snapshots@@PMAINT_0.1" in exported
    assert all(re.fullmatch(r"pmaint_[a-z]\w*@@PMAINT_[\d.]+", name) for name in exported)
    lines = [line.split() for line in run("nm", "-g", "--defined-only", static).splitlines()]
    assert {line[2].split("_")[0] for line in lines if len(line) == 3} == {"pmaint"}


def test_a_staged_install_names_no_stage_moves_and_uninstalls(tarball_install, tmp_path, orders):
    stage = tmp_path / "the stage"
    places = (f"DESTDIR={stage}", "prefix=/opt/p", "libdir=/opt/p/lib/arch")
    (stage / "opt/p/bin").mkdir(parents=True)
    (stage / "opt/p/bin/other").touch()
    tarball_install.make("install", *places)

    assert all(name.startswith("opt/p/") for name in files(stage))
    assert files(stage / "opt/p/include") == files(CHECKOUT / "include")
    assert not any(b"the stage" in (stage / name).read_bytes() for name in files(stage))
    description = (stage / "opt/p/lib/arch/pkgconfig/paimonmaint.pc").read_text()
    assert "prefix=/opt/p\nlibdir=${prefix}/lib/arch\n" in description
    assert f"Version: {VERSION}\n" in description

    moved = (stage / "opt/p").rename(tmp_path / "moved")
    package = f"-Dpaimonmaint_DIR={moved}/lib/arch/cmake/paimonmaint"
    run(cmake_expire(tarball_install, moved, tmp_path / "c", "paimonmaint", package), orders.path)
    orders.assert_expired()
    run(moved / "bin/paimonmaint", "check_table", "--path", orders.path)

    moved.rename(stage / "opt/p")
    tarball_install.make("uninstall", *places)
    assert files(stage) == {"opt/p/bin/other"}
    assert not list(stage.rglob("*paimonmaint*"))


def test_a_prefix_can_hold_what_sed_would_read(tarball_install, tmp_path):
    prefix, include = tmp_path / "R&D, [a|b]", tmp_path / "h&h"
    tarball_install.make("install", f"prefix={prefix}", f"includedir={include}")
    description = (prefix / "lib/pkgconfig/paimonmaint.pc").read_text()
    assert f"prefix={prefix}\nlibdir=${{prefix}}/lib\nincludedir={include}\n" in description
    assert VERSION in run(prefix / "bin/paimonmaint", "--version")


@pytest.mark.parametrize(
    ("variable", "saying"),
    [
        ("prefix=~/.local", "must be absolute"),
        ("libdir=lib64", "libdir is 'lib64'"),
        ("DESTDIR=~/stage", "write $HOME for ~"),
        ("PYTHON3=false", "need Python 3"),
    ],
)
def test_an_install_that_would_go_wrong_does_not_start(variable, saying, tarball_install):
    words = "--dry-run", *tarball_install.variables, "install", variable
    assert saying in run("make", *words, cwd=tarball_install.source, status=2)


def test_a_distribution_can_leave_out_the_run_path(tarball_install, tmp_path):
    tarball_install.make("install", f"DESTDIR={tmp_path}", "prefix=/usr", "RPATH=")
    assert dynamic(tmp_path / "usr/bin/paimonmaint", "RUNPATH", "RPATH") == []
    assert "libpaimonmaint.so.0" in dynamic(tmp_path / "usr/bin/paimonmaint", "NEEDED")


def test_cmake_finds_only_a_release_that_will_do(tarball_install, tmp_path):
    wanted = {"0.0.1": 1, f"{VERSION} EXACT": 1, "0.0.1...99": 1}
    wanted |= {"99": 0, "0.0.1 EXACT": 0, f"0.0.1...<{VERSION}": 0}
    lines = [
        f"find_package(paimonmaint {version} QUIET)\n"
        f'file(APPEND {tmp_path}/found "${{paimonmaint_FOUND}}")'
        for version in wanted
    ]
    cmake(project(tmp_path / "host", lines), tmp_path / "build", tarball_install.prefix)
    assert (tmp_path / "found").read_text() == "".join(map(str, wanted.values()))


def link_statically(install, program):
    flags = install.pkg_config("--static", "--cflags", "--libs")
    run("cc", "-static", install.source / "examples/expire.c", *flags, "-o", program)
    assert dynamic(program, "NEEDED") == []
    return program


def test_pkg_config_links_statically(installed, tmp_path, orders):
    run(link_statically(installed, tmp_path / "expire"), orders.path)
    orders.assert_expired()


def test_cmake_links_the_static_library(git_install, tmp_path, orders):
    program = cmake_expire(git_install, git_install.prefix, tmp_path / "host", "static")
    assert "libpaimonmaint.so.0" not in dynamic(program, "NEEDED")
    run(program, orders.path)
    orders.assert_expired()


def test_it_builds_with_every_optional_dependency_off(tarball_source, tmp_path, orders, copy):
    usage = run(tarball_source.directory / "configure", "--help")
    without = re.findall(r"^ +(--without-[a-z]\S*)", usage, re.MULTILINE)
    assert {"--without-curl", "--without-sqlite"} <= set(without)
    bare = Install(tarball_source, tmp_path)
    # A build remembers its flags, and takes new ones.
    bare.make(bare.build / "config.mk", "CONFIGURE_FLAGS=--without-xz")
    flags = " ".join([*without, "--disable-lazy-loading"])
    bare.make(bare.build / "config.mk", f"CONFIGURE_FLAGS={flags}")
    bare.install()

    assert "HAVE_" not in (bare.build / "flags").read_text()
    needed = {name.split(".")[0] for name in dynamic(bare.libdir / "libpaimonmaint.so", "NEEDED")}
    libraries = {name for name in needed - {"libc", "libm"} if name.startswith("lib")}
    assert libraries == {"libapr-1", "libjansson", "libsnappy", "libz", "libzstd"}
    run(link_statically(bare, tmp_path / "expire"), orders.path)
    orders.assert_expired()

    for words in [
        ("check_table", "--path", "s3://bucket/table"),
        ("backup_table", "--path", orders.path, "--archive", tmp_path / "backup.tar"),
        ("expire_snapshots", "--path", copy("codec_xz", "xz").path, "--retain_min", 1),
        ("sql", "--catalog_conf", "type=fluss", "SHOW DATABASES"),
        ("sql", "--warehouse", orders.warehouse, "SELECT count(*) FROM db.`t$snapshots`"),
    ]:
        said = run(bare.command, *words, "--format", "json", status=1)
        assert json.JSONDecoder().raw_decode(said)[0]["error"]["status"] == "unsupported", said
