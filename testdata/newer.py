#!/usr/bin/env python3
"""Write the files with variants, geospatial types and ALP. Their rows come from what was written."""

import gzip
import json
import math
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from make import HERE, by_duckdb, by_pyarrow
from oracle import json_lines

# DuckDB shreds each column for the shape that most of its rows have.
VARIANTS = """
    SELECT i AS id,
        CASE i % 5
            WHEN 0 THEN {'user': 'u' || i, 'items': [{'count': 1}, {'count': i}]}::VARIANT
            WHEN 1 THEN {'user': i, 'day': DATE '2024-01-31' + i, 'price': (i / 8)::DECIMAL(9, 3)}::VARIANT
            WHEN 2 THEN {'user': repeat('é', i), 'more': {'z': true, 'a': [[], [0.5::DOUBLE]]}}::VARIANT
            WHEN 3 THEN [i, NULL]::VARIANT
        END AS event,
        CASE WHEN i % 9 = 0 THEN 'none'::VARIANT ELSE i::VARIANT END AS number
    FROM (SELECT range::INTEGER AS i FROM range(300))
"""


class Wkb(pa.ExtensionType):  # type: ignore[misc]
    """pyarrow writes this extension as GEOMETRY or, if it has edges, as GEOGRAPHY."""

    def __init__(self, **details: str) -> None:
        self.details = details
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return json.dumps(self.details).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: Any, serialized: bytes) -> "Wkb":
        return cls(**json.loads(serialized))


def save(name: str, data: bytes, rows: str) -> None:
    (HERE / f"{name}.parquet").write_bytes(data)
    (HERE / f"{name}.expected.jsonl.gz").write_bytes(gzip.compress(rows.encode(), mtime=0))


def rows_of(table: pa.Table) -> str:
    return "".join(json_lines(by_pyarrow(table)))


def variants() -> None:
    rows = duckdb.sql(f"SELECT id, event::JSON, number::JSON FROM ({VARIANTS})").fetchall()
    lines = [
        f'{{"id":{i},"event":{json.dumps(json.loads(event or "null"), sort_keys=True)},"number":{number}}}\n'
        for i, event, number in rows
    ]
    save("duckdb_variants", by_duckdb(VARIANTS), "".join(lines))


def shapes() -> None:
    flat = pa.array([struct.pack("<BIdd", 1, 1, i - 3, 2 * i) if i != 2 else None for i in range(6)])
    high = pa.array([struct.pack("<BIddd", 1, 1001, i, -i, 100.5 + i) for i in range(6)])
    columns = {
        "place": Wkb(crs="OGC:CRS84").wrap_array(flat),
        "peak": Wkb(crs="EPSG:3857").wrap_array(high),
        "route": Wkb(crs="OGC:CRS84", edges="spherical").wrap_array(flat),
    }
    rows = rows_of(pa.table({name: column.storage for name, column in columns.items()}))
    save("pyarrow_geospatial", by_pyarrow(pa.table(columns), store_schema=False), rows)


def alp() -> None:
    odd = [math.nan, -0.0, math.inf, math.pi, 5e-324, None]
    prices = [odd[i // 97 % len(odd)] if i % 97 == 0 else (i * i % 9973 - 900) / 100 for i in range(2500)]
    columns = {"double": prices, "float": pa.array(prices, pa.float32()), "same": [1.5] * len(prices)}
    table = pa.table(columns)
    with tempfile.TemporaryDirectory() as folder:
        plain, encoded = Path(folder, "plain.parquet"), Path(folder, "alp.parquet")
        pq.write_table(table, plain)
        subprocess.run(["go", "run", "./alp", plain, encoded], cwd=HERE.parent / "bench/peers", check=True)
        save("arrowgo_alp", encoded.read_bytes(), rows_of(table))


if __name__ == "__main__":
    variants()
    shapes()
    alp()
