"""A real Flink session cluster on loopback, with Paimon's connector. flink.mk fetches its jars."""

import http.client
import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, closing

from harness import BUILD

LOGGING = """
rootLogger.level = WARN
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = CONSOLE
"""
MEMORY = {
    "task.heap.size": "640m",
    "managed.size": "384m",
    "task.off-heap.size": "128m",
    "framework.heap.size": "128m",
    "framework.off-heap.size": "128m",
    "network.min": "128m",
    "network.max": "128m",
    "jvm-metaspace.size": "256m",
    "jvm-overhead.min": "192m",
    "jvm-overhead.max": "192m",
}
HOSTS = (
    *("rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host"),
    *("taskmanager.host", "taskmanager.bind-host"),
)
OPENS = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("util", "lang", "nio")]
MAINS = {
    "jobmanager": "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
    "taskmanager": "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
}


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def eventually(probe, seconds=90):
    """Returns the first true answer of `probe`."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"{probe} stayed false"
        time.sleep(0.1)
    return answer


class FlinkCluster:
    """A JobManager and a TaskManager, in UTC, which keep their files and logs in `home`."""

    def __init__(self, home, version="2.2.0", extra_jars=(), settings=None):
        release = BUILD / "flink" / version
        jars = [*sorted(release.glob("**/pyflink/lib/*.jar")), *sorted(release.glob("jars/*.jar"))]
        if not jars:
            raise FileNotFoundError(f"Flink is missing: run `make {release}.stamp`")
        self.home = home
        self.connector = next(release.glob("jars/paimon-flink-*.jar"))
        self.port, rpc_port = free_ports(2)
        self.url = f"http://127.0.0.1:{self.port}"
        self._configure(rpc_port, settings or {})
        self._processes = [self._start(role, [*jars, *extra_jars]) for role in MAINS]
        try:
            eventually(self._is_ready, 300)
        except BaseException:
            self.close()
            raise

    def _configure(self, rpc_port, more):
        settings = {
            **dict.fromkeys(HOSTS, "127.0.0.1"),
            **{f"taskmanager.memory.{key}": size for key, size in MEMORY.items()},
            "rest.port": self.port,
            "jobmanager.rpc.port": rpc_port,
            "taskmanager.numberOfTaskSlots": 4,
            "taskmanager.cpu.cores": 2,
            "io.tmp.dirs": self.home,
            "web.tmpdir": self.home,
            # The rest only saves time.
            "web.refresh-interval": "100 ms",
            "cluster.registration.error-delay": "500 ms",
            **more,
        }
        lines = "".join(f"{key}: {value}\n" for key, value in settings.items())
        (self.home / "config.yaml").write_text(lines)
        (self.home / "log4j2.properties").write_text(LOGGING)

    def _start(self, role, jars):
        with (self.home / f"{role}.log").open("w") as log:
            return subprocess.Popen(
                [
                    *("java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                    *OPENS,
                    f"-Dlog4j.configurationFile={self.home}/log4j2.properties",
                    "-Duser.timezone=UTC",
                    *("-cp", ":".join(map(str, jars)), MAINS[role], "--configDir", self.home),
                ],
                stdout=log,
                stderr=log,
                cwd=self.home,
                env={**os.environ, "LC_ALL": "C.UTF-8"},
            )

    def _is_ready(self):
        for role, process in zip(MAINS, self._processes, strict=True):
            assert process.poll() is None, (self.home / f"{role}.log").read_text()[-4000:]
        try:
            return self.get("/overview").get("taskmanagers")
        except ConnectionError:
            return False

    def send(self, method, target, body=None, headers=None):
        """Returns the status and body of one request."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, target, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def get(self, target):
        return json.loads(self.send("GET", target)[1])

    def jobs(self):
        """The state of each job, by its id."""
        return {job["id"]: job["status"] for job in self.get("/jobs")["jobs"]}

    def jars(self):
        return [jar["name"] for jar in self.get("/jars")["files"]]

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
