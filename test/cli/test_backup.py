"""backup_table, restore_table and copy_files, on disk and through pipes."""

import io
import json
import os
import resource
import shutil
import subprocess
import tarfile

import pytest
from support import CHECKOUT, COMMAND, FAILED, USAGE, paimonmaint

VERSION_1 = CHECKOUT / "test/fixtures/backup-version-1.tar.gz"
NAMING_FLAGS = "warehouse", "database", "table", "catalog_conf"


def files_of(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths}


def restore(archive, warehouse, *flags, **options):
    names = ("--warehouse", warehouse, "--database", "db", "--table", "t")
    return paimonmaint("restore_table", "--archive", archive, *names, *flags, **options)


@pytest.fixture
def target(tmp_path):
    (tmp_path / "target").mkdir()
    return tmp_path / "target"


@pytest.mark.parametrize(
    ("name", "magic"),
    [("b.tar", b"backup.json"), ("b.tar.zst", b"\x28\xb5\x2f\xfd"), ("b.tgz", b"\x1f\x8b")],
)
def test_a_backup_restores_the_same_files(copy, tmp_path, target, name, magic):
    table, archive = copy("partition_types"), tmp_path / name
    before = table.files()

    totals = table.json("backup_table", "--archive", archive).totals
    verified = paimonmaint("restore_table", "--archive", archive, "--verify", "--format=json")
    restore(archive, target)

    assert archive.read_bytes().startswith(magic)
    assert files_of(target / "db.db/t") == table.files() == before
    assert (totals["files"], totals["bytes"]) == (len(before), sum(map(len, before.values())))
    assert verified.rows[0]["status"] == "verified" and verified.totals["files"] == len(before)


def test_gnu_tar_lists_and_extracts_an_archive(copy, tmp_path, target):
    table, archive = copy("partition_types"), tmp_path / "b.tar.gz"
    table.run("backup_table", "--archive", archive)

    listed = subprocess.run(["tar", "-tf", archive], capture_output=True, check=True)
    subprocess.run(["tar", "-xf", archive, "-C", target], check=True)

    assert listed.stderr == b"" and listed.stdout.endswith(b"checksums/000001\nseal\n")
    assert files_of(target / "table") == table.files()


