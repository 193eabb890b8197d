"""Time the native Parquet readers: peers.py CORPUSDIR [--threads N] [--only NAME] [--json].

NAME is a file without ".parquet" (a full scan) or one of the queries below.
Each case runs in a process of its own, on a warm page cache. A timed run opens
the file and parses its footer; nothing is cached from run to run. The figure
is the best run: process CPU time with one thread, wall time with more.

Full scans decode every value of every column and drop the batches:

pyarrow/plain     iter_batches, 131,072 rows at a time, over a memory map, one
                  row group per thread. Does not validate UTF-8.
pyarrow/dict      The same, keeping low-cardinality flat string columns as
                  dictionaries.
polars/stream     scan_parquet on the streaming engine into a callback. Strings
                  are views, so dictionary values are not copied. Prefetches one
                  row group per thread, and jemalloc keeps the pages it frees.
polars/eager      The in-memory engine: the whole file ends up in memory.
duckdb            EXPLAIN ANALYZE SELECT *, which runs the scan into a sink
                  that discards vectors: no aggregate that statistics could
                  answer, no Arrow export. Dictionary vectors stay as they are.
duckdb2           The same in DuckDB 2, through the Go program in duckdb2/.
datafusion        The same statement over arrow-rs, with string views.
floor/c           Only decompresses every page, from memory, by pyarrow.Codec
                  (the C snappy, zstd and zlib). Counts bytes. On the wide
                  file's tiny pages, the Python calls are most of its time.
floor/libdeflate  The same for gzip by libdeflate, where that is installed.

Queries push their filter and projection down, and decode the matching rows.
pyarrow uses its dataset scanner, and DataFusion runs with and without row
filtering inside the decoder. The row counts of all cases must agree; DuckDB's
and DataFusion's come from a count(*) outside the timing.

DataFusion may live in another environment: set DATAFUSION_PYTHON to its
interpreter. Set DUCKDB2 to the built duckdb2 program. Peak RSS includes the
interpreter and any mapped file pages. Needs Linux.
"""

from __future__ import annotations

import argparse
import ctypes
import ctypes.util
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial, reduce
from operator import and_, eq, ge, le, lt
from pathlib import Path
from typing import Any

Run = Callable[[], int]
"""Does the timed work once; returns the rows or bytes it saw."""

OPERATORS = {"=": eq, "<": lt, "<=": le, ">=": ge}


@dataclass(frozen=True)
class Workload:
    file: str
    columns: tuple[str, ...] = ()
    where: tuple[tuple[str, str, Any], ...] = ()
    contains: tuple[str, str] | None = None  # a column and a text in it, in place of where

    def sql(self, source: str) -> str:
        def literal(value: Any) -> str:
            if isinstance(value, Decimal):
                return f"CAST('{value}' AS DECIMAL(15,2))"
            if isinstance(value, date):
                return f"DATE '{value}'"
            return repr(value)

        terms = " AND ".join(f"{column} {op} {literal(value)}" for column, op, value in self.where)
        if self.contains:
            terms = "{} LIKE '%{}%'".format(*self.contains)
        return f"SELECT {', '.join(self.columns) or '*'} FROM {source}" + (f" WHERE {terms}" if terms else "")

    def predicate(self, column: Callable[[str], Any], literal: Callable[[Any], Any]) -> Any:
        return reduce(and_, (OPERATORS[op](column(name), literal(value)) for name, op, value in self.where))


