"""The hand-off to Flink: dry runs, refusals, and a mock that injects faults. See also check-flink."""

import io
import json
import signal
import subprocess
import sys
import threading
import zipfile

import pytest
from support import CHECKOUT, COMMAND, FAILED, USAGE, paimonmaint

sys.path.append(str(CHECKOUT / "test/servers"))

from loopback import Reply, Server

FORCED = ("--force_start_flink_job", "true")
MERGE = ("merge_into", "--source_table", "db.s", "--on", "1 = 1", "--matched_upsert_set", "*")
LACKS_HTTP = "no HTTP client"


def reply(code, **fields):
    return Reply(code, json.dumps(fields).encode())


def thrown(cause, status=400):
    return reply(status, errors=[f"Outer: failed\n\tat a.B\nCaused by: {cause}\n\tat c.D\n"])


class Mock(Server):
    """A JobManager whose job succeeds, but for the `faults`: a reply or a function for each step."""

    def __init__(self):
        super().__init__(self.respond)
        self.faults, self.steps = {}, []
        self.jar = self.run = None

    def respond(self, request):
        step = request.target.split("?")[0].rsplit("/", 1)[1]
        step = {"DELETE": "delete", "PATCH": "cancel"}.get(request.method, step)
        self.steps.append(step)
        if step == "upload":
            self.jar = "1_" + request.body.split(b'filename="')[1].split(b'"')[0].decode()
        elif step == "run":
            self.run = json.loads(request.body)
        answer = self.faults[step] if step in self.faults else self.usual(step)
        return answer() if callable(answer) else answer

    def usual(self, step):
        return {
            "config": lambda: reply(200, **{"flink-version": "2.2.0"}),
            "upload": lambda: reply(200, filename=f"/tmp/{self.jar}"),
            "jars": lambda: reply(200, files=[{"id": "2_other.jar"}, {"id": self.jar}]),
            "execution-result": lambda: self.ended("SUCCEEDED"),
        }.get(step, reply(200))

    def ended(self, status, **more):
        result = {"id": self.run["jobId"], "application-status": status, **more}
        return reply(200, status={"id": "COMPLETED"}, **{"job-execution-result": result})


RUNNING = reply(200, status={"id": "IN_PROGRESS"})
NO_SUCH_JOB = reply(404, errors=["NotFoundException"])


@pytest.fixture(autouse=True)
def mock(monkeypatch):
    monkeypatch.delenv("PAIMONMAINT_FLINK_JAR", raising=False)
    with Mock() as server:
        monkeypatch.setenv("PAIMONMAINT_FLINK_ADDRESS", server.url)
        yield server


@pytest.fixture
def online(mock, orders):
    """The mock, for a test that sends requests."""
    mock.faults["config"] = reply(200)
    if LACKS_HTTP in orders.run("compact", status=FAILED).stderr:
        pytest.skip("this build has no libcurl")
    mock.faults.clear()
    mock.steps.clear()
    return mock


def sent(run):
    """The command line that a report shows, without the catalog's options."""
    rows = [row for row in run.rows if row["kind"] == "argument"]
    return " ".join(f"{row['name']} {row['value']}" for row in rows if "=file:" not in row["value"])


def call(table, statement, *flags, **options):
    words = ("--warehouse", table.warehouse, "--format", "json", *flags, f"CALL sys.{statement}")
    return paimonmaint("sql", *words, **options)


