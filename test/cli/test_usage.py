"""How the command reads its arguments."""

import re

import pytest
from support import FAILED, USAGE, paimonmaint

EXPIRE = "expire_snapshots"


def test_version_is_printed():
    assert re.fullmatch(r"paimonmaint \d+\.\d+\.\d+\n", paimonmaint("--version").stdout)


@pytest.mark.parametrize("word", ["--help", "-help", "-h", "help"])
def test_general_help_lists_the_actions(word):
    text = paimonmaint(word).stdout
    assert re.search(r"^  check_table +\w", text, re.MULTILINE)
    assert re.search(r"^  expire_snapshots +\w", text, re.MULTILINE)


@pytest.mark.parametrize(
    "words", [(EXPIRE, "--help"), ("help", EXPIRE), (EXPIRE, "stray", "--unknown", "-help")]
)
def test_an_actions_help_lists_its_own_and_the_shared_flags(words):
    text = paimonmaint(*words).stdout
    for flag in "--retain_max N", "--older_than TIME", "--dry_run", "--delete_imported", "--path":
        assert f"\n  {flag} " in text
    assert max(map(len, text.splitlines())) <= 80


def test_help_runs_nothing(orders):
    before = orders.state()
    assert "Usage" in orders.run(EXPIRE, "--help").stdout
    assert orders.state() == before


@pytest.mark.parametrize(
    "words, message",
    [
        ((), "must be an action"),
        (("--table", "t", EXPIRE), "must be an action"),
        (("expire_snapshot",), "did you mean 'expire_snapshots'?"),
        (("expire_snapshot", "--help"), "did you mean 'expire_snapshots'?"),
        ((EXPIRE,), "--table is missing"),
        ((EXPIRE, "db.t"), "no flag before it"),
        ((EXPIRE, "--warehouse", "w", "--table", "t"), "--database is missing"),
        ((EXPIRE, "--identifier", "db.t"), "--warehouse is missing"),
        ((EXPIRE, "--warehouse", "w", "--identifier", "t"), "database.table"),
        ((EXPIRE, "--identifier", "db.t", "--table", "t"), "cannot go with"),
        ((EXPIRE, "--path", "p", "--warehouse", "w"), "--path cannot go with --warehouse"),
        ((EXPIRE, "--path", "p", "--catalog_conf", "metastore=hive"), "options of a storage"),
        ((EXPIRE, "--path", "p", "--format", "xml"), "'xml' is not table, json or csv"),
    ],
)
def test_a_command_that_names_no_action_or_table_is_bad_usage(words, message, tmp_path):
    run = paimonmaint(*words, status=USAGE, cwd=tmp_path)
    assert message in run.stderr and "--help" in run.stderr
    assert run.stdout == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "flags, saying",
    [
        (("--max_delete", 5), "unknown argument 'max_delete'; did you mean 'max_deletes'?"),
        (("--dryrun",), "did you mean 'dry_run'?"),
        (("--warehose", "w"), "did you mean 'warehouse'?"),
        (("--dry_run", "maybe"), "'maybe'"),
        (("--dry_run", ""), "argument 'dry_run'"),
        (("--dry_run true",), "two words"),
        (("--retain_max",), "argument 'retain_max': it needs a value"),
        (("--retain_max", "1e3"), "'1e3' is not an integer"),
        (("--retain_max", 20, "--retain-max", 30), "more than once"),
        (("--older_than", "2024-07-01", "10:00"), "more than one value follows --older_than"),
        (("--older_than", "2024-02-30"), "2024-02-30"),
        (("--writer_grace", "-1h"), "argument 'writer_grace'"),
        (("--options", "snapshot.expire.limit"), "key=value"),
        (("--catalog_conf", "metastore"), "key=value"),
        (("--time_zone", "Mars/Olympus"), "Mars/Olympus"),
        (("--time_zone", ""), "argument 'time_zone': it needs a value"),
        (("--catalog_conf", ""), "argument 'catalog_conf': it needs a value"),
        (("--table_conf", ""), "argument 'table_conf': it needs a value"),
        (("--threads", 0), "at least 1"),
        (("--flink_conf", "parallelism.default"), "key=value"),
        (("--",), "name of a flag"),
    ],
)
def test_a_bad_flag_is_found_before_the_table_is_opened(orders, flags, saying):
    orders.refuses(EXPIRE, *flags, status=USAGE, saying=[saying])
    assert saying in paimonmaint(EXPIRE, *absent(orders), *flags, status=USAGE).stderr