Q6_COLUMNS = ("l_extendedprice", "l_discount")
Q6_WHERE = (
    ("l_shipdate", ">=", date(1994, 1, 1)),
    ("l_shipdate", "<", date(1995, 1, 1)),
    ("l_discount", ">=", Decimal("0.05")),
    ("l_discount", "<=", Decimal("0.07")),
    ("l_quantity", "<", Decimal("24.00")),
)
POINT_ROW = 2_718_281  # present from --scale 0.55 up; below that the look-ups miss
QUERIES = {
    "q6.snappy": Workload("lineitem.snappy", Q6_COLUMNS, Q6_WHERE),
    "q6.zstd": Workload("lineitem.zstd", Q6_COLUMNS, Q6_WHERE),
    "point.sorted": Workload("sorted.snappy", where=(("id", "=", POINT_ROW * 3),)),
    "point.bloom": Workload(
        "sorted.snappy", where=(("token", "=", POINT_ROW * 0x9E3779B97F4A7C15 % 2**64 >> 1),)
    ),
    "string.1pct": Workload("hits.snappy", where=(("campaign", "=", "campaign-42"),)),
    "wide.1col": Workload("wide.snappy", ("c2501",)),
    # On the second corpus. l_partkey is spread evenly over 200,000 values.
    "q6.spark": Workload("tpch.spark", Q6_COLUMNS, Q6_WHERE),
    "keep.0.1pct": Workload("tpch.spark", where=(("l_partkey", "<=", 200),)),
    "keep.10pct": Workload("tpch.spark", where=(("l_partkey", "<=", 20_000),)),
    "keep.50pct": Workload("tpch.spark", where=(("l_partkey", "<=", 100_000),)),
    "like.short": Workload("tpch.spark", ("l_orderkey",), contains=("l_comment", "special requests")),
    "like.long": Workload("code.snappy", ("path",), contains=("content", "sync.RWMutex")),
}


def duckdb2_program() -> str:
    if "DUCKDB2" not in os.environ:
        sys.exit("build the Go program in duckdb2/, and set DUCKDB2 to its path")
    return os.environ["DUCKDB2"]


def parquet_source(path: Path) -> str:
    return "read_parquet('{}')".format(str(path).replace("'", "''"))


def pyarrow_scan(path: Path, _work: Workload, threads: int, dictionaries: bool) -> Run:
    import pyarrow.parquet as pq

    first = pq.read_metadata(path).row_group(0)
    keep = [
        chunk.path_in_schema
        for chunk in map(first.column, range(first.num_columns))
        if dictionaries
        and chunk.physical_type == "BYTE_ARRAY"
        and "." not in chunk.path_in_schema
        and chunk.total_uncompressed_size < 4 * chunk.num_values  # a plain value takes 4 bytes or more
    ]
    del first

    def share(thread: int) -> int:
        with pq.ParquetFile(path, memory_map=True, pre_buffer=False, read_dictionary=keep) as file:
            groups = range(thread, file.num_row_groups, threads)
            return (
                sum(len(batch) for batch in file.iter_batches(131_072, groups, use_threads=False))
                if groups
                else 0
            )

    pool = ThreadPoolExecutor(threads)
    return lambda: sum(pool.map(share, range(threads)))


def pyarrow_query(path: Path, work: Workload, threads: int) -> Run:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.dataset as ds
    from pyarrow.fs import LocalFileSystem

    pa.set_cpu_count(threads)
    where = work.predicate(ds.field, ds.scalar) if work.where else None
    if work.contains:
        where = pc.match_substring(ds.field(work.contains[0]), work.contains[1])

    def run() -> int:
        dataset = ds.dataset(str(path.resolve()), filesystem=LocalFileSystem(use_mmap=True))
        batches = dataset.to_batches(
            columns=list(work.columns) or None, filter=where, use_threads=threads > 1
        )
        return sum(len(batch) for batch in batches)

    return run


def polars_case(path: Path, work: Workload, threads: int, streaming: bool) -> Run:
    os.environ["POLARS_MAX_THREADS"] = os.environ["POLARS_ROW_GROUP_PREFETCH_SIZE"] = str(threads)
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:-1,muzzy_decay_ms:-1"
    import polars as pl

    def run() -> int:
        frame = pl.scan_parquet(path)
        if work.where:
            frame = frame.filter(work.predicate(pl.col, pl.lit))
        if work.contains:
            frame = frame.filter(pl.col(work.contains[0]).str.contains(work.contains[1], literal=True))
        if work.columns:
            frame = frame.select(work.columns)
        if not streaming:
            return frame.collect(engine="in-memory").height
        heights: list[int] = []
        frame.sink_batches(
            lambda batch: heights.append(batch.height), maintain_order=False, lazy=False, engine="streaming"
        )
        return sum(heights)

    return run


def duckdb_case(path: Path, work: Workload, threads: int) -> Run:
    import duckdb

    con = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "preserve_insertion_order": False,
            "threads": threads,
        }
    )
    query = work.sql(parquet_source(path))
    rows = int(con.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0])

    def run() -> int:
        con.execute(f"EXPLAIN ANALYZE {query}").fetchall()
        return rows

    return run