T = "--database db --table t"
LOCALLY = "--force_start_flink_job true"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("compact", "--partition", "dt = 1; dt=2"), f"{T} --partition dt=1 --partition dt=2"),
        (
            ("compact", "--options", "a=1,b=2", "--max_files", "none"),
            f"{T} --table_conf a=1 --table_conf b=2",
        ),
        (("compact", "--partition_idle_time", "1 min"), f"{T} --partition_idle_time 60000 ms"),
        (
            ("rewrite_file_index", "--partition", "dt=1", "--partition", "dt=2"),
            "--identifier db.t --partitions dt=1;dt=2",
        ),
        (
            ("delete", "--where", "x", "--source_sql", "use a; /* ; */ USE `b;`;"),
            f"{T} --where x --source_sql use a --source_sql USE `b;`",
        ),
        (
            ("compact_manifest", "--manifest_sort_partition_field", "dt", *FORCED),
            f"{T} --manifest_sort.partition_field dt {LOCALLY}",
        ),
        (("rollback_to", "--snapshot_id", 3, *FORCED), f"{T} --version 3 {LOCALLY}"),
        (
            (
                "expire_tags",
                "--older_than",
                "2024-07-01T10:00:00Z",
                "--time_zone",
                "+08:00",
                *FORCED,
            ),
            f"{T} --older_than 2024-07-01 18:00:00.000 {LOCALLY}",
        ),
    ],
)
def test_a_dry_run_prints_the_job_and_submits_nothing(orders, mock, words, expected):
    before = orders.state()
    run = orders.json(*words, "--dry_run")
    assert sent(run) == expected
    assert (run.totals["dry_run"], run.totals["job_id"]) == (True, None)
    assert (mock.steps, orders.state()) == ([], before)


HIVE = "--source_type hive"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("compact('db.t', '', '', '', 'a=1', 'dt > 1')", f"{T} --where dt > 1 --table_conf a=1"),
        (
            "compact(table => 'db.t', partitions => 'dt=1', order_strategy => 'none')",
            f"{T} --partition dt=1",
        ),
        (
            "compact_database(including_databases => 'db', table_options => 'a=1')",
            "--including_databases db --table_conf a=1",
        ),
        (
            "rescale(table => 'db.t', bucket_num => 4, partitions => 'dt=1')",
            f"{T} --bucket_num 4 --partition dt=1",
        ),
        (
            "merge_into('db.t', '', '', 'db.s', 'c', '', '', '', '', 'gone')",
            f"{T} --source_table db.s --on c --matched_delete_condition gone --merge_actions matched-delete",
        ),
        (
            "migrate_table('hive', 'db.h', '', 'a=1', 2)",
            f"{HIVE} --table db.h --parallelism 2 --options a=1 {LOCALLY}",
        ),
        (
            "migrate_database(source_type => 'hive', database => 'h', options_map => map('a', '1'))",
            f"{HIVE} --database h --options a=1 {LOCALLY}",
        ),
        ("delete_tag('db.t', 'v1')", f"{T} --tag_name v1 {LOCALLY}"),
    ],
)
def test_call_becomes_the_actions_flags(orders, online, statement, expected):
    (row,) = call(orders, statement, *FORCED).rows
    action, *words = online.run["programArgsList"]
    at = words.index("--catalog_conf")
    assert words[at + 1] == f"warehouse=file://{orders.warehouse}"
    assert (action, " ".join(words[:at] + words[at + 2 :])) == (statement.split("(")[0], expected)
    assert row == {"result": f"JobID={online.run['jobId']}"}


def test_a_catalog_that_only_java_has_is_passed_on(orders):
    flags = ("--warehouse", orders.warehouse, "--catalog_conf", "metastore=hive", "--dry_run")
    words = ("migrate_table", *HIVE.split(), "--table", "db.h", *flags, "--format", "json")
    assert "--catalog_conf metastore=hive" in sent(paimonmaint(*words))


def test_a_forced_repair_is_javas():
    catalog = "--catalog_conf metastore=hive --catalog_conf uri=thrift://127.0.0.1:1"
    words = ("repair", "--table", "db.t", *FORCED, "--dry_run", "--format", "json")
    line = sent(paimonmaint(*words, *catalog.split()))
    assert line == f"{catalog} --identifier db.t {LOCALLY}"
    assert "needs a catalog" in paimonmaint(*words, status=USAGE).stderr


def test_a_path_becomes_a_name_or_is_refused(orders, tmp_path):
    flags = ("--dry_run", "--format", "json", "--flink_address", "flink.invalid:8081")
    run = paimonmaint("compact", "--path", "db.db/t", *flags, cwd=orders.warehouse)
    assert sent(run) == T and f"warehouse=file://{orders.warehouse}" in run.stdout
    assert "every machine of the cluster" in run.stderr
    moved = orders.path.rename(tmp_path / "elsewhere")
    assert "<database>.db" in paimonmaint("compact", "--path", moved, *flags, status=USAGE).stderr


