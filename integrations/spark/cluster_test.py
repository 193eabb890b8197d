"""Test the connector on a cluster of two executors. `.ci/integration spark` builds what it needs, and runs it."""

import json
import os
import shlex
import shutil
import threading
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from delta_writer import DeltaWriter
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from s3_server import served_as_s3

WORK = Path(os.environ["PARQVEC_SPARK_WORK"])
TOOL, HOSTS = str(WORK / "parqvec"), str(WORK / "hosts")
TESTDATA = Path(__file__).resolve().parents[2] / "testdata"

FLAT = [
    "id",
    "cast(id % 200 - 100 AS byte) AS i8",
    "if(id % 7 = 0, NULL, cast(id * 31 % 1000 AS int)) AS n",
    "id % 3 = 0 AS ok",
    "cast(id / 10 AS float) AS f",
    "element_at(array(0D, -0D, double('NaN'), 1.5D, NULL), int(id % 5) + 1) AS d",
    "cast(id / 8 AS decimal(12, 3)) AS price",
    "cast(id * 1e20BD AS decimal(30, 2)) AS wide",
    r"element_at(array('a%b', 'a_b', 'é\\', '', NULL, string(X'61ff')), int(id % 6) + 1) AS s",
    "unhex(hex(id % 300)) AS bytes",
    "date_add(DATE '1582-10-01', int(id % 30 + id % 2 * 150000)) AS day",
    "timestamp_micros(id * 1000000007) AS at",
    "cast(timestamp_micros(id * 999) AS timestamp_ntz) AS local",
    "id % 4 AS `a.b`",
]
NESTED = [
    "id",
    "if(id % 5 = 0, NULL, named_struct('x', id % 9, 'y', named_struct('z', string(id), 'w', 1))) AS s",
    "transform(sequence(0, id % 3), i -> named_struct('a', i, 'b', array(string(i), NULL))) AS items",
    "if(id % 4 = 0, NULL, map('k', named_struct('p', id, 'q', 2), string(id), NULL)) AS m",
    "array(parse_json(concat('{\"a\": [', id, ', \"x\"]}')), NULL) AS variants",
]
LOG = [
    "concat('https://h', id % 13, '.example.com:8443/', id, '?q=1') AS url",
    "if(id % 10 = 0, 404, 200) AS status",
    "id % 1000 AS bytes",
]


def setUpModule():
    global spark
    settings = {
        "spark.jars": str(WORK / "parqvec.jar"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
        "spark.sql.warehouse.dir": str(WORK / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    }
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    spark.range(0, 3000, 1, 2).selectExpr(*FLAT).write.parquet(path("flat"))
    spark.range(0, 600, 1, 2).selectExpr(*NESTED).write.parquet(path("nested"))
    parts = [
        "id",
        "int(id % 3) AS year",
        "element_at(array('a b', 'c=$(d)/é', NULL), int(id % 4 % 3) + 1) AS shop",
    ]
    spark.range(0, 600, 1, 1).selectExpr(*parts).write.partitionBy("year", "shop").parquet(path("parts"))
    spark.range(0, 400_000, 1, 4).selectExpr(*LOG).write.parquet(path("log"))


def tearDownModule():
    spark.stop()


def path(name):
    return str(WORK / "it's data" / name)


def load(name, binary=TOOL, schema=None, **options):
    return spark.read.load(path(name), format="parqvec", schema=schema, binary=binary, **options)


def rows(frame):
    """JSON tells -0.0 from 0.0, and hexadecimal keeps the invalid bytes of a string."""
    exact = [F.hex(f"`{name}`") for name, kind in frame.dtypes if kind == "string"]
    return sorted(map(tuple, frame.select(F.to_json(F.struct("*")), *exact).collect()), key=str)


@contextmanager
def configured(settings: dict[str, object]) -> Iterator[None]:
    """The keys lack the prefix spark.sql."""
    before = {f"spark.sql.{key}": spark.conf.get(f"spark.sql.{key}", None) for key in settings}
    for key, value in settings.items():
        spark.conf.set(f"spark.sql.{key}", str(value))
    try:
        yield
    finally:
        for key, value in before.items():
            if value is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, value)


def declared(frame: DataFrame) -> str:
    """Return the schema with its nullability, but without the metadata of fields."""
    return frame._jdf.schema().treeString()


def write_ids(name: str, tree: str) -> None:
    """Write a file for each path in tree. Its one column is named after it, and holds its position."""
    for i, file in enumerate(tree.split()):
        target = Path(path(name), file)
        target.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({target.name: [i]}), target)


