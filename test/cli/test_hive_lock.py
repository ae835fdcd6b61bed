"""The metastore's lock around a commit, when things go wrong."""

import re
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from hive_support import conf, hive, stand_in  # noqa: F401
from support import COMMAND, FAILED

# ruff: noqa: F811

LOCKED = conf("lock.enabled=true")
DROP = ("drop_partition", "--partition", "dt=2024-07-01")
RIVAL = {3: "flink", 4: "worker-7\x07"}


def commits_nothing(orders, *flags, saying):
    before = orders.files()
    stderr = orders.run(*DROP, *LOCKED, *flags, status=FAILED).stderr
    assert orders.files() == before
    for words in saying:
        assert words in stderr


def start(orders, *flags):
    words = [COMMAND, *DROP, *orders.flags, *LOCKED, *flags]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("options", "locks"),
    [
        ((), 0),
        (("lock.enabled=true", "lock.type=hive"), 1),
        (("warehouse=s3://bucket/w",), 1),
        (("warehouse=s3://bucket/w", "lock.enabled=false", "lock.type=jdbc"), 0),
    ],
)
def test_the_lock_is_taken_where_java_takes_it(orders, hive, options, locks):
    orders.run(*DROP, *conf(*options))
    assert orders.snapshot_ids()[-1] == 21
    assert [call[1][1] for call in hive.sent("lock")] == [[{1: 3, 2: 2, 3: "db", 4: "t"}]] * locks
    assert not hive.locks


def test_a_branch_is_locked_under_both_of_javas_names(orders, hive):
    orders.run("create_branch", "--branch_name", "Dev", "--tag_name", "first-day")
    orders.flags = (*hive.flags, "--table", "db.t$branch_Dev")
    orders.run(*DROP, *LOCKED)
    [request] = hive.sent("lock")
    assert [part[4] for part in request[1][1]] == ["t", "t$branch_dev"]


def test_nothing_is_published_until_the_holder_lets_go(orders, hive):
    hive.locks[0], seen = RIVAL, []

    def check(call):
        seen.append(orders.snapshot_ids()[-1])
        if len(seen) == 3:
            del hive.locks[0]
        return hive.answer(call)

    hive.faults["check_lock"] = check
    orders.run(*DROP, *LOCKED)
    assert (seen, orders.snapshot_ids()[-1], hive.locks) == ([20] * 3, 21, {})


def test_a_time_out_names_the_holder_and_leaves_no_request(orders, hive):
    hive.locks[0] = RIVAL
    saying = [hive.address, "within 50 ms", "user 'flink' on host 'worker-7?' holds lock 0"]
    commits_nothing(orders, *conf("lock-acquire-timeout=50 ms"), saying=saying)
    assert (list(hive.locks), len(hive.sent("lock"))) == ([0], 1)


def test_ctrl_c_while_waiting_leaves_no_request(orders, hive):
    hive.locks[0], before = RIVAL, orders.files()
    hive.faults["check_lock"] = lambda call: hive.is_waited_for.set() or hive.answer(call)
    with start(orders) as run:
        assert hive.is_waited_for.wait(30)
        run.send_signal(signal.SIGINT)
        assert "cancelled" in run.communicate(timeout=30)[1]
    assert (list(hive.locks), orders.files()) == ([0], before)


def test_ctrl_c_before_the_reply_finds_the_lock_and_releases_it(orders, hive):
    before = orders.files()
    hive.faults["lock"] = lambda call: hive.stay_silent(hive.answer(call))
    with start(orders, *conf("hive.metastore.client.socket.timeout=1h")) as run:
        assert hive.is_waited_for.wait(30)
        run.send_signal(signal.SIGINT)
        assert "cancelled" in run.communicate(timeout=30)[1]
    assert (hive.locks, orders.files()) == ({}, before)


def twice(hive):
    return conf(f"uri=thrift://{hive.address},thrift://{hive.address}")


def test_a_request_whose_reply_is_lost_is_found_and_not_repeated(orders, hive):
    hive.faults["lock"] = lambda call: hive.answer(call) and None
    orders.run(*DROP, *LOCKED, *twice(hive))
    assert (len(hive.sent("lock")), hive.locks, orders.snapshot_ids()[-1]) == (1, {}, 21)


def test_anothers_lock_is_not_taken_for_a_lost_one(orders, hive):
    hive.locks[0] = RIVAL | {5: "paimonmaint-other"}
    hive.faults["lock"] = lambda _: None
    commits_nothing(orders, *twice(hive), saying=[hive.address, "hive.txn.timeout"])
    assert (len(hive.sent("lock")), list(hive.locks)) == (1, [0])


def test_a_refused_request_commits_nothing(orders, hive):
    hive.faults["lock"] = lambda call: call.reply({0: {1: stand_in.Long(7), 2: 4}})
    commits_nothing(orders, saying=[hive.address, "refused"])


def test_nothing_is_published_under_a_lock_that_has_lapsed(orders, hive):
    seen = []

    def lapse_once(call):
        seen.append(orders.snapshot_ids()[-1])
        if len(seen) == 1:
            hive.locks.clear()
        return hive.answer(call)

    hive.faults["heartbeat"] = lapse_once
    orders.run(*DROP, *LOCKED)
    assert (seen[:2], len(hive.sent("lock")), orders.snapshot_ids()[-1]) == ([20, 20], 2, 21)
    orders.assert_checks_clean()


def test_a_lock_that_cannot_be_confirmed_commits_nothing(orders, hive):
    hive.faults["heartbeat"] = lambda _: None
    commits_nothing(orders, saying=["cannot confirm", hive.address])
    assert not hive.locks


def test_a_lock_that_cannot_be_released_is_a_warning(orders, hive):
    hive.faults["unlock"] = lambda _: None
    stderr = orders.run(*DROP, *LOCKED).stderr
    assert "cannot release" in stderr and f"wait for lock {min(hive.locks)}" in stderr
    assert orders.snapshot_ids()[-1] == 21


def test_one_broken_connection_leaves_no_lock_behind(orders, hive):
    hive.faults["unlock"] = lambda _: hive.faults.clear()
    assert "cannot release" not in orders.run(*DROP, *LOCKED).stderr
    assert not hive.locks


def test_a_request_that_cannot_be_withdrawn_is_named(orders, hive):
    hive.locks[0] = RIVAL
    hive.faults["check_lock"] = hive.faults["unlock"] = lambda _: None
    commits_nothing(orders, saying=[hive.address, "until hive.txn.timeout"])


def takes_ctrl_c(thread):
    blocked = re.search(r"SigBlk:\s*(\w+)", (thread / "status").read_text())[1]
    return not int(blocked, 16) >> (signal.SIGINT - 1) & 1


def test_a_thread_without_signals_renews_the_lock_during_a_slow_commit(orders, hive):
    may_go_on = threading.Event()

    def hold_up_the_first(call):
        if len(hive.sent("heartbeat")) == 1:
            may_go_on.wait(30)
        else:
            hive.is_waited_for.set()
        return hive.answer(call)

    hive.faults["heartbeat"] = hold_up_the_first
    with start(orders) as run:
        assert hive.is_waited_for.wait(30)
        threads = list(Path(f"/proc/{run.pid}/task").iterdir())
        listening = [int(thread.name) for thread in threads if takes_ctrl_c(thread)]
        may_go_on.set()
        run.communicate(timeout=30)
    assert (run.returncode, listening) == (0, [run.pid]) and len(threads) > 1
    assert hive.sent("heartbeat")[1] == hive.sent("unlock")[0]
