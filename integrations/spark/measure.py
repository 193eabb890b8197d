"""Print the figures of docs/spark.md, which has the command. The arguments name the parts to run."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

WORK = Path(os.environ["PARQVEC_SPARK_WORK"])
TOOL, HOSTS, LOG, HUGE = (str(WORK / name) for name in ("parqvec", "hosts", "log", "huge"))
NUM_ROWS, ROUNDS = 8_000_000, 3
COLUMNS = [
    "id",
    "concat('https://h', pmod(hash(id), 100), '.example.com/', hash(id, 1), '?q=1') AS url",
    "if(hash(id, 2) % 10 = 0, 404, 200) AS status",
    "pmod(xxhash64(id), 100000) AS bytes",
]
LOG_SCHEMA = "id long, url string, status int, bytes long"


def start() -> SparkSession:
    settings = {
        "spark.jars": str(WORK / "parqvec.jar"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
    }
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def race(name: str, ours: Callable[[], DataFrame], sparks: Callable[[], DataFrame]) -> None:
    """Run the two queries alternately, and print the best time of each."""
    best, answers = [float("inf")] * 2, []
    for turn in range(2 * ROUNDS):
        began = time.monotonic()
        answers.append(sorted(map(tuple, (ours, sparks)[turn % 2]().collect())))
        best[turn % 2] = min(best[turn % 2], time.monotonic() - began)
    assert all(answer == answers[0] for answer in answers), name
    print(f"| {name} | {best[0]:.2f} | {best[1]:.2f} |", flush=True)


def queries(spark: SparkSession) -> None:
    spark.range(0, NUM_ROWS, 1, 4).selectExpr(*COLUMNS).write.parquet(LOG)
    ours, sparks = spark.read.load(LOG, "parqvec", binary=TOOL), spark.read.parquet(LOG)

    def both(name: str, query: Callable[[DataFrame], DataFrame]) -> None:
        race(name, lambda: query(ours), lambda: query(sparks))

    both("sum three numbers", lambda f: f.selectExpr("sum(id)", "sum(status)", "sum(bytes)"))
    both("sum the lengths of the URLs", lambda f: f.selectExpr("sum(octet_length(url))"))
    both("the same for 1 row in 1,000", lambda f: f.where("bytes < 100").selectExpr("sum(octet_length(url))"))
    hosts = spark.read.load(LOG, "parqvec", binary=HOSTS)
    sql = "SELECT parse_url(url, 'HOST'), count(*), sum(bytes) FROM {log} WHERE status = 200 GROUP BY 1"
    race("add up by host", lambda: hosts.groupBy("host").sum(), lambda: spark.sql(sql, log=sparks))


def heap_bytes(spark: Any) -> int:
    spark._jvm.System.gc()
    runtime = spark._jvm.Runtime.getRuntime()
    return int(runtime.totalMemory() - runtime.freeMemory())


def sizing(spark: SparkSession) -> None:
    """Plan 100,000 files of 1 GB. They are sparse files, which a plan with a schema never opens."""
    for day in range(1000):
        folder = Path(HUGE, f"day={day}")
        folder.mkdir(parents=True)
        for part in range(100):
            with open(folder / f"part-{part:05}-00000000-0000-0000-0000-000000000000.parquet", "wb") as file:
                file.truncate(10**9)
    began = time.monotonic()
    frame = spark.read.load(HUGE, "parqvec", LOG_SCHEMA, binary=TOOL)
    print(f"load: {time.monotonic() - began:.1f} s")
    for condition in "day = 7", "bytes > 0":
        before, began = heap_bytes(spark), time.monotonic()
        query = frame.where(condition)
        splits = query._jdf.queryExecution().toRdd().getNumPartitions()
        seconds, grown = time.monotonic() - began, heap_bytes(spark) - before
        print(f"{condition}: {splits} splits, {seconds:.1f} s, {grown / 1e6:.0f} MB of the driver's heap")


if __name__ == "__main__":
    with start() as session:
        parts = {"queries": queries, "sizing": sizing}
        for part in sys.argv[1:] or parts:
            parts[part](session)
