#!/usr/bin/env python3
"""Race scans of S3 folders against Polars, from a loopback server that delays each request by 30 ms.

Each reader uses its default threads, lists the folder and reads every footer anew, and keeps its best wall time.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS_PER_MB = 46_000
# The number of files, the megabytes of each, and a filter.
CASES = [(200, 1, None), (200, 1, "quantity < 5"), (20, 10, None), (1, 100, None)]


def write_folder(folder: Path, files: int, megabytes: int) -> None:
    """Each file is one row group, with Snappy."""
    rng, rows = np.random.default_rng(1), megabytes * ROWS_PER_MB
    words = pa.array([f"word {n}" for n in range(1000)])
    folder.mkdir(parents=True, exist_ok=True)
    for file in range(files):
        columns = {
            "id": np.arange(file * rows, (file + 1) * rows),
            "quantity": rng.integers(0, 50, rows),
            "price": rng.random(rows),
            "customer": rng.integers(0, 1 << 40, rows),
            "word": words.take(rng.integers(0, len(words), rows)),
        }
        path = folder / f"{file:03}.parquet"
        pq.write_table(pa.table(columns), path, row_group_size=rows, use_dictionary=["quantity", "word"])


def time_parqvec(cli: str, url: str, where: str | None) -> tuple[float, int]:
    command = [cli, "bench", "--json", "--seconds=1", url, *(["--where", where] if where else [])]
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return result["wall_ms"], result["rows"]


def time_polars(url: str, where: str | None) -> tuple[float, int]:
    """Returns the better of its two engines."""
    times = []
    for engine in ("in-memory", "streaming"):
        start = time.perf_counter()
        frame = pl.scan_parquet(url + "*.parquet", credential_provider=None)
        rows = len((frame.filter(pl.sql_expr(where)) if where else frame).collect(engine=engine))
        times.append((time.perf_counter() - start) * 1e3)
    return min(times), rows


def use_as_s3(endpoint: str) -> None:
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=endpoint,
        AWS_ALLOW_HTTP="true",
        AWS_REGION="us-east-1",
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_EC2_METADATA_DISABLED="true",
    )


def race(folders: Path, cli: str, rounds: int) -> None:
    print(
        "| files | MB each | filter | Polars, ms | parqvec, ms | ratio |\n| --: | --: | --- | --: | --: | --: |"
    )
    for files, megabytes, where in CASES:
        name = f"{files}x{megabytes}"
        if not (folders / name).exists():
            write_folder(folders / name, files, megabytes)
        url = f"s3://bench/{name}/"
        pairs = [(time_polars(url, where), time_parqvec(cli, url, where)) for _ in range(rounds)]
        (theirs, their_rows), (ours, our_rows) = (min(pair[i] for pair in pairs) for i in range(2))
        if our_rows != their_rows:
            raise SystemExit(f"{name}: {our_rows} rows, but Polars has {their_rows}")
        shown = f"`{where}`" if where else ""
        print(
            f"| {files} | {megabytes} | {shown} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, help="holds the data, which is written unless it exists")
    parser.add_argument("--cli", required=True)
    parser.add_argument("--server", required=True, help="the built slows3")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with subprocess.Popen([args.server, args.folders], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            use_as_s3(server.stdout.readline().strip())
            race(args.folders, args.cli, args.rounds)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
