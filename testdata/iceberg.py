#!/usr/bin/env python3
"""Have pyiceberg write the tables of iceberg/, and write the rows that each snapshot was given."""

import base64
import datetime as dt
import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa
from pyiceberg import transforms
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table
from pyiceberg.types import DoubleType, LongType, StringType

FOLDER = Path(__file__).resolve().parent / "iceberg"
WAREHOUSE = Path("/tmp/warehouse")  # the metadata keeps this path, so the tests read tables that were moved
Row = dict[str, Any]


def as_text(value: bytes | dt.date | dt.time | Decimal | UUID) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, dt.date | dt.time):
        return value.isoformat().replace("+00:00", "Z")
    return f"<{value}>" if isinstance(value, Decimal) else str(value)


def append(table: Table, rows: list[Row], **options: Any) -> None:
    stored = [
        {key: value.bytes if isinstance(value, UUID) else value for key, value in row.items()} for row in rows
    ]
    table.append(pa.Table.from_pylist(stored, table.schema().as_arrow()), **options)


def expect(table: Table, rows: list[Row]) -> None:
    """Record the rows of the latest snapshot, in the order of their ids."""
    names = [field.name for field in table.schema().fields]
    lines = [json.dumps({key: row.get(key) for key in names}, default=as_text) + "\n" for row in rows]
    text = "".join(lines).replace('"<', "").replace('>"', "")  # the json module writes no exact numbers
    (FOLDER / f"{table.name()[-1]}.s{len(table.snapshots()) - 1}.jsonl").write_text(text)


def events(catalog: SqlCatalog) -> None:
    def event(i: int, name: str = "kind") -> Row:
        row = {"id": i, name: ["view", "click", "buy"][i % 3], "amount": i * 2.5}
        return row | {"day": dt.date(2024, 3, 1 + (i - 1) // 4), "user": {"name": f"u{i % 4}", "age": 20 + i}}

    user = pa.struct({"name": pa.string(), "age": pa.int32()})
    schema = pa.schema(
        {"id": pa.int32(), "kind": pa.string(), "amount": pa.float32(), "day": pa.date32(), "user": user}
    )
    table = catalog.create_table("db.events", schema)
    table.update_spec().add_identity("day").commit()
    append(table, [event(i) for i in range(1, 7)])
    expect(table, [event(i) for i in range(1, 7)])
    table.manage_snapshots().create_tag(table.snapshots()[-1].snapshot_id, "first").commit()

    append(table, [event(i) for i in range(7, 11)])
    expect(table, [event(i) for i in range(1, 11)])
    table.manage_snapshots().create_branch(table.snapshots()[-1].snapshot_id, "audit").commit()

    table.delete("id = 2 OR id = 3")
    expect(table, [event(i) for i in [1, *range(4, 11)]])

    with table.update_schema() as update:
        update.rename_column("kind", "action").add_column("country", StringType())
        update.update_column("id", LongType()).update_column("amount", DoubleType())
    more = [event(11, "action") | {"country": "NO"}, event(12, "action") | {"country": "CH"}]
    append(table, more)
    expect(table, [event(i, "action") for i in [1, *range(4, 11)]] + more)

    append(table, [event(13, "action")], branch="audit")  # the newest snapshot is not the current one
    expect(table, [event(i, "action") for i in [*range(1, 11), 13]])


first, last = map(dt.datetime.fromisoformat, ["1969-12-31T23:59:59.999999", "2024-02-29T01:02:03.456789"])
COLUMNS: dict[str, tuple[pa.DataType, Any, Any]] = {
    "id": (pa.int64(), 1, 2),
    "boolean": (pa.bool_(), False, True),
    "int": (pa.int32(), -(2**31), 2**31 - 1),
    "long": (pa.int64(), -(2**63), 2**63 - 1),
    "float": (pa.float32(), -0.5, 0.1),
    "double": (pa.float64(), -1e300, 0.1),
    "small": (pa.decimal128(5, 2), Decimal("-1.28"), Decimal("-327.68")),
    "large": (pa.decimal128(38, 6), Decimal("-1.000001"), Decimal("1234567890123456789012.345678")),
    "string": (pa.string(), "", "é" * 20),
    "binary": (pa.binary(), b"", b"\x00\xff"),
    "fixed": (pa.binary(2), b"ab", b"\xff\x00"),
    "uuid": (pa.uuid(), UUID(int=1), UUID(int=2**127 + 5)),
    "date": (pa.date32(), first.date(), last.date()),
    "time": (pa.time64("us"), first.time(), last.time()),
    "timestamptz": (pa.timestamp("us", "UTC"), first.replace(tzinfo=dt.UTC), last.replace(tzinfo=dt.UTC)),
    "timestamp": (pa.timestamp("us"), first, last),
    "list": (pa.list_(pa.int32()), [], [1, None]),
    "map": (pa.map_(pa.string(), pa.int64()), {}, {"a": 1, "b": None}),
    "struct": (pa.struct({"a": pa.int32(), "b": pa.string()}), {"a": None, "b": "x"}, {"a": 1, "b": "y"}),
}


def types(catalog: SqlCatalog, name: str, version: int, identities: list[str]) -> None:
    schema = pa.schema({key: column[0] for key, column in COLUMNS.items()})
    short_paths = {"write.object-storage.enabled": "true", "write.object-storage.partitioned-paths": "false"}
    table = catalog.create_table(f"db.{name}", schema, properties=short_paths | {"format-version": version})
    with table.update_spec() as update:
        for key in identities:
            update.add_field(key, transforms.IdentityTransform())
    rows: list[Row] = [{key: column[i] for key, column in COLUMNS.items()} for i in (1, 2)]
    rows.append({"id": 3})
    append(table, rows)
    expect(table, rows)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    WAREHOUSE.mkdir()
    try:
        catalog = SqlCatalog("test", uri="sqlite://", warehouse=f"file://{WAREHOUSE}")
        catalog.create_namespace("db")
        events(catalog)
        types(catalog, "types", 1, [])
        types(catalog, "identities", 2, [key for key in list(COLUMNS)[1:-3] if key != "uuid"])
        for identifier in catalog.list_tables("db"):
            table = catalog.load_table(identifier)
            for older in table.metadata.metadata_log:
                table.io.delete(older.metadata_file)
            shutil.copytree(table.location().removeprefix("file://"), FOLDER / identifier[-1])
    finally:
        shutil.rmtree(WAREHOUSE)


if __name__ == "__main__":
    main()
