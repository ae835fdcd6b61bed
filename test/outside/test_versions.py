"""Programs compiled with the headers of an older or a newer release, on today's library."""

import re
import shutil

import pytest
from outsider import CHECKOUT, FIXTURES, run

HEADERS = "".join(path.read_text() for path in sorted((CHECKOUT / "include").rglob("*.h")))
CODE = re.sub(r"/\*.*?\*/", "", HEADERS, flags=re.DOTALL)
SIZED = re.compile(r"(typedef struct (\w+) \{\s*uint32_t struct_size;)(.*?)(\} \2;)", re.DOTALL)
MEMBERS = {name: body.split(";")[:-1] for _, name, body, _ in SIZED.findall(CODE)}
OPTIONS = {name for name, members in MEMBERS.items() if members[0].split() == ["uint64_t", "set"]}

# Every function that is given a sized struct to read.
TAKERS = {
    function: struct
    for function, parameters in re.findall(
        r"PMAINT_API pmaint_status\s+(\w+)\((.*?)\);", CODE, re.DOTALL
    )
    for struct in re.findall(r"const (\w+) \*\w", parameters)
    if struct in MEMBERS
}
FIRST_OPTIONAL = {
    "pmaint_fileio": "(*remove_directory)",
    "pmaint_catalog_type": "(*lock)",
    "pmaint_file_format": "(*write)",
}
MADE_BY_THE_LIBRARY = {"pmaint_format_input", "pmaint_format_output", "pmaint_catalog_table"}
HANDED_BACK = {"pmaint_plugin", "pmaint_location"}
NEED_WATERMARKS = {"pmaint_create_tag_from_watermark", "pmaint_rollback_to_watermark"}


def older(name):
    """Options keep one field at most, and a vtable only what it must have."""
    members = MEMBERS[name]
    if name in OPTIONS:
        return members[: 2 if len(members) > 2 else 1]
    optional = (i for i, member in enumerate(members) if FIRST_OPTIONAL.get(name, "?") in member)
    return members[: next(optional, None)]


def newer(name):
    return [*MEMBERS[name], "int64_t from_the_future"]


def headers_of(release, install, directory):
    def reshape(found):
        return found[1] + "".join(f"{member};" for member in release(found[2])) + found[4]

    shutil.copytree(install.prefix / "include", directory)
    for path in directory.rglob("*.h"):
        path.write_text(SIZED.sub(reshape, path.read_text()))
    return directory


@pytest.fixture
def outcomes(tarball_install, tmp_path_factory):
    """Runs versions.c as a release compiles it. Gives each function's status, rows and error."""

    def compile_and_run(release, table, mode):
        directory = tmp_path_factory.mktemp("versions")
        headers = headers_of(release, tarball_install, directory / "include")
        code = CHECKOUT / "test/outside/programs/versions.c"
        program = tarball_install.compile(directory / "versions", f"-I{headers}", code)
        said = run(program, table.warehouse, FIXTURES / "../../backup-version-1.tar.gz", mode)
        lines = (line.split(" ", 3) for line in said.splitlines())
        found = {function: outcome for function, *outcome in lines}
        assert found.keys() == TAKERS.keys(), "versions.c must call each of these"
        return found

    return compile_and_run


def test_every_sized_struct_is_tried():
    assert set(TAKERS.values()) == MEMBERS.keys() - {*HANDED_BACK, *MADE_BY_THE_LIBRARY}
    assert len(MEMBERS) == CODE.count("uint32_t struct_size;")


@pytest.mark.parametrize("struct", sorted(OPTIONS))
def test_bit_n_gives_field_n(struct):
    """The library tells by this rule whether a struct is long enough for its bits."""
    before = CODE[: CODE.index(f"typedef struct {struct} {{")].rsplit(";", 1)[-1]
    bits = {int(bit, 16): name for name, bit in re.findall(r"#define (\w+) 0x(\w+)u", before)}
    fields = MEMBERS[struct][1:]
    assert [bit for bit in bits if bit < 1 << 24] == [1 << n for n in range(len(fields))]
    for n, field in enumerate(fields):
        name = re.fullmatch(r"\s*(?:int64_t |double |const char\s+\*)(\w+)", field)[1]
        assert bits[1 << n].endswith("_" + name.removesuffix("_ms").upper())


@pytest.mark.parametrize("release", [older, newer])
def test_a_program_of_another_release_runs_as_todays_does(release, outcomes, copy):
    table = copy("orders")
    todays = outcomes(MEMBERS.get, table, "plain")
    shutil.rmtree(table.path)
    table = copy("orders")
    assert outcomes(release, table, "plain") == todays
    for function, (status, _, error) in todays.items():
        assert status == ("not_found" if function in NEED_WATERMARKS else "ok"), (function, error)
    table.assert_expired(keeping=3)


def test_an_unknown_option_or_member_is_refused(outcomes, orders):
    for function, (status, _, error) in outcomes(newer, orders, "unknown").items():
        assert status == "invalid" and "unknown" in error, (function, error)
    orders.assert_untouched()


def test_an_option_that_is_set_beyond_the_structs_end_is_refused(outcomes, orders):
    for function, (status, _, error) in outcomes(older, orders, "cut").items():
        if TAKERS[function] in OPTIONS:
            assert status == "invalid" and re.search("struct_size|unknown", error), function
    orders.assert_untouched()


@pytest.mark.parametrize(("version", "status"), [("0.0.1", 0), ("99.0.0", 1)])
def test_a_plugin_of_an_older_release_runs_and_of_a_newer_is_refused(
    version, status, tarball_install, tmp_path
):
    headers = headers_of(newer if status else older, tarball_install, tmp_path / "include")
    common = headers / "paimonmaint/common.h"
    common.write_text(re.sub(r'(?<=PMAINT_VERSION ")[^"]*', version, common.read_text()))
    example = CHECKOUT / "examples/plugin/generate_n.c"
    plugin = tarball_install.compile(tmp_path / "p.so", "-shared", "-fPIC", f"-I{headers}", example)
    said = run(tarball_install.command, "generate_n", "--plugin", plugin, "--n", 8, status=status)
    assert ("compiled for release 99.0.0" if status else "7") in said