def estimated_size(frame: DataFrame) -> int:
    return frame._jdf.queryExecution().optimizedPlan().stats().sizeInBytes()


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def script(name, on_executor, binary=TOOL):
    """Return a worker that runs some shell on the executors before it execs the real worker."""
    file = WORK / name
    file.write_text(f"""#!/bin/bash
        worker={shlex.quote(binary)} here={shlex.quote(str(file))}
        if grep -q ExecutorBackend /proc/$PPID/cmdline; then {on_executor}; fi
        exec "$worker" "$@"
    """)
    return str(file)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


class Answers(unittest.TestCase):
    def same(self, name, query=lambda frame: frame, schema=None, **options):
        ours = query(load(name, schema=schema, **options))
        sparks = query(spark.read.load(path(name), "parquet", schema, **options))
        self.assertEqual(ours.schema, sparks.schema)
        self.same_rows(rows(ours), rows(sparks))
        return plan(ours)

    def same_rows(self, ours: list[tuple], sparks: list[tuple]) -> None:
        """Stop at the first difference, since unittest takes minutes to diff long lists."""
        self.assertEqual(len(ours), len(sparks))
        for our, their in zip(ours, sparks, strict=True):
            self.assertEqual(tuple(our), tuple(their))

    def test_whole_tables(self):
        for name in "flat", "nested", "parts":
            with self.subTest(name):
                self.assertIn("ColumnarToRow", self.same(name))

    def test_every_type_across_batches_files_and_splits(self) -> None:
        nested = [f"{column.rsplit(' AS ', 1)[0]} AS nested{i}" for i, column in enumerate(NESTED)]
        frame = spark.range(0, 1800, 1, 6).selectExpr(*FLAT, *nested, "smallint(id) AS i16")
        frame = frame.selectExpr("*", "array(struct(*)) AS everything")
        frame.write.option("parquet.block.size", 4096).parquet(path("types"))
        small = {"parquet.columnarReaderBatchSize": 64, "files.openCostInBytes": 0}
        with configured(small | {"files.maxPartitionBytes": "30k", "files.maxPartitionNum": 3}):
            self.assertIn(load("types").rdd.getNumPartitions(), (3, 4))
            self.same("types")

    def test_settings_for_partitions(self) -> None:
        for folder in "n=007/at=2024-01-02 03%3A04%3A05", "n=8/at=2024-01-03 00%3A00%3A00":
            Path(path(f"typed/{folder}")).mkdir(parents=True)
            pq.write_table(pa.table({"id": [1]}), path(f"typed/{folder}/a.parquet"))
        for setting in (
            {"sources.partitionColumnTypeInference.enabled": False},
            {"timestampType": "TIMESTAMP_NTZ"},
            {"legacy.timeParserPolicy": "LEGACY"},
            {"session.timeZone": "Asia/Tokyo"},
        ):
            with self.subTest(setting), configured(setting):
                self.same("typed")
        with configured({"session.timeZone": "Asia/Tokyo"}):
            self.same("typed", lambda f: f.where("at = '2024-01-02 03:04:05'"))
            ours, sparks = load("typed"), spark.read.parquet(path("typed"))
        self.same_rows(rows(ours), rows(sparks))
        with configured({"sources.validatePartitionColumns": False}):
            self.same("typed", schema="id long, at int")

    def test_settings_for_timestamps(self) -> None:
        times = {unit: pa.array([1_234_567, None], pa.timestamp(unit)) for unit in ("ms", "us", "ns")}
        times["list"] = pa.array([[5], []], pa.list_(pa.timestamp("us")))
        pq.write_table(pa.table(times), path("times.parquet"))
        with configured({"parquet.inferTimestampNTZ.enabled": False, "legacy.parquet.nanosAsLong": True}):
            self.same("times.parquet")
            self.same("times.parquet", lambda f: f.where("ns = 1234567 AND us > '1970-01-01'"))
            self.same("flat", lambda f: f.select("local"))

    def test_settings_for_splits(self) -> None:
        for setting in {"files.maxPartitionNum": 2}, {"leafNodeDefaultParallelism": 1}:
            with self.subTest(setting), configured(setting):
                ours, sparks = load("parts"), spark.read.parquet(path("parts"))
                self.assertEqual(ours.rdd.getNumPartitions(), sparks.rdd.getNumPartitions())

    def test_refused_settings(self) -> None:
        for key, value in {
            "caseSensitive": True,
            "legacy.parquet.returnNullStructIfAllFieldsMissing": True,
            "parquet.fieldId.read.enabled": True,
            "parquet.ignoreVariantAnnotation": True,
            "parquet.int96AsTimestamp": False,
            "parquet.int96TimestampConversion": True,
            "parquet.reader.respectUnknownTypeAnnotation.enabled": True,
            "parquet.respectSummaryFiles": True,
            "variant.allowReadingShredded": False,
        }.items():
            with self.subTest(key), configured({key: value, "session.timeZone": "Asia/Tokyo"}):
                self.assertRaisesRegex(Exception, f"does not support spark.sql.{key}=", load, "flat")
        with configured({"caseSensitive": False, "parquet.int96TimestampConversion": True}):
            self.assertEqual(load("flat").columns[0], "id")

    def test_numbers_against_a_float(self) -> None:
        where = "f = 0.7 OR f = 0.9F OR f IN (1.1, 1.5) OR f > 2.1 AND f <= 2.3 OR f >= 299.8D"
        self.same("flat", lambda f: f.where(where).select("id"))

    def test_metadata(self) -> None:
        for name, query in [
            ("parts", lambda f: f.select("id", "_metadata.*")),
            ("parts", lambda f: f.select("id", "_metadata")),
            ("flat", lambda f: f.where("n > 900 AND _metadata.row_index > 9").select("_metadata.row_index")),
        ]:
            with self.subTest(name):
                ours, sparks = query(load(name)), query(spark.read.parquet(path(name)))
                self.assertEqual(declared(ours), declared(sparks))
                self.same_rows(sorted(ours.collect()), sorted(sparks.collect()))

    def test_input_file_name(self) -> None:
        columns = "id", "input_file_name() AS file", "input_file_block_start()", "input_file_block_length()"
        self.same("parts", lambda f: f.where("id % 50 = 0 OR id < 3").selectExpr(*columns))
        self.same("parts", lambda f: f.where("id IN (5, 7)").selectExpr(*columns))

    def test_equal_scans_share_an_exchange(self) -> None:
        def counts(where: str):
            return load("flat").where(where).groupBy("ok").count()

        with configured({"adaptive.enabled": False}):
            self.assertIn("ReusedExchange", plan(counts("id < 9").union(counts("id < 9"))))
            self.assertNotIn("ReusedExchange", plan(counts("id < 9").union(counts("id < 8"))))

    def test_pushed_filters(self):
        cases = {
            "flat": [
                "n > 500 AND NOT (i8 <= 3Y OR ok) AND `a.b` <> 1",
                "n NOT IN (31, 62) OR n <=> NULL",
                "d >= 0D AND f < 20.1F",
                "d = double('NaN') OR price = 1.125 OR wide > 2.9e23BD",
                r"startswith(s, 'a%') OR endswith(s, '\\') OR contains(s, '_') OR s = ''",
                "s > string(X'61fe') AND bytes < X'0110'",
                "day BETWEEN '1582-10-06' AND '1582-10-12' OR at < '1970-01-02 01:00:00.5'",
                "local >= TIMESTAMP_NTZ '1970-01-01 00:00:01.5'",
            ],
            "nested": ["s.x = 3 OR s IS NULL", "s.y.z LIKE '1%' AND m IS NOT NULL"],
            "parts": ["year = 1 AND shop = 'c=$(d)/é'", "shop IS NULL OR id < 9", "year > 7"],
        }
        for name, conditions in cases.items():
            for condition in conditions:
                with self.subTest(condition):
                    self.assertNotIn(
                        "Filter ", self.same(name, lambda f, c=condition: f.where(c).select("id"))
                    )

    def test_filters_that_stay_with_spark(self):
        for condition in "d IN (0D, 1.5D)", "id % 2 = 0 OR n = 5", "s COLLATE UTF8_LCASE = 'A_B'":
            with self.subTest(condition):
                self.assertIn("Filter ", self.same("flat", lambda f, c=condition: f.where(c).select("id")))

    def test_pruned_columns(self):
        explained = self.same("nested", lambda f: f.selectExpr("s.y.z", "items.a", "m['k'].p"))
        self.assertIn("struct<s:struct<y:struct<z:string>>,items:array<struct<a:bigint>>", explained)
        self.same("parts", lambda f: f.select("shop"))

    def test_a_filter_leaves_no_trace(self):
        frame = load("flat")
        self.assertEqual([frame.count(), frame.where("id >= 2993").count(), frame.count()], [3000, 7, 3000])

    def test_limit_and_size(self):
        limited = load("flat").where("id >= 1490").limit(20)
        self.assertIn("PushedLimit: 20", plan(limited))
        self.assertEqual(len(limited.collect()), 20)
        size = estimated_size(load("parts").where("year = 1"))
        self.assertEqual(size, sum(f.stat().st_size for f in Path(path("parts")).glob("year=1/*/*.parquet")))

    def test_the_compression_factor(self) -> None:
        plain = estimated_size(load("flat"))
        with configured({"sources.fileCompressionFactor": 2.5}):
            self.assertEqual(estimated_size(load("flat")), estimated_size(spark.read.parquet(path("flat"))))
            self.assertGreater(estimated_size(load("flat")), 2 * plain)

    def test_any_filter_prunes_partitions(self) -> None:
        self.same("parts", lambda f: f.where("year % 2 = 1 AND length(shop) = 3 AND id > 9"))
        pruned, pushed = (estimated_size(load("parts").where(c)) for c in ("year % 2 = 1", "year = 1"))
        self.assertEqual(pruned, pushed)
        is_odd = F.udf(lambda year: year % 2 == 1, "boolean")
        self.same("parts", lambda f: f.where(is_odd("year") & (F.rand() + F.col("year") >= 0)))

    def test_layouts(self) -> None:
        for i, (tree, below, options) in enumerate(
            [
                ("a b sub/a", "", {}),
                ("a b", "", {"mergeSchema": True}),
                ("a _common_metadata", "", {}),
                ("a k=1/a", "", {"recursiveFileLookup": True}),
                ("b k=007/a k=+5/x/a", "", {}),
                ("j=1/x/k=1.10/a j=1/x/k=1d/a j=1/x/k=NaN/a j=1/x/k=1e-20/a", "", {}),
                ("k=1e3/d=0001-01-01/a k=2/d=2024-02-29/a", "", {}),
                ("k=1/k", "", {}),
                ("k=1/a k=2/a", "k=*", {}),
                ("k=1/a k=2/a", "k=2", {"basePath": path("layout9")}),
                ("a x/a x/y/a", "**/a", {}),
                ("k=1/a k=1/b k=x/a k=2/c", "", {"pathGlobFilter": "{b,c}"}),
                ("k=1/a x/a", "", {"ignoreInvalidPartitionPaths": True}),
                ("_piece=1/a _piece=2/a _piece=3/a", "", {}),
            ]
        ):
            with self.subTest(tree, path=below, **options):
                write_ids(f"layout{i}", tree)
                self.same(f"layout{i}/{below}", **options)

    def test_times_of_modification(self) -> None:
        write_ids("aged", "k=1/a k=2/a")
        os.utime(path("aged/k=1/a"), (1e9, 1e9))
        for option in "modifiedBefore", "modifiedAfter":
            self.same("aged", **{option: "2010-01-01T00:00:00"})

    def test_each_query_lists_the_files(self) -> None:
        write_ids("growing", "k=1/a")
        frame = load("growing")
        write_ids("growing", "k=1/a k=2/a")
        self.assertCountEqual(map(tuple, frame.collect()), [(0, 1), (1, 2)])

    def test_a_hidden_file_that_is_asked_for(self) -> None:
        write_ids("hidden", "_a")
        self.assertEqual(load("hidden/_a", readHiddenRoots=True).first().asDict(), {"_a": 0})

    def test_s3_without_hadoops_client(self) -> None:
        with served_as_s3(Path(path(""))) as environment:
            binary = WORK / "with-s3"
            binary.write_text(f'#!/bin/sh\nexec env -i {environment} {shlex.quote(TOOL)} "$@"\n')
            reader = spark.read.format("parqvec").option("binary", str(binary))
            sparks = spark.read.parquet(path("parts"))
            self.same_rows(rows(reader.load("s3a://parts")), rows(sparks))
            ours = reader.option("basePath", "s3://parts").load("s3://parts/year=[12]").where("year % 2 = 1")
            self.same_rows(rows(ours), rows(sparks.where("year = 1")))

    def test_user_schemas(self):
        self.same("parts", schema="shop string, id long")
        self.same("flat", schema="N bigint, missing array<int>, id long NOT NULL")
        self.same("parts", schema="id long, year string")

    def test_folders_that_the_library_reads_otherwise(self):
        layouts = {
            "drift": {"a": "id", "a/sub": "id", "b": "id, 'x' AS added"},
            "codes": {"zip=01234/v=1.10/ok=true": "id", "zip=%2B4/v=1d/ok=false": "id", "": "id"},
            "overlap": {"k=1": "id, 'stored' AS k", "k=2": "id, 'other' AS k"},
        }
        for name, folders in layouts.items():
            for folder, columns in folders.items():
                spark.sql(f"SELECT {columns} FROM range(0, 2, 1, 1)").write.parquet(
                    path(f"{name}/{folder}"), mode="append"
                )
        for name in "drift/*", "drift/a", "codes", "codes/zip=*/*/*", "overlap":
            with self.subTest(name):
                self.same(name)
        for read in load, lambda name: spark.read.parquet(path(name)):
            with self.assertRaisesRegex(Exception, "(?i)conflicting directory structures"):
                read("codes/zip=*/*")
        self.same("flat", lambda f: f.where("f >= 0.7 AND f <= 20.1").select("id"))

    def test_types_of_other_writers(self):
        file = str(TESTDATA / "duckdb_types.parquet")
        with self.assertRaisesRegex(Exception, 'column "interval": Spark has no type'):
            load(file)
        self.same(file, schema="uint16 int, uint64 decimal(20,0), json string, local_ms timestamp_ntz")

    def test_sql_and_other_sessions(self):
        binary = script("for-sql", "true")
        for session in spark.newSession(), spark.newSession():
            options = f'OPTIONS (binary "{binary}", path "{path("parts")}")'
            session.sql(f"CREATE TEMP VIEW t USING parqvec {options}")
            self.assertEqual(session.sql("SELECT count(*) FROM t WHERE year = 1").first()[0], 200)
        self.assertEqual(load("parts", binary).count(), 600)

    def test_variants_from_duckdb(self):
        query = "variant_get(event, '$.more.a[1][0]', 'double')", "to_json(event)", "to_json(number)"
        frame = load(str(TESTDATA / "duckdb_variants.parquet")).where("id = 2").selectExpr(*query)
        self.assertEqual(tuple(frame.first()), (0.5, '{"more":{"a":[[],[0.5]],"z":true},"user":"éé"}', "2"))

    def test_the_example(self):
        logged = script("logged", 'echo $PPID >> "$here.executors"; sleep 1', HOSTS)
        ours = load("log", logged).where("requests > 0")
        self.assertIn("PushedFilters: []", plan(ours))
        sql = """SELECT parse_url(url, 'HOST') AS host, count(*), sum(bytes)
            FROM {log} WHERE status = 200 GROUP BY 1"""
        expected = spark.sql(sql, log=spark.read.parquet(path("log"))).collect()
        self.assertCountEqual(map(tuple, ours.groupBy("host").sum().collect()), map(tuple, expected))
        self.assertEqual(len(set(Path(logged + ".executors").read_text().split())), 2)