def test_a_list_of_tables_is_sent_without_its_spaces(orders):
    flags = ("--warehouse", orders.warehouse, "--dry_run", "--format", "json")
    run = paimonmaint("clone", "--excluded_tables", "db.a, db.b", *flags)
    assert sent(run) == "--excluded_tables db.a,db.b"


def test_a_database_with_a_dot_is_refused_where_java_would_cut_it_there(orders):
    moved = orders.path.parent.rename(orders.warehouse / "a.b.db") / "t"
    run = paimonmaint("expire_snapshots", "--path", moved, *FORCED, "--dry_run", status=FAILED)
    assert "with a dot" in run.stderr


def test_a_flag_beats_a_catalog_option_which_beats_the_environment(orders, mock):
    def cluster(*flags):
        return orders.json("compact", "--dry_run", *flags).totals["cluster"]

    option = ("--catalog_conf", "flink.address=option.invalid:1")
    assert f"http://{cluster()}" == mock.url
    assert cluster(*option) == "option.invalid:1"
    assert cluster(*option, "--flink_address", "https://u:p@flag.invalid/x/") == "flag.invalid"


def test_without_a_cluster_the_error_says_what_to_set(orders, online, monkeypatch):
    monkeypatch.delenv("PAIMONMAINT_FLINK_ADDRESS")
    saying = ["--flink_address", "flink.address", "PAIMONMAINT_FLINK_ADDRESS"]
    orders.refuses("compact", status=USAGE, saying=saying)
    orders.refuses("expire_snapshots", *FORCED, status=USAGE, saying=saying)
    assert online.steps == []


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (("delete", "--where=--help"), "as a flag"),
        (("compact", "--table_conf=-help=1"), "as a flag"),
        (("create_tag", "--tag=-HELP", *FORCED), "as a flag"),
        (("compact", "--where", ""), "needs a value"),
        (("clear_consumers", "--including_consumers", " ", *FORCED), "is blank"),
        (("clone", "--included_tables", ","), "database.table"),
        (("compact", "--partition", ";"), "at least one"),
        (("compact", "--partition", "day=1"), "not a partition key"),
        (("compact", "--partition", "dt=1", "--where", "x"), "not both"),
        (("compact", "--order_by", "id"), "go together"),
        (("compact", "--table_conf", "path=/other"), "'path'"),
        (("compact", "--catalog_conf", "flink.adress=x"), "flink.address"),
        (("compact", "--flink_conf", "$internal.pipeline.job-id=1"), "not for users"),
        (("compact", "--flink_address", "ftp://x"), "must have the form"),
        (("rescale", "--partition", "dt=1;dt=2"), "one partition"),
        (("rescale", "--options", "a=1"), "table option 'a'"),
        ((*MERGE, "--merge_actions", "matched-delete"), "no effect"),
        ((*MERGE, "--merge_actions", "matched-upsert,upsert"), "unknown merge action"),
        (("expire_snapshots", "--writer_grace", 0, *FORCED), "no 'writer_grace'"),
        (("expire_snapshots", "--options", "maintenance.writer-grace=0", *FORCED), "writer-grace"),
        (("rollback_to", "--version", 3, "--expected_latest", 20, *FORCED), "no 'expected_latest'"),
        (("rollback_to", "--tag", 20240101, *FORCED), "for a snapshot"),
        (("delete_branch", "--branch", "dev, Main", *FORCED), "main branch"),
        (("delete_branch", "--branch", "dev,", *FORCED), "blank"),
        (("delete_tag", "--tag", "../snapshot/x", *FORCED), "out of its folder"),
    ],
)
def test_what_java_would_misread_or_ignore_is_refused(orders, mock, words, saying):
    orders.refuses(*words, status=USAGE, saying=[saying])
    assert mock.steps == []


