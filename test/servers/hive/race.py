"""Two writers commit to one table on S3 at once, and each remembers what it was told."""

import json
import queue
import random
import re
import selectors
import socket
import socketserver
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from metastore import WAITING

# Hive's reply to `lock`: the method, a sequence number, the lock's id and then its state.
LOCK_REPLY = re.compile(rb"\0\0\0\x04lock.{4}\x0c\0\0\x0a\0\x01.{8}\x08\0\x02\0\0\0(.)", re.DOTALL)
DROPS_PER_WRITE = 3
OPTIONS = {
    "file.format": "avro",
    "write-only": "true",
    "commit.max-retries": "1000",
    "commit.max-retry-wait": "100 ms",
}


class LockCounter(socketserver.ThreadingTCPServer):
    """Relays one writer's connections to the metastore, and notes the answer to each `lock`."""

    daemon_threads = True

    def __init__(self, metastore):
        super().__init__(("127.0.0.1", 0), None)
        self.uri = f"thrift://127.0.0.1:{self.server_address[1]}"
        self.states, self._port = [], metastore.port
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, client, _):
        with (
            socket.create_connection(("127.0.0.1", self._port)) as server,
            selectors.DefaultSelector() as ends,
        ):
            ends.register(client, selectors.EVENT_READ, server)
            ends.register(server, selectors.EVENT_READ, client)
            while data := (end := ends.select()[0][0]).fileobj.recv(1 << 16):
                if end.fileobj is server:
                    self.states += [ord(state) for state in LOCK_REPLY.findall(data)]
                end.data.sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Writer:
    """`told` has an item for each commit that was reported as done."""

    def __init__(self, name, db, counter, options):
        self.name, self.db, self.counter, self.told = name, db, counter, []
        self.options = {"uri": counter.uri, **options}

    def waits(self):
        return self.counter.states.count(WAITING)

    def lost_races(self):
        """Each attempt takes the lock once. While the race runs, one more can be under way."""
        return max(0, len(self.counter.states) - len(self.told))

    def report(self, rows):
        return (
            f"{self.name}: {len(self.told)} commits, {len(self.lost(rows))} of them lost;"
            f" {self.waits()} waits for the lock, {self.lost_races()} races lost and tried again"
        )


class JavaWriter(Writer):
    """A commit adds a row that stays; and, if there are `doomed`, partitions for us to drop."""

    def __init__(self, *common, jvm=None, doomed=None):
        super().__init__(*common)
        self._table, self._doomed = self.db.java(jvm=jvm, **self.options), doomed

    def commit(self):
        number = len(self.told)
        extra = [f"{number}-{i}" for i in range(DROPS_PER_WRITE if self._doomed else 0)]
        self._table.write(rows=[{"p": p, "id": number} for p in [self.name, *extra]])
        self.told.append(f"{self.name}|{number}")
        for partition in extra:
            self._doomed.put(partition)

    def lost(self, rows):
        return sorted(set(self.told) - set(rows))


class OurWriter(Writer):
    """A commit drops one of the `doomed` partitions."""

    def __init__(self, *common, doomed):
        super().__init__(*common)
        self._doomed, self._random = doomed, random.Random(1)

    def commit(self):
        try:
            partition = self._doomed.get(timeout=0.1)
        except queue.Empty:
            return
        # In step with Java, we would always meet the same moment of its work.
        time.sleep(self._random.uniform(0, 0.05))
        run = self.db.run("drop_partition", "--partition", f"p={partition}", conf=self.options)
        assert run.totals["partitions"] == 1 and run.totals["snapshot_id"], run.stdout
        self.told.append(partition)

    def lost(self, rows):
        return sorted(set(self.told) & {row.split("|")[0] for row in rows})


def create_table(db, **options):
    columns = {"p": "STRING", "id": "INT"}
    db.java().create(columns=columns, partition_keys=["p"], options=OPTIONS | options)


def race(writers, is_over):
    """Lets each commit in a thread of its own, until `is_over(seconds)` or one fails."""
    start, stop = time.monotonic(), threading.Event()

    def run(writer):
        try:
            while not stop.is_set() and not is_over(time.monotonic() - start):
                writer.commit()
        finally:
            stop.set()

    with ThreadPoolExecutor(len(writers)) as threads:
        list(threads.map(run, writers))


def commit_kinds(db):
    """Of every snapshot, in their order."""
    prefix = f"w/{db.name}.db/t/snapshot/snapshot-"
    ids = sorted(map(int, db.bucket.keys(prefix)))
    assert ids == list(range(1, len(ids) + 1))
    return [json.loads(db.bucket.get(f"{prefix}{id_}"))["commitKind"] for id_ in ids]
