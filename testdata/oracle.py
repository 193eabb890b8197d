#!/usr/bin/env python3
"""Print a Parquet file's rows as pyarrow reads them, in the JSON form of `parqvec cat`."""

import base64
import datetime
import json
import math
import struct
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

type Render = Callable[[pa.Scalar], str]
type Leaves = Iterator[tuple[pq.ColumnSchema, pa.DataType]]  # each with the type that ARROW:schema gives it

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
DAYS_PER_400_YEARS = 146_097


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def date_text(days: int) -> str:
    # The calendar repeats every 400 years, which takes us past datetime's year 9999.
    cycles, rest = divmod(days, DAYS_PER_400_YEARS)
    day = datetime.date(1970, 1, 1) + datetime.timedelta(days=rest)
    year = day.year + 400 * cycles
    return f"{'-' if year < 0 else ''}{abs(year):04d}-{day.month:02d}-{day.day:02d}"


def time_text(ticks: int, unit: str) -> str:
    seconds, fraction = divmod(ticks, TICKS_PER_SECOND[unit])
    nanos = fraction * 10**9 // TICKS_PER_SECOND[unit]
    clock = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    return clock + f".{nanos:09d}".rstrip("0").rstrip(".")


def timestamp_text(ticks: int, unit: str, utc: bool) -> str:
    days, rest = divmod(ticks, 86_400 * TICKS_PER_SECOND[unit])
    return f"{date_text(days)}T{time_text(rest, unit)}{'Z' if utc else ''}"


def duration_text(ticks: int, unit: str) -> str:
    seconds, fraction = divmod(abs(ticks), TICKS_PER_SECOND[unit])
    decimals = f".{fraction * 10**9 // TICKS_PER_SECOND[unit]:09d}".rstrip("0").rstrip(".")
    return f"{'-' if ticks < 0 else ''}PT{seconds}{decimals}S"


def float_text(value: float, single: bool) -> str:
    if math.isnan(value):
        return '"NaN"'
    if math.isinf(value):
        return '"Infinity"' if value > 0 else '"-Infinity"'
    return str(np.float32(value)) if single else repr(value)


def object_text(fields: Iterable[tuple[str, str]]) -> str:
    return "{" + ",".join(f"{quote(name)}:{text}" for name, text in fields) + "}"


def interval_text(raw: bytes) -> str:
    return object_text(zip(("months", "days", "millis"), map(str, struct.unpack("<3I", raw)), strict=True))


def leaf_text(value: pa.Scalar, leaf: pq.ColumnSchema) -> str:
    """Render a value that is not null. The leaf supplies what Arrow's types leave out."""
    kind, types = value.type, pa.types
    if types.is_boolean(kind) or types.is_integer(kind):
        return json.dumps(value.as_py())
    if types.is_floating(kind):
        return float_text(float(value.as_py()), single=kind != pa.float64())
    if types.is_decimal(kind):
        return format(value.as_py(), "f")
    if types.is_date32(kind):
        return quote(date_text(value.value))
    if types.is_time(kind):
        return quote(time_text(value.value, kind.unit))
    if types.is_timestamp(kind):
        return quote(timestamp_text(value.value, kind.unit, bool(kind.tz) or leaf.physical_type == "INT96"))
    raw = value.as_buffer().to_pybytes()
    if leaf.logical_type.type in ("STRING", "ENUM", "JSON"):
        return quote(raw.decode())
    if leaf.logical_type.type == "UUID":
        return quote(str(uuid.UUID(bytes=raw)))
    if leaf.converted_type == "INTERVAL":
        return interval_text(raw)
    return quote(base64.b64encode(raw).decode())


def struct_renderer(kind: pa.StructType, leaves: Leaves) -> Render:
    fields = [(field.name, renderer(field.type, leaves)) for field in kind]
    return lambda value: object_text((name, render(value[i])) for i, (name, render) in enumerate(fields))


def list_renderer(kind: pa.ListType, leaves: Leaves) -> Render:
    element = renderer(kind.value_type, leaves)
    return lambda value: "[" + ",".join(map(element, value.values)) + "]"


def map_renderer(kind: pa.MapType, leaves: Leaves) -> Render:
    key, item = renderer(kind.key_type, leaves), renderer(kind.item_type, leaves)

    def render(value: pa.MapScalar) -> str:
        entries = [(key(entry[0]), item(entry[1])) for entry in value.values]
        if kind.key_type == pa.string():
            return "{" + ",".join(f"{k}:{v}" for k, v in entries) + "}"
        return "[" + ",".join(object_text([("key", k), ("value", v)]) for k, v in entries) + "]"

    return render


def leaf_renderer(leaf: pq.ColumnSchema, declared: pa.DataType) -> Render:
    if pa.types.is_duration(declared):
        return lambda value: quote(duration_text(value.as_py(), declared.unit))
    return lambda value: leaf_text(value, leaf)


def renderer(kind: pa.DataType, leaves: Leaves) -> Render:
    """Return the function that renders values of a type, taking the type's leaves from leaves."""
    if pa.types.is_struct(kind):
        render = struct_renderer(kind, leaves)
    elif pa.types.is_map(kind):
        render = map_renderer(kind, leaves)
    elif pa.types.is_list(kind):
        render = list_renderer(kind, leaves)
    else:
        render = leaf_renderer(*next(leaves))
    return lambda value: render(value) if value.is_valid else "null"


def leaf_types(kind: pa.DataType) -> Iterator[pa.DataType]:
    if kind.num_fields == 0:
        yield kind
    for i in range(kind.num_fields):
        yield from leaf_types(kind.field(i).type)


def json_lines(data: bytes) -> Iterator[str]:
    """Yield a line for each row of the file whose bytes are data."""
    # Of all that ARROW:schema says, only durations change the text. pyarrow has no option to ignore the rest.
    declared = pq.ParquetFile(pa.BufferReader(data), arrow_extensions_enabled=False).schema_arrow
    file = pq.ParquetFile(
        pa.BufferReader(data.replace(b"ARROW:schema", b"ARROW:hidden")),
        coerce_int96_timestamp_unit="us",
        arrow_extensions_enabled=False,
        page_checksum_verification=True,
    )
    rows = file.read().to_struct_array()
    leaves = map(file.schema.column, range(len(file.schema)))
    render = struct_renderer(rows.type, zip(leaves, leaf_types(pa.struct(declared)), strict=True))
    return (render(row) + "\n" for row in rows)


if __name__ == "__main__":
    sys.stdout.writelines(json_lines(Path(sys.argv[1]).read_bytes()))
