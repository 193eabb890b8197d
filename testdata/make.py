#!/usr/bin/env python3
"""Write the Parquet files of this folder, each with the rows that pyarrow reads from it."""

import gzip
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import tables
from features import features
from oracle import json_lines

type Case = tuple[str, bytes, list[str]]  # a name, the file, and the features that it must have

HERE = Path(__file__).resolve().parent
MAX_BYTES = 2_000_000
CODECS = {"snappy": "SNAPPY", "gzip": "GZIP", "brotli": "BROTLI", "zstd": "ZSTD", "lz4": "LZ4_RAW"}
FIXED = "FIXED_LEN_BYTE_ARRAY"
NUMBERS = ["INT32", "INT64", "FLOAT", "DOUBLE"]
NOT_BOOLEAN = [*NUMBERS, "BYTE_ARRAY", FIXED]
COLUMN_OF = {"BOOLEAN": "bool", "BYTE_ARRAY": "string", FIXED: "fixed"} | {t: t.lower() for t in NUMBERS}

# Types that only DuckDB writes, or that it stores in its own way.
DUCKDB_TYPES = """
    SELECT i::TINYINT - 50 AS int8, (i * 600)::USMALLINT AS uint16, 18446744073709551615::UBIGINT - i::UBIGINT AS uint64,
        CASE WHEN i % 7 > 0 THEN to_months(i) + to_days(i * 3) + to_milliseconds(i * 100003) END AS interval,
        (['red', 'green', 'blue', NULL])[i % 4 + 1]::ENUM('red', 'green', 'blue') AS enum,
        md5(i::VARCHAR)::UUID AS uuid, ('{"n": ' || i || '}')::JSON AS json, unhex(md5(i::VARCHAR)) AS blob,
        ((i - 50) * 1.7)::DECIMAL(4, 1) AS d4_1, ((i - 50) * 12345678.901)::DECIMAL(18, 3) AS d18_3,
        ((i - 50) * 1234567890123456789012.34567)::DECIMAL(38, 5) AS d38_5,
        DATE '1970-01-01' + (i - 50) * 9999 AS date, TIME '00:00:00' + to_microseconds(i * 863999999::BIGINT) AS time,
        time::TIMETZ AS time_utc, date + time AS local_us, local_us::TIMESTAMP_MS AS local_ms,
        make_timestamp_ns((i - 50) * 123456789123456789) AS local_ns, local_us::TIMESTAMPTZ AS utc_us,
        [interval, NULL] AS intervals
    FROM (SELECT range::INTEGER AS i FROM range(100))
"""


def each(physical_types: list[str], feature: str) -> list[str]:
    return [f"{physical}/{feature}" for physical in physical_types]


def by_pyarrow(table: pa.Table, **options: Any) -> bytes:
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


def by_polars(frame: pl.DataFrame, **options: Any) -> bytes:
    out = io.BytesIO()
    frame.write_parquet(out, **options)
    return out.getvalue()


def by_duckdb(source: pa.Table | str, options: str = "COMPRESSION snappy") -> bytes:
    with duckdb.connect(config={"threads": 1}) as db, tempfile.TemporaryDirectory() as folder:
        db.execute("SET TimeZone = 'UTC'")
        (db.sql(source) if isinstance(source, str) else db.from_arrow(source)).create("source")
        path = Path(folder, "out.parquet")
        db.execute(f"COPY source TO '{path}' (FORMAT parquet, {options})")
        return path.read_bytes()