def datafusion_case(path: Path, work: Workload, threads: int, pushdown: bool = False) -> Run:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    from datafusion import SessionConfig, SessionContext

    config = SessionConfig().with_target_partitions(threads)
    for option in ("pushdown_filters", "reorder_filters"):
        config = config.set(f"datafusion.execution.parquet.{option}", str(pushdown).lower())
    context = SessionContext(config)

    def execute(statement: str) -> Any:
        context.register_parquet("t", str(path))
        batches = context.sql(statement).collect()
        context.deregister_table("t")
        return batches

    rows = int(execute(f"SELECT count(*) FROM ({work.sql('t')})")[0][0][0].as_py())

    def run() -> int:
        execute(f"EXPLAIN ANALYZE {work.sql('t')}")
        return rows

    return run


class ThriftReader:
    """Just enough of the compact protocol for page headers."""

    def __init__(self, data: memoryview, position: int) -> None:
        self.data, self.position = data, position

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def varint(self) -> int:
        low = self.byte()
        return low if low < 0x80 else low & 0x7F | self.varint() << 7

    def struct(self) -> dict[int, Any]:
        fields: dict[int, Any] = {}
        field = 0
        while tag := self.byte():
            field, kind = field + (tag >> 4), tag & 15
            if tag < 16 or kind not in (1, 2, 5, 6, 8, 12):
                raise ValueError(f"unexpected tag {tag:#x} in a page header")
            if kind in (1, 2):
                fields[field] = kind == 1
            elif kind == 12:
                fields[field] = self.struct()
            elif kind == 8:
                length = self.varint()
                self.position += length
            else:
                zigzag = self.varint()
                fields[field] = zigzag >> 1 ^ -(zigzag & 1)
        return fields


