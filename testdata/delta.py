#!/usr/bin/env python3
"""Have deltalake write the tables of delta/, and write the rows that each version was given."""

import base64
import datetime as dt
import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

FOLDER = Path(__file__).resolve().parent / "delta"
Row = dict[str, Any]


def write(name: str, rows: list[Row], schema: pa.Schema, **options: Any) -> None:
    write_deltalake(FOLDER / name, pa.Table.from_pylist(rows, schema), engine="rust", **options)


def as_text(value: bytes | dt.date | Decimal) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, dt.date) else f"<{value}>"


def expect(name: str, rows: list[Row], schema: pa.Schema) -> None:
    """Record the rows of the latest version, in the order of their ids."""
    lines = [json.dumps({key: row.get(key) for key in schema.names}, default=as_text) + "\n" for row in rows]
    text = "".join(lines).replace('"<', "").replace('>"', "")  # the json module writes no exact numbers
    (FOLDER / f"{name}.v{DeltaTable(FOLDER / name).version()}.jsonl").write_text(text)


def checkpoint(name: str) -> None:
    DeltaTable(FOLDER / name).create_checkpoint()


def events() -> None:
    def event(i: int) -> Row:
        kind = ["view", "click", "buy"][i % 3]
        return {"id": i, "kind": kind, "amount": i * 2.5, "day": dt.date(2024, 3, 1 + (i - 1) // 4)}

    schema = pa.schema({"id": pa.int64(), "kind": pa.string(), "amount": pa.float64(), "day": pa.date32()})
    rows = [event(i) for i in range(1, 7)]
    write("events", rows, schema, partition_by=["day"])
    expect("events", rows, schema)

    rows += (more := [event(i) for i in range(7, 11)])
    write("events", more, schema, mode="append")
    expect("events", rows, schema)

    rows = [row for row in rows if row["id"] not in (2, 3)]
    DeltaTable(FOLDER / "events").delete("id = 2 OR id = 3")
    expect("events", rows, schema)
    checkpoint("events")

    schema = schema.append(pa.field("country", pa.string()))
    rows += (more := [event(11) | {"country": "NO"}, event(12) | {"country": "CH"}])
    write("events", more, schema, mode="append", schema_mode="merge")
    expect("events", rows, schema)


def types() -> None:
    first, last = map(dt.datetime.fromisoformat, ["1969-12-31T23:59:59.999999", "2024-02-29T01:02:03.456789"])
    columns: dict[str, tuple[pa.DataType, Any, Any]] = {
        "id": (pa.int64(), 1, 2),
        "boolean": (pa.bool_(), False, True),
        "byte": (pa.int8(), -128, 127),
        "short": (pa.int16(), -32768, 32767),
        "integer": (pa.int32(), -(2**31), 2**31 - 1),
        "long": (pa.int64(), -(2**63), 2**63 - 1),
        "float": (pa.float32(), -0.5, 0.1),
        "double": (pa.float64(), -1e300, 0.1),
        "small": (pa.decimal128(5, 2), Decimal("-999.99"), Decimal("0.01")),
        "large": (pa.decimal128(38, 6), Decimal("-1.000001"), Decimal("1234567890123456789012.345678")),
        "string": (pa.string(), "", "é" * 80),
        "binary": (pa.binary(), b"", b"\x00\xff"),
        "date": (pa.date32(), first.date(), last.date()),
        "timestamp": (pa.timestamp("us", "UTC"), first.replace(tzinfo=dt.UTC), last.replace(tzinfo=dt.UTC)),
        "local": (pa.timestamp("us"), first, last),
        "list": (pa.list_(pa.int32()), [], [1, None]),
        "map": (pa.map_(pa.string(), pa.int64()), {}, {"a": 1, "b": None}),
        "struct": (pa.struct({"a": pa.int32(), "b": pa.string()}), {"a": None, "b": "x"}, {"a": 1, "b": "y"}),
    }
    schema = pa.schema({name: column[0] for name, column in columns.items()})
    rows: list[Row] = [{name: column[i] for name, column in columns.items()} for i in (1, 2)]
    rows.append({"id": 3})
    write("types", rows, schema)
    expect("types", rows, schema)
    checkpoint("types")


def escapes() -> None:
    schema = pa.schema({"id": pa.int64(), "key": pa.string(), "n": pa.int32()})
    keys = ["a b", "a+b", "50%", "%20", "x=y/z", "é?#", None]
    rows = [{"id": i, "key": key, "n": -i if i else None} for i, key in enumerate(keys)]
    write("escapes", rows, schema, partition_by=["key", "n"])
    expect("escapes", rows, schema)

    rows = [row | {"id": 10 + i} for i, row in enumerate(rows[1:4])]
    write("escapes", rows, schema, mode="overwrite")
    expect("escapes", rows, schema)
    checkpoint("escapes")


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    events()
    types()
    escapes()


if __name__ == "__main__":
    main()