def test_a_pipe_carries_only_the_archive(orders, target):
    backup = [COMMAND, "backup_table", *orders.flags, "--archive=-", "--format=json"]
    with subprocess.Popen(backup, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as source:
        restore("-", target, stdin=source.stdout)
        assert json.load(source.stderr)["rows"][0]["snapshots"] == 20
    assert source.returncode == 0
    assert files_of(target / "db.db/t") == orders.files()


def test_a_pipe_that_closes_fails_the_backup_and_leaves_no_pin(orders):
    before = orders.files(), orders.directories()
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        run = orders.run("backup_table", "--archive=-", stdout=pipe, status=FAILED)
    assert "Broken pipe" in run.stderr
    assert (orders.files(), orders.directories()) == before


def test_an_archive_of_version_1_is_restored(target):
    restore(VERSION_1, target)

    with tarfile.open(VERSION_1) as tar:
        members = (it for it in tar if it.name.startswith("table/"))
        stored = {it.name.removeprefix("table/"): tar.extractfile(it).read() for it in members}
    assert len(stored) == 65 and files_of(target / "db.db/t") == stored
    assert paimonmaint("check_table", "--path", target / "db.db/t", "--format=json").rows == []


def entry(name, content=b"x", **fields):
    header = tarfile.TarInfo(name)
    header.size = len(content)
    for field, value in fields.items():
        setattr(header, field, value)
    return header, content


def repacked(change):
    """The entries of the stored archive, as `change` leaves their list."""
    with tarfile.open(VERSION_1) as tar:
        entries = [(it, tar.extractfile(it).read()) for it in tar]
    change(entries)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for header, content in entries:
            tar.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def assert_refused(archive, tmp_path, target, saying):
    """From a pipe, from a file and by --verify; and nothing is written anywhere."""
    file = tmp_path / "bad.tar"
    file.write_bytes(archive)
    for run in (
        restore("-", target, input=archive, status=FAILED),
        restore(file, target, status=FAILED),
        paimonmaint("restore_table", "--archive", file, "--verify", status=FAILED),
    ):
        assert saying in run.stderr
    assert sorted(tmp_path.rglob("*")) == [file, target]


@pytest.mark.parametrize(
    "name",
    [
        *("../x", "table/../x", "table/../../bucket-0/x", "table/bucket-0/../../bucket-0/x"),
        *("{tmp}/bucket-0/x", "table/{tmp}/bucket-0/x", "table/file://{tmp}/bucket-0/x"),
        *(
            "table/tag/tag-a/../../../x",
            "table/./bucket-0/x",
            "table/bucket-0/..",
            "checksums/../x",
        ),
        *("table/.paimonmaint/journal-1", "table/.paimonmaint/bucket-0/x", "table/notes.txt"),
    ],
)
def test_a_name_that_has_no_place_in_a_table_is_refused(tmp_path, target, name):
    archive = repacked(lambda entries: entries.insert(5, entry(name.format(tmp=tmp_path))))
    assert_refused(archive, tmp_path, target, "has no place inside a table")


@pytest.mark.parametrize(
    "kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.DIRTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE]
)
def test_an_entry_that_is_no_file_is_refused(tmp_path, target, kind):
    link = entry("table/bucket-9/x", b"", type=kind, linkname=str(tmp_path))
    archive = repacked(lambda entries: entries.insert(5, link))
    assert_refused(archive, tmp_path, target, "is not a plain file")


@pytest.mark.parametrize(
    ("name", "size", "saying"),
    [
        ("checksums/000001", (16 << 20) + 1, "'checksums/000001' is too large"),
        ("table/schema/schema-0", (1 << 30) + 1, "roots and schemas are too large"),
    ],
)
def test_an_entry_beyond_its_limit_is_refused_by_its_header(tmp_path, target, name, size, saying):
    with tarfile.open(VERSION_1) as tar:
        label = tar.next()
        start = label.tobuf() + tar.extractfile(label).read().ljust(tarfile.BLOCKSIZE, b"\0")
    header, _ = entry(name, size=size)
    assert_refused(start + header.tobuf(), tmp_path, target, saying)


def test_a_zstandard_window_beyond_128_mib_is_refused(tmp_path, target):
    frame_with_window_of_256_mib = b"\x28\xb5\x2f\xfd\x00\x90" + bytes(100)
    assert_refused(frame_with_window_of_256_mib, tmp_path, target, "too much memory")


def garble(entries):
    header, content = entries[3]
    entries[3] = header, bytes(len(content))


def raise_version(entries):
    entries[0] = entry("backup.json", entries[0][1].replace(b'"version": 1', b'"version": 2'))


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        (lambda entries: entries.insert(4, entries[3]), "is repeated or out of order"),
        (lambda entries: entries.insert(9, entries[3]), "is repeated or out of order"),
        (lambda entries: entries.insert(-2, entries[3]), "is repeated or out of order"),
        (lambda entries: entries.pop(-3), "lacks a file"),
        (lambda entries: entries.pop(), "cut off before its seal"),
        (lambda entries: entries.append(entry("table/tag/tag-z")), "goes on after its seal"),
        (lambda entries: entries.pop(0), "it is no backup"),
        (garble, ".avro does not match its checksum"),
        (raise_version, "version 2, which needs a later release"),
    ],
)
def test_an_altered_archive_is_refused(tmp_path, target, change, saying):
    assert_refused(repacked(change), tmp_path, target, saying)


@pytest.mark.parametrize("link", ["manifest", "branch/branch-b"])
def test_nothing_is_written_through_a_link_in_the_target(orders, tmp_path, target, link):
    elsewhere, path = tmp_path / "elsewhere", target / "db.db/t" / link
    elsewhere.mkdir()
    path.parent.mkdir(parents=True)
    path.symlink_to(elsewhere)

    for run in (
        restore(VERSION_1, target, status=FAILED),
        orders.run(
            "copy_files", "--target_warehouse", target, "--target_table", "t", status=FAILED
        ),
    ):
        assert f"it holds the link {path}" in run.stderr
    assert files_of(target) == files_of(elsewhere) == {}


def test_managed_blobs_are_copied_but_move_only_with_consent(copy, tmp_path, target):
    table, archive = copy("blobs"), tmp_path / "b.tar"

    assert "by their whole path" in table.run("backup_table", "--archive", archive).stderr
    assert "--share_blobs" in restore(archive, target, status=FAILED).stderr
    assert not list(target.iterdir())
    assert "reads its blobs from" in restore(archive, target, "--share_blobs").stderr

    restored = files_of(target / "db.db/t")
    assert restored == table.files() and any(it.endswith(".managed.blob") for it in restored)


def test_a_large_file_passes_in_pieces(copy, tmp_path, target):
    """No size is recorded for an extra file, so one can be made larger than the memory allowed."""
    table, archive, size = copy("sidecars"), tmp_path / "b.tar.zst", 300 << 20
    large = next(table.path.glob("bucket-0/*.index"))
    with large.open("ab") as file:
        file.truncate(size - 3)
        file.write(b"end")
    sanitized = b"__asan_init" in open(COMMAND, "rb").read()  # noqa: SIM115

    def limit():
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    table.run("backup_table", "--archive", archive, "--threads=2", preexec_fn=limit)
    restore(archive, target, "--threads=2", preexec_fn=limit)

    with (target / "db.db/t" / large.relative_to(table.path)).open("rb") as file:
        file.seek(size - 4)
        assert file.read() == b"\0end"
    shutil.rmtree(target)


