"""Enough of a Hive metastore to inject faults. What a real one does is tested in hive/."""

import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

PAIMON = "org.apache.paimon.hive.mapred.Paimon"
REPLY, EXCEPTION = 2, 3
ACQUIRED, WAITING = 1, 2


class Map(dict):
    """A plain dict is a struct, by the ids of its fields."""


class Short(int):
    pass


class Long(int):
    pass


TYPES = {bool: 2, float: 4, Short: 6, int: 8, Long: 10, str: 11, dict: 12, Map: 13, list: 15}
KINDS = {code: kind for kind, code in TYPES.items()}
FORMATS = {bool: "?", float: "d", Short: "h", int: "i", Long: "q"}


def encode(value):
    kind = type(value)
    if kind in FORMATS:
        return struct.pack(">" + FORMATS[kind], value)
    if kind is str:
        return encode(len(value.encode())) + value.encode()
    if kind is dict:
        fields = (struct.pack(">bh", TYPES[type(v)], id_) + encode(v) for id_, v in value.items())
        return b"".join(fields) + b"\0"
    if kind is Map:
        pairs = (encode(key) + encode(item) for key, item in value.items())
        return struct.pack(">bbi", 11, 11, len(value)) + b"".join(pairs)
    item_type = TYPES[type(value[0]) if value else str]
    return struct.pack(">bi", item_type, len(value)) + b"".join(map(encode, value))


def unpack(stream, layout):
    return struct.unpack(">" + layout, stream.read(struct.calcsize(">" + layout)))


def decode(stream, code):
    kind = KINDS[code]
    if kind in FORMATS:
        return kind(*unpack(stream, FORMATS[kind]))
    if kind is str:
        return stream.read(*unpack(stream, "i")).decode()
    if kind is dict:
        fields = {}
        while field_type := unpack(stream, "b")[0]:
            [id_] = unpack(stream, "h")
            fields[id_] = decode(stream, field_type)
        return fields
    if kind is Map:
        key, item, count = unpack(stream, "bbi")
        return Map((decode(stream, key), decode(stream, item)) for _ in range(count))
    item, count = unpack(stream, "bi")
    return [decode(stream, item) for _ in range(count)]


class Call:
    def __init__(self, stream, connection):
        unpack(stream, "I")
        self.method, self.sequence = decode(stream, TYPES[str]), decode(stream, TYPES[int])
        self.arguments, self.send = decode(stream, TYPES[dict]), connection.sendall

    def header(self, kind=REPLY):
        return struct.pack(">I", 0x80010000 | kind) + encode(self.method) + encode(self.sequence)

    def reply(self, body, kind=REPLY):
        return self.header(kind) + encode(body)


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError, struct.error):
            while reply := self.server.receive(Call(self.rfile, self.connection)):
                self.wfile.write(reply)


def table_entry(name, location, formats=PAIMON, keys=(), **parameters):
    storage = {1: [], 2: location, 3: formats + "InputFormat", 4: formats + "OutputFormat"}
    keys = [{1: key, 2: "string"} for key in keys]
    return {1: name, 2: "db", 7: storage, 8: keys, 9: Map(parameters), 12: "MANAGED_TABLE"}


class StandIn(socketserver.ThreadingTCPServer):
    """`faults[method](call)` answers in the method's place: with bytes, or None to hang up."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.databases, self.tables, self.partitions, self.locks = {}, {}, set(), {}
        self.faults, self.calls = {}, []
        self.is_waited_for, self.is_over = threading.Event(), threading.Event()

    def receive(self, call):
        self.calls.append(call)
        return self.faults.get(call.method, self.answer)(call)

    def answer(self, call):
        return call.reply(getattr(self, call.method)(*call.arguments.values()) or {})

    def stay_silent(self, _):
        self.is_waited_for.set()
        self.is_over.wait()

    def sent(self, method):
        return [call.arguments for call in self.calls if call.method == method]

    def set_ugi(self, user, _):
        return {0: [user]}

    def get_all_databases(self):
        return {0: list(self.databases)}

    def get_database(self, name):
        return {0: self.databases[name]} if name in self.databases else {1: {1: name}}

    def create_database(self, database):
        self.databases[database[1].lower()] = database

    def get_all_tables(self, database):
        return {0: [name for name, table in self.tables.items() if table[2] == database]}

    def get_table_objects_by_name_req(self, request):
        return {0: {1: [self.tables[name] for name in request[2]]}}

    def get_table_req(self, request):
        table = self.tables.get(request[2])
        return {0: {1: table}} if table and table[2] == request[1] else {2: {1: "not found"}}

    def create_table(self, table):
        if table[1].lower() in self.tables:
            return {1: {1: "it exists"}}
        self.tables[table[1].lower()] = table | {1: table[1].lower()}
        return None

    def alter_table_with_environment_context(self, _, name, table, __):
        self.tables[name] = table

    def get_partition_names(self, *_):
        return {0: sorted(self.partitions)}

    def add_partitions_req(self, request):
        self.partitions |= {f"dt={partition[1][0]}" for partition in request[3]}
        return {0: {}}

    def drop_partitions_req(self, request):
        self.partitions -= set(request[3][1])
        return {0: {}}

    def lock(self, request):
        id_ = Long(len(self.calls))
        self.locks[id_] = request
        return self.check_lock({1: id_})

    def _state(self, id_):
        return ACQUIRED if id_ == min(self.locks) else WAITING

    def check_lock(self, request):
        id_ = request[1]
        return {0: {1: id_, 2: self._state(id_)}} if id_ in self.locks else {3: {1: "no lock"}}

    def heartbeat(self, request):
        return None if request[1] in self.locks else {1: {1: "no lock"}}

    def unlock(self, request):
        self.locks.pop(request[1], None)

    def show_locks(self, _):
        shown = [
            {1: Long(id_), 5: self._state(id_), 10: lock[3], 11: lock[4], 13: lock.get(5, "")}
            for id_, lock in self.locks.items()
        ]
        return {0: {1: shown}}


@contextmanager
def serving():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.is_over.set()
            server.shutdown()