def pyarrow_encodings() -> Iterator[Case]:
    table = tables.physical(600)
    encodings = {
        "PLAIN": ["BOOLEAN", *NOT_BOOLEAN],
        "RLE": ["BOOLEAN"],
        "DELTA_BINARY_PACKED": ["INT32", "INT64"],
        "DELTA_LENGTH_BYTE_ARRAY": ["BYTE_ARRAY"],
        "DELTA_BYTE_ARRAY": ["BYTE_ARRAY", FIXED],
        "BYTE_STREAM_SPLIT": [*NUMBERS, FIXED],
    }
    for page, version in ("v1", "1.0"), ("v2", "2.0"):
        pages = {"data_page_version": version, "max_rows_per_page": 333, "compression": "none"}
        for encoding, types in encodings.items():
            columns = table.select([COLUMN_OF[t] + suffix for t in types for suffix in ("", "_required")])
            data = by_pyarrow(columns, use_dictionary=False, column_encoding=encoding, **pages)
            yield f"{encoding.lower()}_{page}", data, [page, "UNCOMPRESSED", *each(types, encoding)]
        yield (
            f"rle_dictionary_{page}",
            by_pyarrow(table, **pages),
            [page, *each(NOT_BOOLEAN, "RLE_DICTIONARY")],
        )
    yield "plain_dictionary", by_pyarrow(table, version="1.0"), each(NOT_BOOLEAN, "PLAIN_DICTIONARY")


def pyarrow_layouts() -> Iterator[Case]:
    small = {"data_page_size": 200, "write_batch_size": 23, "row_group_size": 1100}
    for page, version in ("v1", "1.0"), ("v2", "2.0"):
        for codec, name in CODECS.items():
            data = by_pyarrow(tables.physical(150), compression=codec, data_page_version=version)
            yield f"{codec}_{page}", data, [page, name]
        data = by_pyarrow(tables.nested(150), data_page_version=version, **small)
        yield f"nested_{page}", data, [page, "uneven pages"]
        data = by_pyarrow(
            tables.long_columns(),
            data_page_version=version,
            dictionary_pagesize_limit=1500,
            max_rows_per_page=150,
            write_page_checksum=True,
            write_page_index=page == "v2",
            **small,
        )
        wanted = [page, "row groups", "uneven pages", "fallback", "null page", "crc"]
        yield f"small_pages_{page}", data, wanted + (["page index"] if page == "v2" else [])


def pyarrow_types() -> Iterator[Case]:
    wanted = [
        *each([FIXED], "FLOAT16"),
        *each([FIXED], "UUID"),
        "BYTE_ARRAY/JSON",
        "INT32/TIME",
        "INT64/TIME",
    ]
    yield "types", by_pyarrow(tables.logical()), wanted
    plain = {"use_dictionary": False, "store_schema": False}
    yield "types_plain", by_pyarrow(tables.logical(), **plain), wanted
    yield "decimals_fixed", by_pyarrow(tables.decimals()), [f"{FIXED}/DECIMAL"]
    data = by_pyarrow(tables.decimals(), store_decimal_as_integer=True, **plain)
    yield "decimals_integer", data, each(["INT32", "INT64", FIXED], "DECIMAL")
    for encoding in "PLAIN", "RLE_DICTIONARY":
        data = by_pyarrow(
            tables.int96(), use_deprecated_int96_timestamps=True, use_dictionary=encoding != "PLAIN"
        )
        yield f"int96_{encoding.lower()}", data, [f"INT96/{encoding}"]
    yield "arrow_schema", by_pyarrow(tables.arrow_only(), row_group_size=25), ["row groups"]
    yield "no_rows", by_pyarrow(tables.nested(0)), ["no rows"]


def duckdb_cases() -> Iterator[Case]:
    wanted = [
        *each(["INT32", "INT64", FIXED], "DECIMAL"),
        f"{FIXED}/INTERVAL",
        f"{FIXED}/UUID",
        "BYTE_ARRAY/JSON",
    ]
    yield "types", by_duckdb(DUCKDB_TYPES), wanted
    for codec, name in CODECS.items():
        yield codec, by_duckdb(tables.physical(150), f"COMPRESSION {codec}"), [name]
    data = by_duckdb(
        tables.physical(600), "PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 1, COMPRESSION uncompressed"
    )
    wanted = [
        *each(["INT32", "INT64"], "DELTA_BINARY_PACKED"),
        *each(["FLOAT", "DOUBLE"], "BYTE_STREAM_SPLIT"),
    ]
    yield "new_encodings", data, [*wanted, "BYTE_ARRAY/DELTA_LENGTH_BYTE_ARRAY", "UNCOMPRESSED"]
    data = by_duckdb(tables.long_columns(), "ROW_GROUP_SIZE 2048")
    yield "row_groups", data, ["row groups", "bloom filter", "BYTE_ARRAY/PLAIN_DICTIONARY"]
    yield "nested", by_duckdb(tables.nested(150)), ["v1"]
    yield "no_rows", by_duckdb(tables.physical(0)), ["no rows"]


