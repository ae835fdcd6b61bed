"""A real Fluss on loopback, its tiering job on Flink, and a Java client. fluss.mk fetches them."""

import json
import os
import select
import subprocess
from contextlib import ExitStack, closing

from flink_cluster import LOGGING, OPENS, FlinkCluster, eventually, free_ports
from harness import BUILD

FLINK = "1.20.1"
USER, PASSWORD = "admin", "not-a-real-secret"
PATIENCE = 300  # Seconds, for a busy machine.
ZOOKEEPER = "org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain"
SERVERS = {
    "coordinator": "org.apache.fluss.server.coordinator.CoordinatorServer",
    "tablets": "org.apache.fluss.server.tablet.TabletServer",
}


class JavaError(Exception):
    """The text is Java's stack trace."""


def jars(*patterns):
    found = [jar for pattern in patterns for jar in sorted(BUILD.glob(pattern))]
    if not all(any(BUILD.glob(pattern)) for pattern in patterns):
        raise FileNotFoundError(f"{patterns} are missing: run `make check-fluss`")
    return found


class FlussCluster(ExitStack):
    """`address` is a plain listener, and `sasl_address` one that wants a login."""

    def __init__(self, home):
        super().__init__()
        self.home, self.warehouse = home, home / "warehouse"
        self._processes = {}
        try:
            self._start_all()
        except BaseException:
            self.close()
            raise

    def _start_all(self):
        zookeeper, *listeners = (f"127.0.0.1:{port}" for port in free_ports(5))
        self.address, self.sasl_address, self.tablet_address, _ = listeners
        self._lake = {
            "datalake.format": "paimon",
            "datalake.paimon.metastore": "filesystem",
            "datalake.paimon.warehouse": str(self.warehouse),
        }
        self._configure(zookeeper)
        server_jars = jars(
            *("fluss/jars/server/*", "fluss/jars/lake/*", f"flink/{FLINK}/jars/hadoop-*"),
            f"flink/{FLINK}/pyflink/lib/log4j-*",
        )
        connector_jars = jars("fluss/jars/flink/*", "fluss/jars/lake/*")
        flink_jars = jars(f"flink/{FLINK}/pyflink/lib/*.jar", f"flink/{FLINK}/jars/*")

        self._start("zookeeper", server_jars, ZOOKEEPER, self.home / "zookeeper.properties")
        for (role, main), plain, sasl in zip(
            SERVERS.items(), listeners[::2], listeners[1::2], strict=True
        ):
            listen = f"-Dbind.listeners=FLUSS://{plain},CLIENT://{sasl}"
            self._start(role, server_jars, main, "--configDir", self.home, listen)
        self._driver = self._start(
            "driver",
            [BUILD / "fluss/classes", *flink_jars, *connector_jars],
            *("Driver", self.address),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        (self.home / "flink").mkdir()
        self.flink = self.enter_context(
            closing(
                FlinkCluster(
                    self.home / "flink",
                    FLINK,
                    connector_jars,
                    {"heartbeat.timeout": PATIENCE * 1000, "pekko.ask.timeout": f"{PATIENCE} s"},
                )
            )
        )
        eventually(self._connect, PATIENCE)
        self._start_tiering()

    def _configure(self, zookeeper):
        login = "org.apache.fluss.security.auth.sasl.plain.PlainLoginModule required"
        settings = {
            "zookeeper.address": zookeeper,
            "zookeeper.client.connection-timeout": f"{PATIENCE} s",
            "zookeeper.client.session-timeout": f"{PATIENCE} s",
            "tablet-server.id": 0,
            "data.dir": self.home / "data",
            "remote.data.dir": self.home / "remote",
            "security.protocol.map": "CLIENT:SASL",
            "security.sasl.enabled.mechanisms": "PLAIN",
            "security.sasl.plain.jaas.config": f'{login} user_{USER}="{PASSWORD}";',
            **self._lake,
        }
        lines = "".join(f"{key}: {value}\n" for key, value in settings.items())
        (self.home / "server.yaml").write_text(lines)
        (self.home / "log4j2.properties").write_text(LOGGING)
        host, port = zookeeper.split(":")
        (self.home / "zookeeper.properties").write_text(
            f"dataDir={self.home}/zookeeper\nclientPortAddress={host}\nclientPort={port}\n"
            f"admin.enableServer=false\nforceSync=no\nmaxSessionTimeout={PATIENCE * 1000}\n"
        )

    def _start(self, role, class_path, *words, **pipes):
        with (self.home / f"{role}.log").open("w") as log:
            process = self._processes[role] = subprocess.Popen(
                [
                    *("java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *OPENS),
                    f"-Dlog4j.configurationFile={self.home}/log4j2.properties",
                    *("-Duser.timezone=UTC", f"-Djava.io.tmpdir={self.home}"),
                    *("-cp", ":".join(map(str, class_path)), *words),
                ],
                **{"stdout": log, "stderr": log, **pipes},
                cwd=self.home,
                encoding="utf-8",
                env={**os.environ, "LC_ALL": "C.UTF-8"},
            )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def _connect(self):
        for role, process in self._processes.items():
            assert process.poll() is None, (self.home / f"{role}.log").read_text()[-4000:]
        try:
            return self.java("connect", flink_port=self.flink.port)
        except JavaError:
            return False

    def _start_tiering(self):
        (job,) = jars("fluss/jars/job/*")
        form = (
            b'--cut\r\nContent-Disposition: form-data; name="jarfile"; filename="tiering.jar"\r\n'
            b"Content-Type: application/x-java-archive\r\n\r\n%b\r\n--cut--\r\n" % job.read_bytes()
        )
        kind = {"Content-Type": "multipart/form-data; boundary=cut"}
        uploaded = json.loads(self.flink.send("POST", "/jars/upload", form, kind)[1])
        options = {
            "fluss.bootstrap.servers": self.address,
            "fluss.tiering.poll.table.interval": "200ms",
            **self._lake,
        }
        words = [word for key, value in options.items() for word in (f"--{key}", value)]
        target = f"/jars/{os.path.basename(uploaded['filename'])}/run"
        status, answer = self.flink.send("POST", target, json.dumps({"programArgsList": words}))
        assert status == 200, answer

    def java(self, op, **arguments):
        """Runs one of the operations that Driver.java lists."""
        print(json.dumps({"op": op, **arguments}), file=self._driver.stdin, flush=True)
        if not select.select([self._driver.stdout], [], [], PATIENCE)[0]:
            self._driver.kill()
            raise TimeoutError(f"Java did not answer {op} {arguments}")
        line = self._driver.stdout.readline()
        assert line, (self.home / "driver.log").read_text()[-4000:]
        reply = json.loads(line)
        if "error" in reply:
            raise JavaError(reply["error"])
        return reply["result"]

    def sql(self, statement):
        """Runs a statement in Fluss's catalog for Flink, and returns its rows."""
        return self.java("sql", statement=statement)
