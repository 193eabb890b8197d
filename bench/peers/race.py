"""Race parqvec against its peers: race.py CORPUSDIR --cli PATH --gopeers PATH [--only NAME,...] [--threads N].

Each round runs `parqvec bench`, then peers.py, then gopeers, so that all meet the same machine
noise, and each reader keeps its best time over the rounds. A ratio is the best peer's time over
ours: above 1, parqvec is faster. Row counts must agree, and every peer must run: a race without
one proves nothing. Needs the packages and variables that peers.py needs.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from peers import QUERIES, Workload

HERE = Path(__file__).resolve().parent
# parquet-go/pages leaves dictionaries unresolved, and only arrow-go/records assembles nesting.
GO_FLAT_CASES = ("parquet-go/gather", "arrow-go/batch")
GO_NESTED_CASES = ("arrow-go/records",)
NESTED_FILES = ("nested", "embeddings")


def results_of(*command: object) -> list[dict[str, Any]]:
    done = subprocess.run([str(word) for word in command], capture_output=True, check=False, text=True)
    if not done.stdout:
        sys.exit(f"{command[0]} printed no result: {done.stderr.strip()[-200:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def our_arguments(work: Workload) -> list[str]:
    where = work.sql("t").partition(" WHERE ")[2].replace("CAST('", "").replace("' AS DECIMAL(15,2))", "")
    columns = ["--columns", ",".join(work.columns)] if work.columns else []
    return columns + (["--where", where] if where else [])


def race(args: argparse.Namespace, name: str) -> dict[str, tuple[float, str]]:
    """Return the best time and its reader for "ours", "native" and, on full scans, "go"."""
    work = QUERIES.get(name, Workload(name))
    clock = "cpu_ms" if args.threads == 1 else "wall_ms"
    common = ["--json", f"--threads={args.threads}", "--seconds=1"]
    go_cases = () if name in QUERIES else GO_NESTED_CASES if name.startswith(NESTED_FILES) else GO_FLAT_CASES
    best: dict[str, tuple[float, str]] = {}
    for _ in range(args.rounds):
        [ours] = results_of(
            args.cli, "bench", *common, *our_arguments(work), args.corpus / f"{work.file}.parquet"
        )
        native = results_of(
            sys.executable, HERE / "peers.py", args.corpus, *common, "--no-floors", f"--only={name}"
        )
        entries = [("ours", {**ours, "case": "parqvec", "count": ours["rows"]})]
        entries += [("native", result) for result in native]
        for case in go_cases:
            entries += [
                ("go", r)
                for r in results_of(args.gopeers, *common, f"--only={name}", f"--case={case}", args.corpus)
            ]
        for side, result in entries:
            if result.get("error"):
                sys.exit(f"{name}: {result['case']} failed: {result['error']}")
            if result["count"] != ours["rows"]:
                sys.exit(f"{name}: {result['case']} saw {result['count']} rows, parqvec {ours['rows']}")
            entry = (result[clock], result["case"])
            best[side] = min(best.get(side, entry), entry)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cli", required=True, type=Path, help="the built command-line tool")
    parser.add_argument("--gopeers", required=True, type=Path, help="the built gopeers command")
    parser.add_argument(
        "--only", help=f"files without .parquet, or {', '.join(QUERIES)}; default: every file"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--native", type=float, default=0, help="fail below this mean ratio to the native readers"
    )
    parser.add_argument("--go", type=float, default=0, help="fail below this mean ratio to the Go readers")
    parser.add_argument("--least", type=float, default=0, help="fail if any one ratio is below this")
    args = parser.parse_args()
    args.cli, args.gopeers = args.cli.resolve(), args.gopeers.resolve()
    names = args.only.split(",") if args.only else sorted(path.stem for path in args.corpus.glob("*.parquet"))

    ratios: dict[str, list[float]] = {}
    for name in names:
        best = race(args, name)
        our_ms, _ = best.pop("ours")
        for side, (ms, _) in best.items():
            ratios.setdefault(side, []).append(ms / our_ms)
        rivals = (f"{ms / our_ms:5.2f}x {case} ({ms:.1f} ms)" for ms, case in best.values())
        print(f"{name:20} {our_ms:8.1f} ms", *rivals, sep="   ", flush=True)

    means = {side: geometric_mean(values) for side, values in ratios.items()}
    summaries = (
        f"{side}: mean {means[side]:.2f}x, median {median(values):.2f}x, least {min(values):.2f}x"
        for side, values in ratios.items()
    )
    print(f"{len(names)} workloads", *summaries, sep="; ")
    least = min(map(min, ratios.values()))
    return int(means.get("native", 0) < args.native or means.get("go", 0) < args.go or least < args.least)


if __name__ == "__main__":
    sys.exit(main())
