"""Write tables of 20,000 files, to time planning: make_tables.py FORMAT OUTDIR.

Each commit adds one day of 100 files, with statistics for every column. Only the files that QUERIES need
exist, so a reader that does not prune fails. Each format imports only its own libraries.
"""

from __future__ import annotations

import argparse
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

DAYS, FILES_PER_DAY, ROWS_PER_FILE = 200, 100, 2
FIRST_DAY = date(2024, 1, 1)
ABSENT_SIZE = 2000
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "ts": pa.timestamp("us", "UTC"),
        "customer": pa.string(),
        "status": pa.string(),
        "quantity": pa.int32(),
        "price": pa.decimal128(9, 2),
        "weight": pa.float64(),
        "day": pa.date32(),
    }
)
Json = dict[str, Any]


@dataclass(frozen=True)
class Query:
    where: str
    files: range  # the numbers of the files that hold its rows


DAY = "2024-04-10"
QUERIES = {
    "partition": Query(f"day = '{DAY}'", range(10_000, 10_100)),
    "statistics": Query("id >= 24690 AND id <= 24693", range(12_345, 12_347)),
}
PRESENT = {number for query in QUERIES.values() for number in query.files}


def rows_in(number: int) -> list[Json]:
    """Return the rows of one file, which ascend in every column."""
    day = FIRST_DAY + timedelta(days=number // FILES_PER_DAY)
    start = datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(minutes=number % FILES_PER_DAY)
    return [
        {
            "id": number * ROWS_PER_FILE + i,
            "ts": start + timedelta(seconds=i),
            "customer": f"customer-{number * 7919 % 50_000 + i:06d}",
            "status": ("open", "shipped")[i],
            "quantity": number % 50 + i,
            "price": Decimal(number % 9973 + i).scaleb(-2),
            "weight": number % 101 / 4 + i,
            "day": day,
        }
        for i in range(ROWS_PER_FILE)
    ]


def days() -> Iterator[range]:
    return (range(day * FILES_PER_DAY, (day + 1) * FILES_PER_DAY) for day in range(DAYS))


def write_file(path: Path, number: int, schema: pa.Schema) -> int:
    """Write a data file if a query needs it, and return the size that the log is to state."""
    if number not in PRESENT:
        return ABSENT_SIZE
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows_in(number), schema), path, store_schema=False)
    return path.stat().st_size


DELTA_TYPES = ["long", "timestamp", "string", "string", "integer", "decimal(9,2)", "double", "date"]
DELTA_COMMITS_AFTER_CHECKPOINT = 10


def delta_header() -> list[Json]:
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {}}
        for name, kind in zip(SCHEMA.names, DELTA_TYPES, strict=True)
    ]
    metadata = {
        "id": "5b1f0c5e-0000-4000-8000-000000000001",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {},
        "createdTime": 0,
    }
    return [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]


def delta_bound(value: datetime | Decimal) -> str | float:
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def delta_add(root: Path, number: int) -> Json:
    least, most = rows_in(number)
    day, _ = str(least.pop("day")), most.pop("day")
    stats = {
        "numRecords": ROWS_PER_FILE,
        "minValues": least,
        "maxValues": most,
        "nullCount": dict.fromkeys(least, 0),
    }
    path = f"day={day}/part-{number:05d}.parquet"
    add = {
        "path": path,
        "partitionValues": {"day": day},
        "size": write_file(root / path, number, SCHEMA.remove(SCHEMA.get_field_index("day"))),
        "modificationTime": 1_700_000_000_000,
        "dataChange": True,
        "stats": json.dumps(stats, default=delta_bound),
    }
    return {"add": add}


def make_delta(out: Path) -> None:
    """Write `commits`, which has 200 of them, and `checkpoint`, to which deltalake adds one 10 before the end."""
    from deltalake import DeltaTable

    root = out / "commits"
    (root / "_delta_log").mkdir(parents=True)
    for version, numbers in enumerate(days()):
        actions = ([] if version else delta_header()) + [delta_add(root, number) for number in numbers]
        text = "".join(json.dumps(action, separators=(",", ":")) + "\n" for action in actions)
        (root / f"_delta_log/{version:020}.json").write_text(text)
    copy = shutil.copytree(root, out / "checkpoint")
    DeltaTable(copy, version=DAYS - 1 - DELTA_COMMITS_AFTER_CHECKPOINT).create_checkpoint()


ICEBERG_TYPES = {
    "id": "long",
    "ts": "timestamptz",
    "customer": "string",
    "status": "string",
    "quantity": "int",
    "price": "decimal(9, 2)",
    "weight": "double",
    "day": "date",
}


def make_iceberg(out: Path) -> None:
    """Write `manifests`, which has 200 of them."""
    import iceberg_writer as iceberg

    root, schema = out / "manifests", iceberg.schema_of(ICEBERG_TYPES)
    table, stored = iceberg.IcebergWriter(root, schema, partition_by="day"), iceberg.arrow_schema(schema)
    for parent, numbers in enumerate(days()):
        files = []
        for number in numbers:
            path, (least, most) = root / f"data/part-{number:05d}.parquet", rows_in(number)
            size, day = write_file(path, number, stored), (least["day"] - date(1970, 1, 1)).days
            statistics = iceberg.statistics(schema, ROWS_PER_FILE, least, most)
            files.append(iceberg.describe(path, size, ROWS_PER_FILE, day, **statistics))
        table.commit(files, parent)
    table.save()


MAKERS = {"delta": make_delta, "iceberg": make_iceberg}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=MAKERS)
    parser.add_argument("out", type=Path, help="a new folder, which gets a folder for each table")
    args = parser.parse_args()
    MAKERS[args.format](args.out.resolve())


if __name__ == "__main__":
    main()
