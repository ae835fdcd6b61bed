"""A real Hive metastore with embedded Derby, and Hive's own client. hive.mk fetches the jars."""

import json
import os
import subprocess
import threading

from flink_cluster import eventually, free_ports
from harness import BUILD

JARS = BUILD / "hive"
SERIALIZERS = (
    "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
    "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
    "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    "org.apache.paimon.hive.PaimonSerDe",
)
SETTINGS = {
    "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
    "datanucleus.schema.autoCreateAll": "true",
    "metastore.schema.verification": "false",
    "metastore.expression.proxy": "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
    "metastore.task.threads.always": "org.apache.hadoop.hive.metastore.txn.AcidHouseKeeperService",
    # As if the server had these classes, which a migration has it ask for a table's columns.
    "metastore.serdes.using.metastore.for.schema": ",".join(SERIALIZERS),
    "metastore.server.min.threads": "4",
}
WAITING, ACQUIRED = 2, 1


class HiveError(Exception):
    """What Hive's client threw."""


def client_jars():
    """What Paimon's Hive catalog needs beside Hadoop. hive-exec has older copies, so it is last."""
    names = ("hive-standalone-metastore", "libfb303", "commons-logging")
    return [
        *(next(JARS.glob(f"lib/{name}-*.jar")) for name in names),
        *JARS.glob("hive-exec-*.jar"),
    ]


def require_own_network():
    ours = os.readlink("/proc/self/ns/net")
    if os.environ.get("OUTER_NETWORK", ours) == ours:
        raise RuntimeError("a metastore binds every address, so it starts only under isolated.sh")


class Metastore:
    """`metastore.get_table("db", "t")` calls that method of Hive's client, with dicts for structs."""

    def __init__(self, home):
        require_own_network()
        [self.port] = free_ports(1)
        self.uri = f"thrift://127.0.0.1:{self.port}"
        self.warehouse = home / "warehouse"
        self._log = home / "log"
        self._turn = threading.Lock()
        settings = SETTINGS | {"metastore.warehouse.dir": f"file:{self.warehouse}"}
        properties = "".join(
            f"<property><name>{key}</name><value>{value}</value></property>"
            for key, value in settings.items()
        )
        (home / "metastore-site.xml").write_text(f"<configuration>{properties}</configuration>")
        class_path = (home, JARS / "classes", BUILD / "java/lib/*", JARS / "lib/*")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [
                    *("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                    *("-cp", ":".join(map(str, class_path)), "Metastore", str(self.port)),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                cwd=home,
                env={**os.environ, "LC_ALL": "C.UTF-8"},
            )

    def wait_until_ready(self):
        def answers():
            try:
                return self.get_all_databases()
            except HiveError:
                return False

        eventually(answers, 180)
        return self

    def __getattr__(self, method):
        def call(*arguments):
            with self._turn:
                print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
                line = self._process.stdout.readline()
            assert line, f"the metastore has ended: {self._log.read_text()[-4000:]}"
            reply = json.loads(line)
            if "error" in reply:
                raise HiveError(reply["error"])
            return reply["result"]

        return call

    def locks(self, database):
        """The state of each lock in a database, the oldest first."""
        found = self.show_locks({"dbname": database}).get("locks", [])
        return [lock["state"] for lock in sorted(found, key=lambda lock: lock["lockid"])]

    def take_lock(self, database, table):
        """As Java's commit asks for it. Returns its id."""
        wanted = {"type": "EXCLUSIVE", "level": "TABLE", "dbname": database, "tablename": table}
        return self.lock({"component": [wanted], "user": "test", "hostname": "here"})["lockid"]

    def close(self):
        self._process.kill()
        self._process.communicate()