class Tables(unittest.TestCase):
    """Expected rows are Spark's own, from the expressions that made the files."""

    COLUMNS = (
        "id",
        "named_struct('x', id % 9, 'y', string(id)) AS s",
        "array(named_struct('a', id, 'b', -id)) AS items",
        "int(id DIV 5000) AS part",
    )
    DELETED = "id < 5000 AND (id < 30 OR id % 7 = 0) OR id >= 10000 AND id % 2 = 1"

    @classmethod
    def setUpClass(cls):
        """Version 0 has three files. Version 1 deletes from one and has a checkpoint; 2 deletes from another."""
        cls.whole = spark.range(0, 15_000, 1, 1).selectExpr(*cls.COLUMNS)
        cls.live = cls.whole.where(f"NOT ({cls.DELETED})")
        for mode in "none", "name", "id":
            table = DeltaWriter(spark, Path(path(f"delta-{mode}")), cls.whole.schema, "part", mode)
            files = [table.write(cls.whole, part) for part in range(3)]
            table.commit(*table.header(), *({"add": file} for file in files))
            table.commit(*table.delete(files[0], [i for i in range(5000) if i < 30 or i % 7 == 0]))
            table.checkpoint()
            table.commit(*table.delete(files[2], range(1, 5000, 2)))

    def same(self, ours, expected):
        self.assertEqual(ours.dtypes, expected.dtypes)
        self.assertEqual(rows(ours), rows(expected))

    def test_whole_tables(self):
        for mode in "none", "name", "id":
            with self.subTest(mode):
                self.same(load(f"delta-{mode}"), self.live)

    def test_filters_and_pruned_columns(self):
        def query(frame):
            return frame.where("part <> 1 AND s.x = 3 AND id < 12000").selectExpr("s.y", "items.b", "part")

        for mode in "none", "name", "id":
            with self.subTest(mode):
                ours = query(load(f"delta-{mode}"))
                self.same(ours, query(self.live))
                self.assertNotIn("Filter ", plan(ours))
                self.assertIn("struct<s:struct<y:string>,items:array<struct<b:bigint>>,part:int>", plan(ours))

    def test_count_and_limit_under_deletes(self):
        frame = load("delta-name")
        self.assertEqual(frame.count(), self.live.count())
        self.assertEqual(frame.where("part = 2").count(), 2500)
        limited = frame.where("part = 0").select("id").limit(6)
        self.assertIn("PushedLimit: 6", plan(limited))
        self.assertEqual([row.id for row in limited.collect()], [30, 31, 32, 33, 34, 36])

    def test_earlier_versions(self):
        self.same(load("delta-id", versionAsOf=0), self.whole)
        self.assertEqual(load("delta-id", versionAsOf=1).where("part = 2").count(), 5000)
        with self.assertRaisesRegex(Exception, "has no version 3"):
            load("delta-id", versionAsOf=3)

    def test_a_table_that_deltalake_wrote(self):
        for version, options in (3, {}), (1, {"versionAsOf": 1}):
            frame = load(str(TESTDATA / "delta/events"), **options)
            lines = (TESTDATA / f"delta/events.v{version}.jsonl").read_text().splitlines()
            ours = [row.asDict() | {"day": str(row.day)} for row in frame.orderBy("id").collect()]
            self.assertEqual(ours, [json.loads(line) for line in lines])

    def test_a_table_that_pyiceberg_wrote(self):
        table = TESTDATA / "iceberg/events"
        (metadata,) = table.glob("metadata/*.metadata.json")
        ids = [snapshot["snapshot-id"] for snapshot in json.loads(metadata.read_text())["snapshots"]]
        for source, options, snapshot in [
            (table, {}, 3),
            (metadata, {}, 3),
            (table, {"snapshotId": ids[1]}, 1),
            (table, {"ref": "first"}, 0),
            (table, {"ref": "audit"}, 4),
        ]:
            with self.subTest(source=source.name, **options):
                ours = load(str(source), **options)
                expected = spark.read.json(f"{table}.s{snapshot}.jsonl", ours.schema, mode="FAILFAST")
                first = json.loads(Path(f"{table}.s{snapshot}.jsonl").read_text().splitlines()[0])
                self.assertEqual(ours.columns, list(first))
                self.same(ours, expected)
                where = "day >= '2024-03-02' AND user.age <> 26 AND amount < 29"
                self.same(ours.where(where), expected.where(where))
                self.assertNotIn("Filter ", plan(ours.where(where)))

    def test_icebergs_types(self):
        """The second table is partitioned by nearly every column."""
        schema = """id long, boolean boolean, int int, long long, float float, double double, small decimal(5,2),
            large decimal(38,6), string string, binary binary, fixed binary, date date, timestamptz timestamp,
            timestamp timestamp_ntz, list array<int>, map map<string,long>, struct struct<a:int,b:string>"""
        for name in "types", "identities":
            with self.subTest(name):
                table = str(TESTDATA / "iceberg" / name)
                with self.assertRaisesRegex(Exception, 'column "uuid": Spark has no type'):
                    load(table)
                ours, expected = load(table, schema=schema), spark.read.json(f"{table}.s0.jsonl", schema)
                self.same(ours, expected)
                for where in "fixed = X'6162'", "fixed > X'61'", "fixed IS NULL":
                    self.same(ours.where(where), expected.where(where))

    def test_only_the_tables_own_schema_may_be_given(self):
        self.assertEqual(load("delta-name", schema=self.whole.schema).where("s.y = '31'").count(), 1)
        with self.assertRaisesRegex(Exception, "another schema"):
            load("delta-name", schema="id long")

    def test_a_sink_that_spark_wrote(self):
        """Spark reads the partition 007 as a number, and true as a string. The library does the opposite."""
        stream = spark.readStream.schema("id long").option("maxFilesPerTrigger", 1).parquet(path("flat"))
        writer = stream.selectExpr("id", "concat('00', id % 2) AS code", "id >= 0 AS ok").writeStream
        writer = writer.partitionBy("code", "ok").option("checkpointLocation", path("sink-progress"))
        writer.trigger(availableNow=True).start(path("sink"), format="parquet").awaitTermination()
        committed = next(Path(path("sink")).glob("code=*/*/*.parquet"))
        shutil.copy(committed, committed.with_name("part-uncommitted.parquet"))
        ours, sparks = load("sink"), spark.read.parquet(path("sink"))
        self.assertEqual(ours.count(), 3000)
        self.assertEqual(ours.schema, sparks.schema)
        self.same(ours, sparks)
        self.same(ours.where("code = 1 AND id < 50"), sparks.where("code = 1 AND id < 50"))