@pytest.mark.parametrize("place", [(), FORCED])
def test_an_unset_variable_deletes_no_consumer(orders, mock, place):
    orders.run("reset_consumer", "--consumer_id", "c", "--next_snapshot", 20)
    for words in (
        ("clear_consumers", "--including_consumers", ""),
        ("clear_consumers", "--excluding_consumers", ""),
        ("reset_consumer", "--consumer_id", "c", "--next_snapshot", ""),
    ):
        orders.refuses(*words, *place, status=USAGE, saying=["needs a value"])
    call(orders, "clear_consumers('db.t', '', 'c')", *place, "--dry_run")
    assert mock.steps == []


def test_help_is_answered_here(orders, mock):
    assert "--partition" in orders.run("compact", "--where", "--help").stdout
    assert mock.steps == []


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO t VALUES (1)",
        "/* CREATE VIEW */ iNsErT INTO t VALUES (1)",
        "-- CREATE VIEW v\rINSERT INTO t VALUES (1)",
        "USE db; insert overwrite t SELECT 1",
        "EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1); END",
        "CREATE TABLE c WITH ('a' = ')') as SELECT 1",
        "CREATE TABLE c/**/AS(SELECT 1)",
        "CREATE TABLE c // (\n AS SELECT 1",
        "CREATE TABLE c /*+ ( */ AS SELECT 1",
        "CREATE TABLE c COMMENT E'\\'' AS SELECT E'\\''",
        "CREATE OR REPLACE TABLE c (a INT)",
        "CREATE MATERIALIZED TABLE c AS SELECT 1",
        "CALL sys.purge_files('db.t')",
        "DROP TABLE t",
        "ALTER TABLE t RESET ('maintenance.freeze')",
        "SELECT 1",
    ],
)
def test_source_sql_that_could_run_or_destroy_something_is_never_sent(orders, mock, statement):
    for words in (MERGE, ("delete", "--where", "x")):
        orders.refuses(*words, f"--source_sql={statement}", status=FAILED, saying=["is not sent"])
    assert mock.steps == []


def test_a_computed_column_is_no_query(orders):
    statement = "CREATE TEMPORARY TABLE s (a INT, b AS a + 1) WITH ('x' = 'AS')"
    assert statement in sent(orders.json(*MERGE, "--source_sql", statement, "--dry_run"))


@pytest.mark.parametrize(
    "line",
    [
        "compact --table db.t",
        "compact --table db.t --dry_run",
        "create_tag --table db.t --tag x --force_start_flink_job",
        "compact_database",
        "compact_database --including_databases d. --including_tables db.t --mode combined",
        "clone --clone_from paimon --table db.t --target_table db.new",
        "clone --clone_from paimon --table db.free --target_table db.t",
        "clone --database hive --target_database db",
        "copy_files --table db.free --target_table db.t --force_start_flink_job",
        "migrate_table --source_type hive --table db.t --catalog_conf metastore=hive",
        "migrate_database --source_type hive --database db",
    ],
)
def test_a_frozen_table_is_refused_first(orders, copy, monkeypatch, line):
    monkeypatch.delenv("PAIMONMAINT_FLINK_ADDRESS")
    copy("codec_null", "free")
    orders.store_option("maintenance.freeze", "case 17")
    run = paimonmaint(*line.split(), "--warehouse", orders.warehouse, status=FAILED)
    assert "case 17" in run.stderr


def test_compact_database_minds_only_the_tables_that_it_would_touch(orders):
    orders.store_option("maintenance.freeze", "case 17")
    for flags in (("--including_databases", "d"), ("--excluding_tables", "db.*")):
        paimonmaint("compact_database", "--warehouse", orders.warehouse, *flags, "--dry_run")


@pytest.mark.parametrize("words", [("expire_snapshots", *FORCED), ("delete", "--where", "x")])
def test_a_deleting_job_is_refused_under_a_cap_or_an_audit_trail(orders, mock, tmp_path, words):
    orders.refuses(*words, "--max_share", "5%", status=FAILED, saying=["the cap"])
    orders.refuses(*words, "--audit_log", tmp_path / "log", status=FAILED, saying=["audit trail"])
    orders.store_option("maintenance.max-files", "1000")
    orders.refuses(*words, status=FAILED, saying=["the cap"])
    assert "max" not in sent(orders.json(*words, "--max_files", "none", "--dry_run"))
    assert "does not honour the cap" in orders.run("compact", "--dry_run").stderr
    assert mock.steps == []