def test_copy_files_takes_javas_flags(orders, copy, tmp_path):
    append, elsewhere = copy("append", "u"), tmp_path / "elsewhere"
    conf = ("--catalog_conf", "list=a,b", "--target_catalog_conf", f"warehouse={elsewhere}")
    names = ("--target_database", "new", "--target_table", "renamed")

    orders.run("copy_files", *conf, *names, "--parallelism", 4)
    paimonmaint("copy_files", "--warehouse", orders.warehouse, "--target_warehouse", elsewhere)

    assert (
        files_of(elsewhere / "new.db/renamed") == files_of(elsewhere / "db.db/t") == orders.files()
    )
    assert files_of(elsewhere / "db.db/u") == append.files()
    again = orders.run("copy_files", "--target_warehouse", elsewhere, status=FAILED)
    assert "never overwritten" in again.stderr


def test_the_target_table_can_name_its_database(orders, tmp_path):
    orders.run("copy_files", "--target_warehouse", tmp_path / "w", "--target_table", "new.u")
    assert files_of(tmp_path / "w/new.db/u") == orders.files()


@pytest.mark.parametrize(
    ("action", "flag"),
    [("restore_table", flag) for flag in (*NAMING_FLAGS, "path")]
    + [("copy_files", side + flag) for side in ("", "target_") for flag in NAMING_FLAGS]
    + [("copy_files", "tag")],
)
def test_an_empty_name_is_refused(orders, tmp_path, action, flag):
    other = "archive" if action == "restore_table" else "target_warehouse"
    flags = {"warehouse": orders.warehouse, other: tmp_path / "other", flag: ""}
    run = paimonmaint(action, *(f"--{key}={value}" for key, value in flags.items()), status=USAGE)
    assert f"argument '{flag}': it needs a value" in run.stderr
    assert list(tmp_path.iterdir()) == [orders.warehouse]


def test_only_a_positional_call_takes_an_empty_table_for_every_one(orders, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    sql = "sql", "--warehouse", orders.warehouse
    named = f"CALL sys.copy_files(`table` => '', target_warehouse => '{elsewhere}')"

    assert "it needs a value" in paimonmaint(*sql, named, status=USAGE).stderr
    paimonmaint(*sql, f"CALL sys.copy_files('', '', '', '', '{elsewhere}', '', '', '')")

    assert files_of(elsewhere / "db.db/t") == orders.files()


def test_all_three_are_procedures(orders, tmp_path):
    archive, elsewhere = tmp_path / "b.tar", tmp_path / "elsewhere"
    script = f"""
        CALL sys.backup_table(`table` => 'db.t', archive => '{archive}', tag => 'first-day');
        CALL sys.restore_table('db.first', '{archive}');
        CALL sys.copy_files('', 'db', 'first', '', '{elsewhere}', 'db', 'second', '', 2)"""

    paimonmaint("sql", "--warehouse", orders.warehouse, script)

    copied = files_of(elsewhere / "db.db/second")
    assert copied == files_of(orders.warehouse / "db.db/first")
    assert copied["snapshot/LATEST"] == b"4"


def test_the_audit_log_tells_of_the_pin_and_the_new_table(orders, tmp_path, target):
    archive, log = tmp_path / "b.tar", tmp_path / "log"

    orders.run("backup_table", "--archive", archive, "--audit_log", log)
    restore(archive, target, "--audit_log", log)

    lines = [json.loads(it) for file in log.iterdir() for it in file.read_text().splitlines()]
    told = {(line["action"], line["kind"]) for line in lines if "action" in line}
    assert told == {
        ("create", "archive"),
        ("create", "tag"),
        ("delete", "tag"),
        ("create", "table"),
    }


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("backup_table --archive a --snapshot 1 --tag x", "only one of"),
        ("backup_table --archive a --compression lz4", "not none, zstd or gzip"),
        ("restore_table --archive a --path p", "path cannot go with"),
        ("copy_files", "'target_warehouse' is missing"),
        ("copy_files --target_warehouse w --target_table ../x", "must not hold a '/'"),
        ("copy_files --target_warehouse w --target_catalog_conf hush", "the form key=value"),
    ],
)
def test_bad_usage_changes_nothing(orders, tmp_path, words, saying):
    before = orders.state()
    assert saying in orders.run(*words.split(), cwd=tmp_path, status=USAGE).stderr
    assert orders.state() == before and list(tmp_path.iterdir()) == [orders.warehouse]
