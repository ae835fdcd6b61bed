"""Lake tables by their Fluss names, from the command line."""

import shlex
import signal
import subprocess
import sys

import pytest
from support import CHECKOUT, COMMAND, FAILED, KEEP_ONE, USAGE, paimonmaint
from test_lake import tier

sys.path.append(str(CHECKOUT / "test/servers"))

from fluss_stand_in import HELLO, SNAPSHOT, fluss_stand_in  # noqa: F401

SASL = "client.security.sasl"


def conf(*pairs):
    return [word for pair in pairs for word in ("--catalog_conf", pair)]


def login(password):
    return conf(
        "client.security.protocol=SASL", f"{SASL}.username=admin", f"{SASL}.password={password}"
    )


@pytest.fixture
def fluss(fluss_stand_in, orders):  # noqa: F811
    """The stand-in, through which `orders` is now named."""
    fluss_stand_in.flags = conf("type=fluss", f"bootstrap.servers={fluss_stand_in.address}")
    orders.flags = (*fluss_stand_in.flags, "--database", "db", "--table", "t$lake")
    if "no protobuf-c" in orders.run("rollback_to", "--version", 1, status=FAILED).stderr:
        pytest.skip("this build has no protobuf-c")
    return fluss_stand_in


def test_expiry_needs_no_warehouse_and_names_fluss(orders, fluss):
    assert "Fluss union reads" in orders.run("expire_snapshots", *KEEP_ONE).stdout
    assert orders.snapshot_ids() == [17, 18, 19, 20]
    orders.refuses("rollback_to", "--version", 17, status=FAILED, saying=["Fluss tiering"])


def test_a_look_at_every_table_needs_only_the_catalog(fluss):
    run = paimonmaint("health", *fluss.flags, "--format", "json", status=None)
    assert run.totals["tables"] == 1


def test_sql_reads_the_lake(fluss):
    query = "SELECT count(*) AS n FROM db.`t$lake$snapshots`"
    assert paimonmaint("sql", *fluss.flags, "--format", "json", query).rows == [{"n": 20}]


def test_a_path_cannot_go_with_fluss(orders, fluss):
    run = paimonmaint("expire_snapshots", "--path", orders.path, *fluss.flags, status=USAGE)
    assert "--path cannot go with --catalog_conf type" in run.stderr


def test_servers_without_the_type_are_explained(fluss):
    run = paimonmaint("health", *conf(f"bootstrap.servers={fluss.address}"), status=USAGE)
    assert "type=fluss" in run.stderr


def test_a_silent_fluss_stops_the_run(orders, fluss):
    fluss.silent_at = SNAPSHOT
    flags = *KEEP_ONE, *conf("client.request-timeout=300ms")
    orders.refuses("expire_snapshots", *flags, status=FAILED, saying=[fluss.address, "300 ms"])


@pytest.mark.parametrize("request_key", [HELLO, SNAPSHOT])
def test_ctrl_c_ends_the_wait(orders, fluss, request_key):
    fluss.silent_at, before = request_key, orders.state()
    patience = conf("client.connect-timeout=1h", "client.request-timeout=1h")
    words = [COMMAND, "expire_snapshots", *orders.flags, *patience]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        assert fluss.is_waited_for.wait(30)
        run.send_signal(signal.SIGINT)
        assert "cancelled" in run.communicate(timeout=30)[1]
    assert (run.returncode, orders.state()) == (FAILED, before)


def test_the_password_is_neither_shown_nor_audited(orders, fluss, tmp_path):
    trail = tmp_path / "trail"
    runs = [
        orders.run("expire_snapshots", *login("hunter2"), "--audit_log", trail),
        orders.run("expire_snapshots", *login("hunter3"), status=FAILED),
        paimonmaint("sql", *fluss.flags, *login("hunter2"), "SELECT * FROM sys.catalog_options"),
    ]
    written = [path.read_text() for path in trail.rglob("*") if path.is_file()]
    assert written and "cannot log in as 'admin'" in runs[1].stderr and SASL in runs[2].stdout
    assert "hunter" not in "".join(written + [run.stdout + run.stderr for run in runs])


def test_a_job_on_flink_gets_the_lakes_catalog_and_only_the_users_cluster(
    orders, fluss, monkeypatch
):
    monkeypatch.setenv("PAIMONMAINT_FLINK_ADDRESS", "ours.invalid:8081")
    monkeypatch.delenv("PAIMONMAINT_FLINK_JAR", raising=False)
    orders.path.rename(orders.path.with_name("renamed"))
    served = {"address": "theirs.invalid:8081", "jar": "/theirs.jar", "conf.theirs": "1"}
    fluss.more_of_lake = {f"paimon.flink.{key}": value for key, value in served.items()}
    fluss.more_of_lake["table-name"] = "renamed"

    run = orders.json("compact", *login("hunter2"), *conf("flink.conf.ours=1"), "--dry_run")
    assert run.totals["cluster"] == "ours.invalid:8081" and "theirs" not in run.stdout
    assert [f"{row['name']} {row['value']}" for row in run.rows if row["kind"] != "job"] == [
        "--database db",
        "--table renamed",
        f"--catalog_conf warehouse=file://{orders.warehouse}",
        "--table_conf snapshot.expire.limit=0",
        "flink_conf execution.runtime-mode=BATCH",
        "flink_conf ours=1",
    ]
    run = paimonmaint("compact_database", *fluss.flags, "--dry_run", status=USAGE)
    assert "give the warehouse of its lake" in run.stderr


