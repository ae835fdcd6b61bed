"""Tables of Fluss, with a history of tiering and compaction, and the rows that they must have."""

from flink_cluster import eventually
from fluss_cluster import PATIENCE
from support import Table, paimonmaint

MARK = "fluss.table.datalake.enabled"
LOG = "(k INT, v STRING)"
KEYED = "(k INT, v STRING, PRIMARY KEY (k) NOT ENFORCED)"
VECTORS = {"paimon.deletion-vectors.enabled": "true"}
WITH_COMPACTIONS = {
    "listed": (KEYED, {}),
    "keyed": (KEYED, {}),
    "keyed_by_path": (KEYED, {}),
    "vectors": (KEYED, VECTORS),
    "vectors_by_path": (KEYED, VECTORS),
}
TABLES = {
    **WITH_COMPACTIONS,
    "log": (LOG, {"paimon.compaction.min.file-num": 2}),
    "partitioned": (f"{LOG} PARTITIONED BY (v)", {}),
    "unreachable": (KEYED, {}),
    "rolled_back": (KEYED, {}),
    "expired_by_us": (KEYED, {}),
    "expired_by_java": (KEYED, {}),
}
OPTIONS = {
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
        shape, options = TABLES[name]
        self.fluss, self.name, self.has_key = fluss, name, shape == KEYED
        self.path = self.warehouse = fluss.warehouse / "db.db" / name
        self.names = ("--database", "db", "--table", f"{name}$lake")
        self.flags = (*catalog_flags(fluss.address), *self.names)
        if name.endswith("_by_path"):
            self.open_by_path()
        self.rows, self._log_size, self._round = [], 0, 0
        # A batch read by Fluss can wait for ever on a bucket of a log that has had no row.
        options = {"bucket.num": 2 if self.has_key else 1, **options}
        settings = ", ".join(f"'{key}' = '{value}'" for key, value in (OPTIONS | options).items())
        fluss.sql(f"CREATE TABLE db.{name} {shape} WITH ({settings})")

    def open_by_path(self):
        self.flags = ("--path", self.path)

    def java(self, op, **arguments):
        return self.fluss.java(op, database="db", table=self.name, **arguments)

    def write(self):
        """Ten rows, of which five have keys of the round before."""
        self._round += 1
        rows = [[5 * self._round + i, f"round{self._round}"] for i in range(10)]
        if self.name == "partitioned":
            self.fluss.sql(f"ALTER TABLE db.{self.name} ADD PARTITION (v = '{rows[0][1]}')")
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
        strategy = ("--compact_strategy", "full") if self.has_key else ()
        self.run("compact", "--flink_address", self.fluss.flink.url, *strategy)

    def union_read(self):
        return sorted(self.fluss.sql(f"SELECT k, v FROM db.{self.name}"))


def tier_a_round(lakes):
    for lake in lakes:
        lake.write()
    for lake in lakes:
        lake.wait_for_tiering()


def build_lakes(fluss):
    """Every table's history ends in two rounds of tiering."""
    fluss.sql("CREATE DATABASE db")
    lakes = {name: Lake(fluss, name) for name in TABLES}
    for rounds, mode in (2, "divided"), (1, "combined"):
        for _ in range(rounds):
            tier_a_round([lakes[name] for name in WITH_COMPACTIONS])
        paimonmaint(
            *("compact_database", "--warehouse", fluss.warehouse, "--compact_strategy", "full"),
            *("--including_tables", "|".join(f"db.{name}" for name in WITH_COMPACTIONS)),
            *("--mode", mode, "--flink_address", fluss.flink.url),
        )
    for _ in range(2):
        tier_a_round(lakes.values())
    return lakes