class Faults(unittest.TestCase):
    def total(self, frame):
        return frame.selectExpr("count(*)", "sum(bytes)", "sum(crc32(binary(url)))").collect()

    def fails(self, binary, message, name="log", schema=None):
        with self.assertRaisesRegex(Exception, message):
            self.total(load(name, binary, schema))

    def survives(self, name, victim):
        """The first task to run forwards the start of its stream, and then kills the victim process."""
        start = 'exec "$worker" "$@" > >(head -c 600000; echo $victim > "$here.victim"; kill -KILL $victim)'
        binary = script(name, f'if mkdir "$here.done" 2>/dev/null; then victim={victim}; {start}; fi')
        self.assertEqual(self.total(load("log", binary)), self.total(spark.read.parquet(path("log"))))
        self.assertFalse(is_running(int(Path(binary + ".victim").read_text())))

    def test_a_killed_worker_is_retried(self):
        self.survives("kills-worker", victim="$$")

    def test_a_killed_executor_is_replaced(self):
        self.survives("kills-executor", victim="$PPID")

    def test_a_short_answer_fails_even_with_status_0(self):
        self.fails(
            script("no-end", '"$worker" "$@" | head -c -8; echo farewell >&2; exit 0'), "status 0: farewell"
        )
        self.fails(script("cut", '"$worker" "$@" | head -c 100000; exit 0'), "cut exited with status 0")

    def test_a_failure_after_a_whole_answer(self):
        self.fails(script("late", '"$worker" "$@"; echo too late >&2; exit 3'), "status 3: too late")

    def test_garbage(self):
        self.fails(
            script("garbage", '"$worker" "$@" | head -c -8; yes | head -c 99; exit 0'), "wrote garbage"
        )

    def test_a_damaged_file(self):
        data = bytearray(next(Path(path("log")).glob("*.parquet")).read_bytes())
        data[20_000] ^= 1
        Path(path("damaged.parquet")).write_bytes(data)
        self.fails(TOOL, r'damaged.parquet: row group 0, column "url".*checksum', "damaged.parquet")

    def test_a_file_that_is_replaced_after_the_plan(self) -> None:
        write_ids("replaced", "a")
        frame = load("replaced")
        plan(frame)
        pq.write_table(pa.table({"a": [7]}), path("replaced/a"))
        self.assertRaisesRegex(Exception, "replaced/a: .*changed", frame.collect)

    def test_a_cancelled_task_ends_its_worker(self):
        stuck = script("stuck", 'echo $$ >> "$here.pids"; exec sleep 600')
        pids, errors = Path(stuck + ".pids"), []

        def run():
            try:
                load("log", stuck).count()
            except Exception as error:  # noqa: BLE001
                errors.append(str(error))

        job = threading.Thread(target=run)
        job.start()
        wait_for(lambda: pids.exists() and pids.read_text())
        spark.sparkContext.cancelAllJobs()
        job.join()
        self.assertIn("cancel", errors[0])
        wait_for(lambda: not any(map(is_running, pids.read_text().split())))

    def test_wrong_binaries_are_named_at_load(self):
        future = WORK / "future"
        future.write_text("#!/bin/sh\necho 'parqvec spark worker, protocol 99'\n")
        messages = {"/no/such": "/no/such does not exist", future: "future .*protocol 99"}
        for binary, message in messages.items():
            with self.assertRaisesRegex(Exception, message):
                load("flat", str(binary))


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore", durations=5)