def sent_to_flink(table, *flags):
    rows = table.json("compact", *flags, "--dry_run").rows
    return {row["value"].split("=")[0] for row in rows if row["name"] == "--catalog_conf"}


@pytest.mark.parametrize(
    ("served", "given"),
    [
        ("s3.endpoint", "fs.s3a.endpoint"),
        ("s3.bucket.lake.endpoint", "paimon.s3.endpoint"),
        ("s3.path-style-access", "s3.path.style.access"),
        ("hadoop.dfs.nameservices", "dfs.nameservices"),
    ],
)
def test_an_option_of_the_user_wins_in_any_spelling(orders, fluss, served, given):
    fluss.more_of_lake = {f"paimon.{served}": "true", "paimon.s3.endpoint.region": "r"}
    always = {"warehouse", "s3.endpoint.region"}
    assert sent_to_flink(orders) == {*always, served}
    assert sent_to_flink(orders, *conf(f"{given}=true")) == {*always, given.removeprefix("paimon.")}


def test_fluss_does_not_say_who_we_are(orders, fluss):
    served = {
        "s3.aws.credentials.provider": "anonymous",
        "fs.s3a.assumed.role.sts.endpoint": "theirs.invalid",
        "s3.session.token": "theirs",
        "hadoop.hdfs.user": "hdfs",
    }
    fluss.more_of_lake = {f"paimon.{key}": value for key, value in served.items()}
    assert sent_to_flink(orders) == {"warehouse"}

    fluss.more_of_lake = {"paimon.fs.defaultFS": "hdfs://${env.SECRET}.invalid"}
    orders.refuses("compact", "--dry_run", status=FAILED, saying=["'paimon.fs.defaultFS'"])
    assert "fs.defaultFS" in sent_to_flink(orders, *conf("paimon.fs.defaultFS=hdfs://a.invalid"))


@pytest.mark.parametrize(
    "words",
    [
        ("maintain", "--table_conf", "partition.expiration-time=1d"),
        ("vacuum_table", "--expire_snapshots", "false"),
        ("remove_orphan_files",),
        ("drop_partition", "--partition", "dt=2024-07-01"),
        ("delete_tag", "--tag_name", "first-day"),
        ("delete_branch", "--branch_name", "b"),
        ("reset_consumer", "--consumer_id", "c"),
    ],
    ids=lambda words: words[0],
)
def test_no_action_deletes_without_an_answer_that_fits_the_table(orders, fluss, words):
    orders.run("create_branch", "--branch_name", "b")
    orders.run("reset_consumer", "--consumer_id", "c", "--next_snapshot", 20)
    (orders.path / "manifest/manifest-cc05e589-abe6-4f62-9560-32643c538b2e-0").write_text("")
    before = orders.aged().files()

    fluss.failing_at = SNAPSHOT
    assert "error 48" in orders.run(*words, status=FAILED).stderr
    fluss.failing_at, fluss.latest = None, 21
    assert "has not reached" in orders.run(*words, status=FAILED).stderr
    assert orders.files() == before
    fluss.latest = 18
    orders.run(*words)
    assert orders.files() != before


def test_a_suggested_command_reaches_the_same_lake(orders, fluss, tmp_path):
    fluss.warehouse = tmp_path / "elsewhere"
    flags = *conf(f"paimon.warehouse={orders.warehouse}"), *login("hunter2"), "--snapshot", 20
    run = orders.json("check_erasure", *flags, status=None)
    (command,) = [row["command"] for row in run.rows if row["path"] == "tag/tag-first-day"]
    paimonmaint(*shlex.split(command)[1:])
    assert "tag/tag-first-day" not in orders.files() and "hunter2" not in run.stdout


def test_a_pin_that_fluss_and_the_files_both_tell_of_is_named_once(orders, fluss):
    fluss.latest = 17
    rows = tier(orders, 17).json("check_erasure", "--snapshot", 20, status=None).rows
    assert [row["reason"] for row in rows if row["holder"] == "catalog"] == [
        "catalog 'Fluss tiering' pins snapshot 17",
        "catalog 'Fluss union reads' pins snapshot 17",
    ]
