"""Race the planning of queries on the tables of make_tables.py: plan_tables.py FORMAT DIR --cli PATH.

Each run opens the table anew. The readers take turns, and each keeps its least CPU time, on all threads and
without the start of its process. The rival only lists the files. parqvec also reads their rows, or in the
last two columns one row, for which it plans the whole query all the same.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from make_tables import DAY, DAYS, FILES_PER_DAY, QUERIES, ROWS_PER_FILE

RUNS_PER_ROUND = 3

Rival = Callable[[Path, str], None]
"""Plans the query of that name on a table, and checks the number of files."""


def check(what: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise SystemExit(f"{what}: found {found}, not {wanted}")


def deltalake(table: Path, query: str) -> None:
    """Version 0.18 prunes by statistics only in a pyarrow dataset, which takes far longer than listing all files.

    So for that query it lists them all, which is a lower bound.
    """
    from deltalake import DeltaTable

    if query == "partition":
        check("deltalake", len(DeltaTable(table).file_uris([("day", "=", DAY)])), len(QUERIES[query].files))
    else:
        check("deltalake", len(DeltaTable(table).file_uris()), DAYS * FILES_PER_DAY)


def pyiceberg(table: Path, query: str) -> None:
    from pyiceberg.manifest import _manifest_cache
    from pyiceberg.table import StaticTable

    _manifest_cache.clear()  # or a later run would reuse the manifest list
    scan = StaticTable.from_metadata(str(table / "metadata/v1.metadata.json")).scan(QUERIES[query].where)
    check("pyiceberg", len(list(scan.plan_files())), len(QUERIES[query].files))


RIVALS: dict[str, Rival] = {"delta": deltalake, "iceberg": pyiceberg}


def rival_ms(rival: Rival, table: Path, query: str) -> float:
    start = time.process_time()
    rival(table, query)
    return (time.process_time() - start) * 1e3


def parqvec_ms(cli: str, table: Path, query: str, rows: int) -> float:
    command = [cli, "bench", "--json", "--seconds=0.5", "--where", QUERIES[query].where, str(table)]
    command += ["--limit=1"] if rows == 1 else []
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    check("parqvec", result["rows"], rows)
    return float(result["cpu_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=RIVALS)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--cli", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    rival = RIVALS[args.format]
    print(f"| table | filter by | {rival.__name__}, ms | parqvec, ms | ratio | one row, ms | ratio |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for table in sorted(args.tables.resolve().iterdir()):
        for query in QUERIES:
            all_rows, one_row, theirs = [], [], []
            for _ in range(args.rounds):
                all_rows.append(parqvec_ms(args.cli, table, query, len(QUERIES[query].files) * ROWS_PER_FILE))
                one_row.append(parqvec_ms(args.cli, table, query, 1))
                theirs += [rival_ms(rival, table, query) for _ in range(RUNS_PER_ROUND)]
            ours = (f"{min(runs):.1f} | {min(theirs) / min(runs):.2f}" for runs in (all_rows, one_row))
            times = " | ".join([f"{min(theirs):.0f}", *ours])
            print(f"| {table.name} | {query} | {times} |", flush=True)


if __name__ == "__main__":
    main()
