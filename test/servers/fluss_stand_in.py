"""A stand-in for Fluss on loopback, with the one table `db.t`, that can fail or fall silent."""

import json
import socketserver
import struct
import threading

import pytest

HELLO, DATABASES, TABLE, TABLES, SNAPSHOT, LOGIN = 1000, 1003, 1007, 1008, 1032, 1038
PATH = b"\x0a\x07\x0a\x02db\x12\x01t"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*values):
    """The fields 1, 2 and so on."""
    return b"".join(field(number, value) for number, value in enumerate(values, 1))


class Connection(socketserver.StreamRequestHandler):
    def handle(self):
        while head := self.rfile.read(12):
            size, key, _, request_id = struct.unpack(">ihhi", head)
            request = self.rfile.read(size - 8)
            if key == self.server.silent_at:
                self.server.is_waited_for.set()
                continue
            reply = self.server.answer(key, request)
            kind, body = (1, message(reply)) if isinstance(reply, int) else (0, reply)
            self.wfile.write(struct.pack(">ibi", len(body) + 5, kind, request_id) + body)


class StandIn(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, warehouse):
        super().__init__(("127.0.0.1", 0), Connection)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.warehouse, self.more_of_lake = warehouse, {}
        self.latest, self.readable, self.password = 18, 17, "hunter2"
        self.failing_at, self.silent_at, self.is_waited_for = None, None, threading.Event()

    def answer(self, key, request):
        """A reply, or the code of an error."""
        if key == self.failing_at:
            return 48
        if key == HELLO:
            return b"".join(field(1, message(each, 0, 0)) for each in range(HELLO, LOGIN + 1))
        if key == LOGIN:
            return b"" if request.endswith(f"\0admin\0{self.password}".encode()) else 46
        if key == DATABASES:
            return message(b"db")
        if key == TABLES:
            return message(b"t") if request == message(b"db") else 4
        if not request.startswith(PATH):
            return 7
        if key == TABLE:
            lake = {"enabled": "true", "format": "paimon", "paimon.warehouse": str(self.warehouse)}
            lake |= self.more_of_lake
            properties = {f"table.datalake.{name}": value for name, value in lake.items()}
            table = {"schema": {"columns": []}, "properties": properties}
            return message(7, 2, json.dumps(table).encode(), 1000, 2000)
        known = {b"": self.latest, field(3, 1): self.readable, field(2, self.latest): self.latest}
        found = known.get(request.removeprefix(PATH))
        return message(7, found, message(0, 1, 42)) if found else 53


@pytest.fixture
def fluss_stand_in(tmp_path):
    with StandIn(tmp_path / "warehouse") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
