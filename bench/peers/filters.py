#!/usr/bin/env python3
"""Race filters into lists and maps, and ILIKE, against DuckDB 2: CPU time on one thread, for a million rows."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1_000_000
FILTERS = [
    "array_contains(tags, 'tag7')",
    "attrs['key3'] = 'value5'",
    "title ILIKE '%zoë%'",
    "title ILIKE '%WORD17 %'",
]


def write_orders(path: Path) -> None:
    """Lists and maps have up to five dictionary-encoded items. Titles are distinct, and 4% are not ASCII."""
    rng = np.random.default_rng(1)
    lengths = rng.integers(0, 6, ROWS)
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)

    def names(prefix: str, numbers: Any) -> Any:
        return pa.array([f"{prefix}{n}" for n in range(numbers.max() + 1)]).take(numbers)

    keys = np.arange(offsets[-1]) - np.repeat(offsets[:-1] - rng.integers(0, 4, ROWS), lengths)
    words = np.array([f"Word{n}" for n in range(297)] + ["Zoë", "ÅSA", "Müller"])
    columns = {
        "id": np.arange(ROWS),
        "tags": pa.ListArray.from_arrays(offsets, names("tag", rng.integers(0, 200, offsets[-1]))),
        "attrs": pa.MapArray.from_arrays(
            offsets, names("key", keys), names("value", rng.integers(0, 50, offsets[-1]))
        ),
        "title": [" ".join(row) for row in words[rng.integers(0, len(words), (ROWS, 4))].tolist()],
    }
    pq.write_table(pa.table(columns), path, row_group_size=250_000)


def run(*command: str) -> Any:
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="is written unless it exists")
    parser.add_argument("--cli", required=True)
    parser.add_argument("--duckdb2", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not args.file.exists():
        write_orders(args.file)
    print("| filter | rows | DuckDB 2, ms | parqvec, ms | ratio |\n| --- | --: | --: | --: | --: |")
    for where in FILTERS:
        source = f"FROM '{args.file}' WHERE {where}"
        rival = [args.duckdb2, "-seconds=1", f"-count=SELECT count(*) {source}", f"SELECT sum(id) {source}"]
        bench = [args.cli, "bench", "--json", "--seconds=1", "--threads=1", "--columns=id", "--where", where]
        rounds = [(run(*rival), run(*bench, str(args.file))) for _ in range(args.rounds)]
        count = rounds[0][0]["count"]
        if rounds[0][1]["rows"] != count:
            raise SystemExit(f"{where}: {rounds[0][1]['rows']} rows, but DuckDB has {count}")
        theirs, ours = (min(pair[i]["cpu_ms"] for pair in rounds) for i in range(2))
        print(f"| `{where}` | {count:,} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