def test_a_consent_is_not_sent_and_not_dropped_in_silence(orders):
    run = orders.json("expire_snapshots", "--delete_imported", *FORCED, "--dry_run")
    assert sent(run) == f"{T} {LOCALLY}"
    assert "are not sent" in run.stderr and "without our safeguards" in run.stderr


@pytest.mark.parametrize(
    ("action", "why"),
    [("remove_orphan_files", "lose its result"), ("check_table", "no such action")],
)
def test_what_cannot_go_to_flink_runs_here_with_a_warning(orders, mock, action, why):
    run = orders.json(action, *FORCED)
    assert why in run.stderr
    assert (run.rows, mock.steps) == (orders.json(action).rows, [])


def test_no_secret_is_printed(orders, online):
    secrets = ["hunter2", "swordfish", "opensesame", "letmein", "s3ss10n"]
    view = "CREATE CATALOG c WITH ('password'='opensesame', 'uri' = 'x://u:letmein@h')"
    words = ("delete", "--where", "x", "--source_sql", view, "--flink_conf", "a.token=swordfish")
    words += ("--catalog_conf", "x.Secret-Key=hunter2", "--catalog_conf", "fs.azure.sas.c=letmein")
    online.faults = {
        "run": thrown(f"Bad: {' '.join(secrets[:4])}\nthe cluster's own.token=s3ss10n"),
        "execution-result": NO_SUCH_JOB,
    }
    for run in (orders.json(*words, "--dry_run"), orders.json(*words, status=FAILED)):
        assert not [each for each in secrets if each in run.stdout + run.stderr]
    assert "JobManager's log" in orders.run(*words, "--dry_run").stderr
    assert "x.Secret-Key=hunter2" in online.run["programArgsList"]


def test_the_jar_is_a_manifest_or_the_users_own(orders, online, tmp_path):
    def uploaded(*flags):
        orders.run("compact", *flags)
        body = [each.body for each in online.requests if each.target == "/jars/upload"][-1]
        return body.split(b"\r\n\r\n", 1)[1].rsplit(b"\r\n--", 1)[0]

    with zipfile.ZipFile(io.BytesIO(uploaded())) as jar:
        assert b"Main-Class: org.apache.paimon" in jar.read(*jar.namelist())
    (tmp_path / "own.jar").write_bytes(b"PK\0own")
    assert uploaded("--flink_jar", tmp_path / "own.jar") == b"PK\0own"
    assert "absent.jar" in orders.run("compact", "--flink_jar", "absent.jar", status=FAILED).stderr


HTML = Reply(200, b"<html>Sign in</html>")
HUGE = reply(400, errors=["Outer\nCaused by: Boom: early\n" + "\tat a.B\n" * 20000])
OTHERS = reply(200, **{"job-execution-result": {"id": "0" * 32, "application-status": "SUCCEEDED"}})


