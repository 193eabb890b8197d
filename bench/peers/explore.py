"""Times parqvec's stats and count --by against DuckDB 2's SUMMARIZE and GROUP BY, on one thread.

Each figure is the least CPU time of several rounds, in which the two take turns. parqvec's is that of a whole
process, with its start and its output. DuckDB's is that of the statement alone.
"""

import argparse
import json
import os
import resource
import subprocess
from pathlib import Path

# The file, and the keys to count by. No keys means the statistics of every column.
CASES = [
    ("field/tpch.spark", ""),
    ("corpus/taxi.zstd", ""),
    ("corpus/hits.snappy", ""),
    ("corpus/flights.zstd", ""),
    ("field/tpch.spark", "l_shipmode"),
    ("field/tpch.spark", "l_shipdate"),
    ("field/tpch.spark", "l_returnflag,l_linestatus"),
    ("corpus/flights.zstd", "origin"),
    ("corpus/flights.zstd", "origin,destination"),
]


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def run_parqvec(cli: str, path: Path, keys: str) -> tuple[float, int]:
    """Returns the CPU time, and the number of columns or groups."""
    command = ["count", "--by", keys] if keys else ["stats"]
    before = children_cpu_ms()
    output = subprocess.check_output([cli, *command, "--threads=1", "--format=jsonl", path])
    return children_cpu_ms() - before, len(output.splitlines())


def run_duckdb(path: Path, keys: str) -> tuple[float, int]:
    """Is like run_parqvec."""
    source = f"FROM read_parquet('{path}')"
    query = (
        f"SELECT {keys}, count(*) AS n {source} GROUP BY ALL ORDER BY n DESC"
        if keys
        else f"SUMMARIZE {source}"
    )
    count = f"SELECT count(*) FROM ({query if keys else 'DESCRIBE ' + source})"
    result = json.loads(
        subprocess.check_output([os.environ["DUCKDB2"], "-threads=1", "-count", count, query])
    )
    return result["cpu_ms"], result["count"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder with both corpora")
    parser.add_argument("--cli", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["stats", "count"])
    args = parser.parse_args()
    print("| file | command | parqvec, ms | DuckDB 2, ms | ratio |\n| --- | --- | ---: | ---: | ---: |")
    for name, keys in CASES:
        command = f"count --by {keys}" if keys else "stats"
        if not command.startswith(args.only or ""):
            continue
        path = args.work / f"{name}.parquet"
        rounds = [(run_parqvec(args.cli, path, keys), run_duckdb(path, keys)) for _ in range(args.rounds)]
        ours, theirs = min(run for run, _ in rounds), min(run for _, run in rounds)
        if ours[1] != theirs[1]:
            raise SystemExit(f"{name}, {command}: parqvec gives {ours[1]} rows, and DuckDB {theirs[1]}")
        print(
            f"| `{path.stem}` | `{command}` | {ours[0]:.0f} | {theirs[0]:.0f} | {theirs[0] / ours[0]:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