def compressed_pages(path: Path) -> Iterator[tuple[str, Any, int]]:
    """Yield each compressed page's codec, bytes and decompressed size."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    data = memoryview(path.read_bytes())
    meta = pq.read_metadata(path)
    for group in map(meta.row_group, range(meta.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            reader = ThriftReader(data, chunk.dictionary_page_offset or chunk.data_page_offset)
            end = reader.position + chunk.total_compressed_size
            while chunk.compression != "UNCOMPRESSED" and reader.position < end:
                header = reader.struct()
                size, stored, v2 = header[2], header[3], header.get(8, {})
                levels = v2.get(5, 0) + v2.get(6, 0)
                if v2.get(7, True):
                    body = data[reader.position + levels : reader.position + stored]
                    yield chunk.compression, pa.py_buffer(body), size - levels
                reader.position += stored


def c_floor(path: Path, _work: Workload, _threads: int) -> Run:
    import pyarrow as pa

    codecs = {name: pa.Codec(name) for name in ("SNAPPY", "ZSTD", "GZIP")}
    pages = [(codecs[codec], body, size) for codec, body, size in compressed_pages(path)]
    return lambda: sum(codec.decompress(body, size).size for codec, body, size in pages)


def find_libdeflate() -> str | None:
    local = Path(sys.prefix, "lib", "libdeflate.so")
    return str(local) if local.exists() else ctypes.util.find_library("deflate")


def libdeflate_floor(path: Path, _work: Workload, _threads: int) -> Run:
    library = ctypes.CDLL(find_libdeflate())
    pointer, length = ctypes.c_void_p, ctypes.c_size_t
    library.libdeflate_alloc_decompressor.restype = pointer
    inflate = library.libdeflate_gzip_decompress
    inflate.argtypes = [pointer, pointer, length, pointer, length, pointer]
    state = library.libdeflate_alloc_decompressor()
    pages = [(body, size) for _, body, size in compressed_pages(path)]
    out = ctypes.create_string_buffer(max(size for _, size in pages))

    def run() -> int:
        if any(inflate(state, body.address, body.size, out, size, None) for body, size in pages):
            raise ValueError("libdeflate rejected a page")
        return sum(size for _, size in pages)

    return run


def cases_for(name: str, threads: int) -> dict[str, Callable[[Path, Workload, int], Run]]:
    cases: dict[str, Callable[[Path, Workload, int], Run]] = {
        "polars/stream": partial(polars_case, streaming=True),
        "polars/eager": partial(polars_case, streaming=False),
        "duckdb": duckdb_case,
        "datafusion": datafusion_case,
    }
    if name in QUERIES:
        cases["datafusion/pushdown"] = partial(datafusion_case, pushdown=True)
        cases["pyarrow/dataset"] = pyarrow_query
        return cases
    cases["pyarrow/plain"] = partial(pyarrow_scan, dictionaries=False)
    cases["pyarrow/dict"] = partial(pyarrow_scan, dictionaries=True)
    if threads == 1 and not name.endswith(".none"):
        cases["floor/c"] = c_floor
    if threads == 1 and name.endswith(".gz") and find_libdeflate():
        cases["floor/libdeflate"] = libdeflate_floor
    return cases


def measure(run: Run, seconds: float) -> dict[str, float]:
    """Repeat for that long, and twice at least unless one run takes 3 CPU seconds."""
    cpu: list[float] = []
    wall: list[float] = []
    count = 0
    while (len(cpu) < 2 and sum(cpu) < 3) or (len(cpu) < 30 and sum(wall) < seconds):
        cpu_start, wall_start = time.process_time(), time.perf_counter()
        count = run()
        cpu.append(time.process_time() - cpu_start)
        wall.append(time.perf_counter() - wall_start)
    peak_kib = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return {
        "cpu_ms": min(cpu) * 1e3,
        "wall_ms": min(wall) * 1e3,
        "rss_mb": peak_kib * 1024 / 1e6,
        "count": count,
    }


def command_for(args: argparse.Namespace, name: str, case: str) -> list[str]:
    common = [f"--threads={args.threads}", f"--seconds={args.seconds}"]
    if case == "duckdb2":
        work = QUERIES.get(name, Workload(name))
        query = work.sql(parquet_source(args.corpus / f"{work.file}.parquet"))
        statements = ["SET preserve_insertion_order = false", f"EXPLAIN ANALYZE {query}"]
        return [duckdb2_program(), *common, f"--count=SELECT count(*) FROM ({query})", *statements]
    python = (
        os.environ.get("DATAFUSION_PYTHON", sys.executable)
        if case.startswith("datafusion")
        else sys.executable
    )
    return [python, __file__, str(args.corpus), "--worker", f"--only={name}", f"--case={case}", *common]


def spawn(args: argparse.Namespace, name: str, case: str) -> dict[str, Any]:
    command = command_for(args, name, case)
    done = subprocess.run(
        command, capture_output=True, check=False, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    if done.returncode:
        last_line = (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1]
        return {"workload": name, "case": case, "error": last_line}
    return {"workload": name, "case": case, **json.loads(done.stdout)}


def describe(result: dict[str, Any], threads: int) -> str:
    label = f"{result['workload']:20} {result['case']:22}"
    if "error" in result:
        return f"{label} failed: {result['error']}"
    ms = result["cpu_ms" if threads == 1 else "wall_ms"]
    return f"{label} {ms:8.1f} ms {result['rss_mb']:6.0f} MB rss  count {result['count']}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--only", metavar="NAME", help=f"a file without .parquet, or one of {', '.join(QUERIES)}"
    )
    parser.add_argument("--case", default="", help="only cases whose name starts with this")
    parser.add_argument("--no-floors", action="store_true", help="readers only")
    parser.add_argument("--seconds", type=float, default=1.0, help="time to repeat each case for")
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()

    workloads = {path.stem: Workload(path.stem) for path in sorted(args.corpus.glob("*.parquet"))}
    workloads |= {name: query for name, query in QUERIES.items() if query.file in workloads}
    if args.threads < 1:
        parser.error("--threads must be 1 or more")
    if not workloads:
        parser.error(f"no .parquet file in {args.corpus}")
    if args.only and args.only not in workloads:
        parser.error(f"--only takes one of {', '.join(workloads)}")

    if args.worker:
        work = workloads[args.only]
        run = cases_for(args.only, args.threads)[args.case](
            args.corpus / f"{work.file}.parquet", work, args.threads
        )
        print(json.dumps(measure(run, args.seconds)))
        return 0

    failed = False
    for name in [args.only] if args.only else workloads:
        rows = set()
        for case in [*cases_for(name, args.threads), "duckdb2"]:
            if case.startswith(args.case) and not (args.no_floors and case.startswith("floor")):
                result = spawn(args, name, case)
                print(json.dumps(result) if args.json else describe(result, args.threads), flush=True)
                if "error" in result:
                    failed = True
                elif not case.startswith("floor"):
                    rows.add(result["count"])
        if len(rows) > 1:
            print(f"{name}: row counts disagree: {sorted(rows)}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