def absent(table):
    return "--warehouse", table.warehouse / "absent", "--identifier", "db.t"


@pytest.mark.parametrize(
    "line",
    [
        "Expire-Snapshots --warehouse {w} --database db --table t --retain_min 3",
        "expire_snapshots -warehouse {w} -database db -table t -retain-min 3",
        "expire_snapshots --warehouse={w} --identifier=db.t --RETAIN_MIN=3",
        "expire_snapshots --warehouse file://{w}/ --table db.t --retain_min 3 --threads 1",
        "expire_snapshots --path {w}/db.db/t --retain_min 3 --force_start_flink_job false",
        "expire_snapshots --path db.db/t --retain_min 3 --older_than= --dry_run=false",
        "expire_snapshots --path db.db/t --options snapshot.num-retained.min=3,other=1",
        "expire_snapshots --path db.db/t --table-conf snapshot.num-retained.min=3",
        "expire_snapshots --catalog_conf warehouse={w} --warehouse no --table db.t --retain_min 3",
    ],
)
def test_each_spelling_does_the_same(orders, line):
    words = [word.format(w=orders.warehouse) for word in line.split()]
    paimonmaint(*words, cwd=orders.warehouse)
    assert orders.snapshot_ids() == [18, 19, 20]


@pytest.mark.parametrize(
    "flags", [("--dry_run",), ("--dry-run", "TRUE"), ("--dry_run=true",), ("-dry_run", "--verbose")]
)
def test_each_spelling_of_a_dry_run_changes_nothing(orders, flags):
    before = orders.state()
    assert orders.run(EXPIRE, *flags).stdout.endswith("\nDry run: nothing was changed.\n")
    assert orders.state() == before


def test_an_action_that_only_reads_accepts_a_dry_run(orders):
    assert orders.run("check_table", "--dry_run").stdout == orders.run("check_table").stdout


@pytest.mark.parametrize(
    "zone, time", [("UTC", "05:30"), ("Asia/Shanghai", "13:30"), ("-03:00", "02:30")]
)
def test_a_time_is_read_in_the_zone_even_if_that_is_given_later(orders, zone, time):
    flags = "--older_than", f"2024-07-01 {time}", "--time_zone", zone, "--dry_run"
    assert orders.json(EXPIRE, *flags).totals["cutoff"] == 1719811800000
    assert f"2024-07-01 {time}:00" in orders.run(EXPIRE, *flags).stdout


def test_another_metastore_is_refused_by_name(orders):
    orders.refuses(EXPIRE, "--catalog_conf", "metastore=jdbc", status=FAILED, saying=["jdbc"])


@pytest.mark.parametrize(
    "flags, status",
    [
        (("--catalog_conf", "s3.secret-key:hunter2"), USAGE),
        (("--catalog_conf", "s3.secret-key", "hunter2"), USAGE),
        (("--catalog_conf s3.secret-key=hunter2",), USAGE),
        (("--s3.secret-key=hunter2",), USAGE),
        (("--table_conf", "fs.oss.accessKeySecret hunter2"), USAGE),
        (("--dry_run", "s3.secret-key=hunter2"), USAGE),
        (("--catalog_conf", "warehouse=nowhere://me:hunter2@bucket/w"), USAGE),
        (("--dry_run", "s3://me:hunter2@bucket/w"), USAGE),
        (("--catalog_conf", "warehouse=hunter2", "--catalog_conf", "password = hunter2"), FAILED),
    ],
)
def test_a_secret_is_never_printed(orders, flags, status):
    run = orders.json(EXPIRE, *flags, status=status, cwd=orders.warehouse)
    assert "hunter2" not in run.stdout + run.stderr


def test_a_secret_that_holds_another_is_starred_in_full(orders):
    flags = ("--catalog_conf", "s3.access-key=minio", "--dry_run", "s3://me:minio-hunter2@bucket")
    run = orders.json(EXPIRE, *flags, status=USAGE)
    assert "s3://me:*************@bucket" in run.stderr and "hunter2" not in run.stdout
