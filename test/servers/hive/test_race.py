"""We and Java commit to one table on S3, where Java overwrites a snapshot unless it holds a lock."""

import os
import queue
from collections import Counter
from contextlib import closing

import pytest
from hive_catalog import start_java
from race import JavaWriter, LockCounter, OurWriter, commit_kinds, create_table, race

SECONDS = float(os.environ.get("RACE_SECONDS", "8"))
UNLOCKED = {"lock.enabled": "false"}


@pytest.fixture
def counters(metastore):
    with LockCounter(metastore) as one, LockCounter(metastore) as other:
        yield one, other


def test_no_commit_is_lost_under_the_lock(db_on_s3, counters):
    db, doomed = db_on_s3, queue.Queue()
    create_table(db, **{"metastore.partitioned-table": "true"})
    java = JavaWriter("Java", db, counters[0], {}, doomed=doomed)
    ours = OurWriter("paimonmaint", db, counters[1], {}, doomed=doomed)

    def have_contended():
        """More than the attempt that can be under way."""
        return all(each.waits() and each.lost_races() > 1 for each in (java, ours))

    race([java, ours], lambda seconds: seconds > SECONDS + (0 if have_contended() else 240))
    rows = db.java().rows()
    print("", java.report(rows), ours.report(rows), sep="\n")

    assert java.lost(rows) == ours.lost(rows) == []
    assert rows == sorted([*java.told, *(f"{p}|{p.split('-')[0]}" for p in doomed.queue)])
    assert Counter(commit_kinds(db)) == {"APPEND": len(java.told), "OVERWRITE": len(ours.told)}
    assert set(db.partitions()) == {"Java", *doomed.queue}
    assert db.metastore.locks(db.name) == []
    assert all(each.waits() and each.lost_races() for each in (java, ours))


def control_two_java_writers_lose_commits_without_the_lock(db_on_s3, counters):
    """Only `make race-hive` runs this: it shows that the same check can see a lost commit."""
    create_table(db_on_s3)
    with closing(start_java()) as jvm:
        one = JavaWriter("Java 1", db_on_s3, counters[0], UNLOCKED)
        other = JavaWriter("Java 2", db_on_s3, counters[1], UNLOCKED, jvm=jvm)
        race([one, other], lambda seconds: seconds > SECONDS / 5)
    rows = db_on_s3.java().rows()
    print("", one.report(rows), other.report(rows), sep="\n")
    assert one.lost(rows) + other.lost(rows)
