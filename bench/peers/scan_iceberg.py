"""Race scans of an Iceberg table against iceberg-go: scan_iceberg.py TABLE --cli PATH --rival PATH.

The table is written if it does not exist: six files of a million rows, with zstd, which is Iceberg's default.
Each run opens it anew and decodes every column, on default threads. The readers take turns, and each keeps its
least CPU time, on all threads and without the start of its process.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import iceberg_writer as iceberg
from make_tables import ICEBERG_TYPES
from plan_tables import check

FILES, ROWS_PER_FILE = 6, 1_000_000
POSITIONS_PER_FILE, KEYS_PER_FILE = ROWS_PER_FILE // 10, ROWS_PER_FILE // 100
DELETED = {"none": 0, "positions": FILES * POSITIONS_PER_FILE, "equality": FILES * KEYS_PER_FILE}
"""The number of deleted rows in the snapshots 1, 2 and 3."""

SCHEMA = iceberg.schema_of(ICEBERG_TYPES)
POSITIONS = iceberg.schema_of({"file_path": "string", "pos": "long"}, 2147483546, step=-1, required=True)


def orders(rng: np.random.Generator, first_id: int) -> pa.Table:
    def below(limit: int) -> pa.Array:
        return pa.array(rng.integers(limit, size=ROWS_PER_FILE))

    ids = np.arange(first_id, first_id + ROWS_PER_FILE)
    micros = 1_704_067_200_000_000 + ids * 3_000_000 + below(3_000_000).to_numpy()
    columns = {
        "id": ids,
        "ts": micros,
        "customer": pa.array(f"customer-{i:06d}" for i in range(50_000)).take(below(50_000)),
        "status": pa.array(["open", "paid", "shipped", "returned"]).take(below(4)),
        "quantity": below(50),
        "price": pc.divide(below(100_000), 100.0),
        "weight": pc.divide(below(4000), 4.0),
        "day": (micros // 86_400_000_000).astype(np.int32),
    }
    return pa.table(columns).cast(iceberg.arrow_schema(SCHEMA))


def write(path: Path, rows: pa.Table, **fields: Any) -> Any:
    pq.write_table(rows, path, compression="zstd", store_schema=False, store_decimal_as_integer=True)
    return iceberg.describe(path, path.stat().st_size, len(rows), **fields)


def make_table(root: Path) -> None:
    shutil.rmtree(root / "metadata", ignore_errors=True)
    table, rng = iceberg.IcebergWriter(root, SCHEMA), np.random.default_rng(1)
    data, positions = [], []
    for number in range(FILES):
        path = root / f"data-{number}.parquet"
        data.append(write(path, orders(rng, number * ROWS_PER_FILE)))
        deleted = np.sort(rng.choice(ROWS_PER_FILE, POSITIONS_PER_FILE, replace=False))
        rows = pa.table([[str(path)] * len(deleted), deleted], iceberg.arrow_schema(POSITIONS).names)
        bound = {"file_path": str(path)}
        positions.append(
            write(
                root / f"positions-{number}.parquet",
                rows.cast(iceberg.arrow_schema(POSITIONS)),
                content=iceberg.POSITION_DELETES,
                **iceberg.statistics(POSITIONS, len(rows), bound, bound),
            )
        )
    ids = rng.choice(FILES * ROWS_PER_FILE, DELETED["equality"], replace=False)
    keys = pa.table([ids], schema=iceberg.arrow_schema(SCHEMA.select("id")))
    table.commit(data, parent=0)
    table.commit(positions, parent=1)
    table.commit([write(root / "keys.parquet", keys, content=iceberg.EQUALITY_DELETES, equality_ids=[1])], 1)
    table.save()


def cpu_ms(command: list[str], rows: int) -> float:
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    check(command[0], result["rows"], rows)
    return float(result["cpu_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--cli", required=True)
    parser.add_argument("--rival", required=True, help="the program in icebergscan/")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    metadata = args.table.resolve() / "metadata/v1.metadata.json"
    if not metadata.exists():
        make_table(args.table.resolve())
    print("| deletes | parqvec, ms | iceberg-go, ms | ratio |\n| --- | ---: | ---: | ---: |")
    for snapshot, (name, deleted) in enumerate(DELETED.items(), 1):
        flags, rows = (
            [f"--snapshot={snapshot}", "--seconds=1", str(metadata)],
            FILES * ROWS_PER_FILE - deleted,
        )
        ours, theirs = [], []
        for _ in range(args.rounds):
            ours.append(cpu_ms([args.cli, "bench", "--json", *flags], rows))
            theirs.append(cpu_ms([args.rival, *flags], rows))
        print(f"| {name} | {min(ours):.0f} | {min(theirs):.0f} | {min(theirs) / min(ours):.2f} |", flush=True)


if __name__ == "__main__":
    main()
