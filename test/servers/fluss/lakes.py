"""Tables of Fluss, with a history of tiering and compaction, and the rows that they must have."""

from flink_cluster import eventually
from fluss_cluster import PATIENCE
from support import Table, paimonmaint

MARK = "fluss.table.datalake.enabled"
KEY = ", PRIMARY KEY (k) NOT ENFORCED"
VECTORS = {"paimon.deletion-vectors.enabled": "true"}
TABLES = {
    "listed": (KEY, {}),
    "log": ("", {"paimon.compaction.min.file-num": 2}),
    "keyed": (KEY, {}),
    "keyed_by_path": (KEY, {}),
    "vectors": (KEY, VECTORS),
    "vectors_by_path": (KEY, VECTORS),
    "unreachable": (KEY, {}),
    "rolled_back": (KEY, {}),
    "expired_by_us": (KEY, {}),
    "expired_by_java": (KEY, {}),
}
OPTIONS = {
    "bucket.num": 2,
    "table.datalake.enabled": "true",
    "table.datalake.freshness": "500ms",
    # With these, any commit by Java would expire all that Fluss reads.
    "paimon.snapshot.num-retained.min": 1,
    "paimon.snapshot.num-retained.max": 1,
}


def catalog_flags(address, **options):
    pairs = {"type": "fluss", "bootstrap.servers": address, **options}
    return [word for key, value in pairs.items() for word in ("--catalog_conf", f"{key}={value}")]


class Lake(Table):
    """The command opens it through Fluss or, if its name says so, by its path."""

    def __init__(self, fluss, name):
        key, options = TABLES[name]
        self.fluss, self.name, self.has_key = fluss, name, bool(key)
        self.path = self.warehouse = fluss.warehouse / "db.db" / name
        self.names = ("--database", "db", "--table", f"{name}$lake")
        self.flags = (*catalog_flags(fluss.address), *self.names)
        if name.endswith("_by_path"):
            self.open_by_path()
        self.rows, self._log_size, self._round = [], 0, 0
        settings = ", ".join(f"'{key}' = '{value}'" for key, value in (OPTIONS | options).items())
        fluss.sql(f"CREATE TABLE db.{name} (k INT, v STRING{key}) WITH ({settings})")

    def open_by_path(self):
        self.flags = ("--path", self.path)

    def java(self, op, **arguments):
        return self.fluss.java(op, database="db", table=self.name, **arguments)

    def write(self):
        """Ten rows, of which five have keys of the round before."""
        self._round += 1
        rows = [[5 * self._round + i, f"round {self._round}"] for i in range(10)]
        self.java("write", rows=rows)
        kept = [row for row in self.rows if not self.has_key or row[0] < rows[0][0]]
        # An update is two records in the log.
        self._log_size += len(rows) + len(self.rows) - len(kept)
        self.rows = sorted(kept + rows)

    def wait_for_tiering(self):
        def is_tiered():
            latest = self.java("latest")
            return latest and sum(latest["offsets"].values()) == self._log_size

        eventually(is_tiered, PATIENCE)

    def compact(self):
        self.run("compact", "--flink_address", self.fluss.flink.url, *self._strategy())

    def _strategy(self):
        return ("--compact_strategy", "full") if self.has_key else ()

    def union_read(self):
        return sorted(self.fluss.sql(f"SELECT k, v FROM db.{self.name}"))


def tier_a_round(lakes):
    for lake in lakes:
        lake.write()
    for lake in lakes:
        lake.wait_for_tiering()


def build_lakes(fluss):
    """Two rounds of tiering and a compaction, twice, and then two more rounds."""
    fluss.sql("CREATE DATABASE db")
    lakes = {name: Lake(fluss, name) for name in TABLES}
    for number in range(1, 7):
        tier_a_round(lakes.values())
        if number in (2, 4):
            paimonmaint(
                *(
                    "compact_database",
                    "--warehouse",
                    fluss.warehouse,
                    "--excluding_tables",
                    "db.log",
                ),
                *("--compact_strategy", "full", "--flink_address", fluss.flink.url),
            )
    return lakes