@pytest.mark.parametrize(
    ("run", "status", "state", "saying"),
    [
        (None, "usual", "FINISHED", ""),
        (Reply(504, b"Gateway Time-out"), "usual", "FINISHED", ""),
        (HTML, "usual", "FINISHED", ""),
        (thrown("Job Result cannot be fetched"), "usual", "FINISHED", ""),
        (thrown("No jobs included in application"), NO_SUCH_JOB, "FINISHED", ""),
        (thrown("Boom: two jobs"), "usual", "FINISHED", "the action failed: Boom: two jobs"),
        (thrown("Boom: no table"), NO_SUCH_JOB, None, "started no job for compact: Boom: no table"),
        (HUGE, NO_SUCH_JOB, None, "Boom: early"),
        (None, NO_SUCH_JOB, "UNKNOWN", "may yet start"),
        (thrown("Timeout", 500), NO_SUCH_JOB, "UNKNOWN", "may yet start"),
        (thrown("Failed to execute job: TimeoutException"), NO_SUCH_JOB, "UNKNOWN", "yet start"),
        (thrown("Boom"), Reply(404, b"<html>"), "UNKNOWN", "may have run"),
        (reply(200), HTML, "UNKNOWN", "not one that a Flink"),
        (reply(200), OTHERS, "UNKNOWN", "not one that a Flink"),
        (reply(200), Reply(200, b'{"status": {"id": "COMPL'), "UNKNOWN", "not one that a Flink"),
        (reply(200), Reply(200, b" " * (17 << 20)), "UNKNOWN", "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_job_is_submitted_once_and_looked_up(orders, online, run, status, state, saying):
    online.faults = {"run": run} | ({} if status == "usual" else {"execution-result": status})
    done = orders.json("compact", "--flink_timeout", 400, status=FAILED if saying else 0)
    assert done.json.get("totals", {}).get("state") == state and saying in done.stderr
    assert (online.steps.count("run"), online.steps[-1]) == (1, "delete")
    assert state != "UNKNOWN" or online.run["jobId"] in done.stderr


def test_a_job_is_found_after_a_time_out_and_a_break(orders, online):
    answers, looked_up = [NO_SUCH_JOB, RUNNING, None, None, Reply(503)], threading.Event()

    def status():
        looked_up.set()
        return answers.pop(0) if answers else online.ended("SUCCEEDED")

    online.faults = {"run": lambda: looked_up.wait(60) and None, "execution-result": status}
    assert orders.json("compact", "--flink_timeout", "2 s").totals["state"] == "FINISHED"
    assert online.steps.count("run") == 1


def test_a_lost_cluster_is_reported_with_the_jobs_id(orders, online):
    answers = [RUNNING]
    online.faults = {"execution-result": lambda: answers and answers.pop(), "delete": None}
    run = orders.json("compact", "--flink_timeout", 300, status=FAILED)
    assert f"job {online.run['jobId']} was lost from sight, and may still be running" in run.stderr
    assert "may be left on the cluster" in run.stderr and run.totals["state"] == "UNKNOWN"


@pytest.mark.parametrize(
    ("step", "fault", "saying", "steps"),
    [
        ("config", HTML, "not one that a Flink", ["config"]),
        (
            "config",
            reply(200, **{"flink-version": "2", "features": {"web-submit": False}}),
            "web.submit.enable",
            ["config"],
        ),
        ("upload", Reply(502), "nothing was run", ["config", "upload", "jars", "delete"]),
        (
            "upload",
            reply(200, filename="/x/../other.jar"),
            "nothing was run",
            ["config", "upload", "jars", "delete"],
        ),
    ],
)
def test_nothing_runs_after_a_bad_start(orders, online, step, fault, saying, steps):
    online.faults = {step: fault}
    orders.refuses("compact", status=FAILED, saying=[saying])
    assert online.steps == steps
    assert "delete" not in steps or online.requests[-1].target == f"/jars/{online.jar}"


def test_a_job_that_someone_else_cancels_is_a_failure(orders, online):
    online.faults = {"execution-result": lambda: online.ended("CANCELED")}
    orders.refuses("compact", status=FAILED, saying=["by someone else"])


@pytest.mark.parametrize(
    ("end", "saying"),
    [("CANCELED", "was cancelled;"), ("SUCCEEDED", "finished before"), (None, "was not seen to")],
)
def test_ctrl_c_during_the_submission_still_cancels_the_job(orders, online, end, saying):
    def run():
        process.send_signal(signal.SIGINT)
        return reply(200)

    def status():
        return online.ended(end) if end and "cancel" in online.steps else RUNNING

    online.faults = {"run": run, "execution-result": status}
    words = [COMMAND, "compact", *orders.flags, "--flink_timeout", "1s"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert saying in process.communicate(timeout=60)[1].decode()
    assert (process.returncode == 0) == (end == "SUCCEEDED")
    assert (online.steps.count("cancel"), online.steps[-1]) == (1, "delete")