def polars_cases() -> Iterator[Case]:
    # Polars knows neither extension types nor maps as such, and has two types of its own.
    frame = pl.DataFrame(tables.logical().drop_columns(["uuid", "json"])).with_columns(
        enum=pl.Series(["red", "green", None, "blue"] * 25, dtype=pl.Enum(["red", "green", "blue"])),
        duration=pl.col("int64").cast(pl.Duration("us")),
    )
    yield "types", by_polars(frame), ["INT64/TIMESTAMP", "BYTE_ARRAY/RLE_DICTIONARY"]
    data = by_polars(pl.DataFrame(tables.decimals().select(range(10))))
    yield "decimals", data, each(["INT32", "INT64", FIXED], "DECIMAL")
    for codec, name in CODECS.items():
        yield codec, by_polars(pl.DataFrame(tables.physical(150)), compression=codec), [name]
    frame = pl.DataFrame(tables.long_columns())
    data = by_polars(frame, compression="uncompressed", row_group_size=1100, data_page_size=1000)
    yield "small_pages", data, ["UNCOMPRESSED", "row groups", "page index"]
    yield "nested", by_polars(pl.DataFrame(tables.nested(150))), ["v1"]
    yield "no_rows", by_polars(pl.DataFrame(tables.physical(0))), ["no rows"]


def cases() -> Iterator[Case]:
    yield "orders", by_pyarrow(tables.orders(), store_schema=False), ["SNAPPY"]
    lengths = pa.table({"col0_str": ["a", "abcdefgh", "abcdefghijklmnopqrstuvwxyz" * 40, None, "", "abc"]})
    yield "variance", by_pyarrow(lengths, compression="gzip", store_schema=False), ["GZIP"]
    writers = {
        "pyarrow": [*pyarrow_encodings(), *pyarrow_layouts(), *pyarrow_types()],
        "duckdb": list(duckdb_cases()),
        "polars": list(polars_cases()),
    }
    for writer, written in writers.items():
        yield from ((f"{writer}_{name}", data, wanted) for name, data, wanted in written)


def expected_rows(path: Path) -> bytes:
    # DuckDB packs INT32 deltas up to 33 bits wide, which pyarrow refuses, so DuckDB reads that file itself.
    data = by_duckdb(f"FROM '{path}'") if path.stem == "duckdb_new_encodings" else path.read_bytes()
    return "".join(json_lines(data)).encode()


def write_sales() -> None:
    for year, columns in {2023: {"id": [1, 2]}, 2024: {"id": [3], "coupon": ["SPRING"]}}.items():
        folder = HERE / "sales" / f"year={year}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "part-0.parquet").write_bytes(by_pyarrow(pa.table(columns), store_schema=False))


def write_arrow_reading(path: Path) -> None:
    """Keep what pyarrow makes of a file, as an IPC stream with a record for each row group."""
    file = pq.ParquetFile(path)
    with pa.ipc.new_stream(path.with_suffix(".arrows"), file.schema_arrow) as stream:
        for i in range(file.num_row_groups):
            stream.write_table(file.read_row_group(i))


def main() -> None:
    write_sales()
    total = 0
    for name, data, wanted in cases():
        missing = set(wanted) - features(data)
        assert not missing, f"{name} was written without {sorted(missing)}"
        path = HERE / f"{name}.parquet"
        total += path.write_bytes(data)
        total += path.with_suffix(".expected.jsonl.gz").write_bytes(
            gzip.compress(expected_rows(path), mtime=0)
        )
    write_arrow_reading(HERE / "pyarrow_arrow_schema.parquet")
    assert total < MAX_BYTES, f"the files take {total} bytes"


if __name__ == "__main__":
    main()
