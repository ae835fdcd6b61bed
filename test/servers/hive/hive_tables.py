"""Tables of Hive's own kind: an entry in the metastore, and files as Hive lays them out."""

from pathlib import Path
from urllib.parse import urlparse

import pyarrow
import pyarrow.orc
import pyarrow.parquet

HIVE = "org.apache.hadoop.hive"
# The input format, the output format and the serializer.
CLASSES = {
    "parquet": (
        f"{HIVE}.ql.io.parquet.MapredParquetInputFormat",
        f"{HIVE}.ql.io.parquet.MapredParquetOutputFormat",
        f"{HIVE}.ql.io.parquet.serde.ParquetHiveSerDe",
    ),
    "orc": (
        f"{HIVE}.ql.io.orc.OrcInputFormat",
        f"{HIVE}.ql.io.orc.OrcOutputFormat",
        f"{HIVE}.ql.io.orc.OrcSerde",
    ),
    "text": (
        "org.apache.hadoop.mapred.TextInputFormat",
        f"{HIVE}.ql.io.HiveIgnoreKeyTextOutputFormat",
        f"{HIVE}.serde2.lazy.LazySimpleSerDe",
    ),
}


def write_text(table, path):
    path.write_text("".join(f"{row['id']}\x01{row['note']}\n" for row in table.to_pylist()))


WRITERS = {
    "parquet": pyarrow.parquet.write_table,
    "orc": pyarrow.orc.write_table,
    "text": write_text,
}


def folder_of(entry):
    return Path(urlparse(entry["sd"]["location"]).path)


class HiveTable:
    """Has the columns `id` and `note`, and perhaps the partition key `dt`."""

    def __init__(self, db, name, file_format="parquet", partitioned=False, **fields):
        self.db, self.name, self.file_format, self.rows = db, name, file_format, []
        if db.name not in db.metastore.get_all_databases():
            db.metastore.create_database({"name": db.name, "locationUri": f"file:{db.path}"})
        reader, writer, serializer = CLASSES[file_format]
        self._storage = {
            "cols": [{"name": "id", "type": "bigint"}, {"name": "note", "type": "string"}],
            "inputFormat": reader,
            "outputFormat": writer,
            "serdeInfo": {"serializationLib": serializer, "parameters": {}},
        }
        db.metastore.create_table(
            {
                "dbName": db.name,
                "tableName": name,
                "tableType": "MANAGED_TABLE",
                "sd": self._storage,
                "partitionKeys": [{"name": "dt", "type": "string"}] if partitioned else [],
                "parameters": {},
                **fields,
            }
        )

    def insert(self, ids, dt=None, below=".", folder=None):
        """Writes a file `below` the table's folder or the partition's, which can be any `folder`."""
        folder = self._folder(dt, folder) / below
        folder.mkdir(exist_ok=True)
        notes = [f"note {id_}" for id_ in ids]
        file = folder / f"{len(self.rows):06}_0"
        WRITERS[self.file_format](pyarrow.table({"id": ids, "note": notes}), file)
        self.rows += [f"{id_}|note {id_}" + (f"|{dt}" if dt else "") for id_ in ids]
        self.rows.sort()
        return self

    def _folder(self, dt, folder):
        if not dt:
            return folder_of(self.db.entry(self.name))
        if dt not in self.db.partitions(self.name):
            names = {"dbName": self.db.name, "tableName": self.name}
            storage = self._storage | {"location": folder and f"file:{folder}"}
            self.db.metastore.add_partition({**names, "values": [dt], "sd": storage})
        return folder_of(self.db.partitions(self.name)[dt])
