"""Each side is held up as it writes its snapshot to S3, to see what the other does meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from flink_cluster import eventually
from harness.java import JavaError
from hive_catalog import Database
from metastore import ACQUIRED, WAITING
from race import commit_kinds, create_table
from s3_proxy import Proxy, operation, place
from support import FAILED

PATIENCE = 100
LOCK_TIMEOUT = 4  # In seconds, of which we send a heartbeat each.
DROP = ("drop_partition", "--partition", "p=old")


class Stall:
    """A proxy that holds back the first request of a kind for one snapshot, until `resume()`."""

    def __init__(self, proxy, kind, snapshot_id, matches=lambda: True):
        self.options = {"s3.endpoint": proxy.url}
        self._reached, self._resumed = threading.Event(), threading.Event()
        self.resume = self._resumed.set
        proxy.before(
            lambda request: (
                operation(request) == kind
                and place(request)[1].endswith(f"/snapshot/snapshot-{snapshot_id}")
                and matches()
            ),
            lambda: (self._reached.set(), self._resumed.wait(PATIENCE)),
        )

    def wait(self):
        assert self._reached.wait(PATIENCE)


@pytest.fixture
def db(db_on_s3):
    create_table(db_on_s3)
    db_on_s3.java().write(rows=[{"p": "old", "id": 1}, {"p": "new", "id": 1}])
    return db_on_s3


@pytest.fixture
def start():
    with ThreadPoolExecutor(2) as threads:
        yield threads.submit


@pytest.fixture
def stall(db, start):
    with ExitStack() as stack:

        def make(*arguments):
            made = Stall(stack.enter_context(Proxy(db.bucket.server)), *arguments)
            stack.callback(made.resume)
            return made

        yield make


@pytest.fixture
def lock_timeout(metastore):
    yield lambda seconds: metastore.set_lock_timeout(int(seconds * 1000))
    metastore.set_lock_timeout(300_000)


def java_writes(db, **options):
    return db.java(**options).write(rows=[{"p": "new", "id": 2}])


def wait_for_locks(db, *states):
    eventually(lambda: db.metastore.locks(db.name) == list(states))


def assert_both_committed(db, *kinds):
    assert commit_kinds(db) == ["APPEND", *kinds]
    assert db.java().rows() == ["new|1", "new|2"]
    assert db.metastore.locks(db.name) == []


def test_we_wait_for_the_lock_that_java_holds(db, stall, start):
    copy = stall("COPY", 2)
    java = start(java_writes, db, **copy.options)
    copy.wait()

    impatient = db.run(*DROP, conf={"lock-acquire-timeout": "200 ms"}, status=FAILED)
    assert "holds lock" in impatient.stderr and db.metastore.locks(db.name) == [ACQUIRED]
    ours = start(db.run, *DROP)
    wait_for_locks(db, ACQUIRED, WAITING)
    assert commit_kinds(db) == ["APPEND"]

    copy.resume()
    java.result()
    assert ours.result().totals["snapshot_id"] == 3
    assert_both_committed(db, "APPEND", "OVERWRITE")


def test_without_the_lock_java_overwrites_that_commit(db, stall, start):
    copy = stall("COPY", 2)
    java = start(java_writes, db, **copy.options)
    copy.wait()
    ours = db.run(*DROP, conf={"lock.enabled": "false"})
    assert ours.totals["snapshot_id"] == 2 and "no lock is shared" in ours.stderr

    copy.resume()
    java.result()
    assert db.java().rows() == ["new|1", "new|2", "old|1"]


def test_java_waits_for_our_lock(db, stall, start):
    put = stall("PUT", 2)
    ours = start(db.run, *DROP, conf=put.options)
    put.wait()
    java = start(java_writes, db)
    wait_for_locks(db, ACQUIRED, WAITING)
    assert commit_kinds(db) == ["APPEND"]

    put.resume()
    assert (ours.result().totals["snapshot_id"], java.result()) == (2, 3)
    assert_both_committed(db, "OVERWRITE", "APPEND")


def test_heartbeats_keep_our_lock_beyond_the_timeout(db, stall, start, lock_timeout):
    put = stall("PUT", 2)
    ours = start(db.run, *DROP, conf=put.options)
    put.wait()
    lock_timeout(LOCK_TIMEOUT)

    # A younger lock, which no one renews, shows when ours would have ended.
    db.metastore.take_lock(db.name, "idle")
    assert db.metastore.locks(db.name) == [ACQUIRED, ACQUIRED]
    eventually(lambda: db.metastore.keep_house() or len(db.metastore.locks(db.name)) < 2)
    [left] = db.metastore.show_locks({"dbname": db.name})["locks"]
    assert (left["tablename"], left["state"]) == ("t", ACQUIRED)

    put.resume()
    assert ours.result().stderr == "" and commit_kinds(db) == ["APPEND", "OVERWRITE"]


def test_a_lock_that_has_lapsed_publishes_nothing(db, stall, start, lock_timeout):
    # With the lock in hand, we make sure that the snapshot which we build on is still there.
    look = stall("GET", 1, lambda: db.metastore.locks(db.name) == [ACQUIRED])
    ours = start(db.run, *DROP, conf=look.options)
    look.wait()
    lock_timeout(0.001)
    eventually(lambda: db.metastore.keep_house() or not db.metastore.locks(db.name))

    copy = stall("COPY", 2)
    java = start(java_writes, db, **copy.options)
    copy.wait()
    look.resume()
    wait_for_locks(db, ACQUIRED, WAITING)
    assert commit_kinds(db) == ["APPEND"]

    copy.resume()
    java.result()
    assert ours.result().totals["snapshot_id"] == 3
    assert_both_committed(db, "APPEND", "OVERWRITE")


def test_on_a_local_disk_we_lock_only_if_java_does(metastore, jvm, tmp_path):
    local_db = Database(metastore, jvm, tmp_path)
    create_table(local_db)
    local_db.java().write(rows=[{"p": "old", "id": 1}])
    held = metastore.take_lock(local_db.name, "t")
    locked = {"lock.enabled": "true", "lock-acquire-timeout": "200 ms"}
    with pytest.raises(JavaError, match="Acquire lock failed"):
        local_db.java(**locked).write(
            rows=[{"p": "new", "id": 1}], options={"commit.max-retries": "0"}
        )
    assert "holds lock" in local_db.run(*DROP, conf=locked, status=FAILED).stderr

    assert java_writes(local_db) == 2
    assert local_db.run(*DROP).totals["snapshot_id"] == 3
    metastore.unlock({"lockid": held})


def test_a_lock_that_java_would_not_take_is_not_relied_on(db_on_s3, tmp_path):
    db = db_on_s3
    create_table(db)
    db.java().write(rows=[{"p": p, "id": 1} for p in ("old", "older")])
    assert "no lock is shared" not in db.run(*DROP).stderr
    db.warehouse = str(tmp_path)
    assert "no lock is shared" in db.run("drop_partition", "--partition", "p=older").stderr
