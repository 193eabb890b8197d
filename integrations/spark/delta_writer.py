"""Write small Delta tables for cluster_test.py. Spark writes the Parquet files, and this module the log."""

from __future__ import annotations

import itertools
import json
import struct
import uuid
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

Json = dict[str, Any]

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
CHECKPOINT_SCHEMA = """
    protocol struct<minReaderVersion: int, minWriterVersion: int, readerFeatures: array<string>>,
    metaData struct<format: struct<provider: string>, schemaString: string, partitionColumns: array<string>,
        configuration: map<string, string>>,
    add struct<path: string, partitionValues: map<string, string>, size: long, modificationTime: long,
        deletionVector: struct<storageType: string, pathOrInlineDv: string, offset: int, sizeInBytes: int,
            cardinality: long>>"""


def z85(data: bytes) -> str:
    words = (word for (word,) in struct.iter_unpack(">I", data))
    return "".join(Z85[word // 85**power % 85] for word in words for power in reversed(range(5)))


def bitmap(positions: Sequence[int]) -> bytes:
    """Encode up to 4,096 ascending positions below 65,536, which make one array container of Roaring."""
    magic, no_runs, container_offset = 1681511377, 12346, 16
    head = struct.pack("<IQI", magic, 1, 0) + struct.pack(
        "<IIHHI", no_runs, 1, 0, len(positions) - 1, container_offset
    )
    return head + struct.pack(f"<{len(positions)}H", *positions)


def fields_of(kind: Json | str) -> Iterator[Json]:
    """Yield the fields of a type in Spark's JSON, at every depth."""
    if isinstance(kind, dict):
        for field in kind.get("fields", []):
            yield field
            yield from fields_of(field["type"])
        yield from fields_of(kind.get("elementType", ""))


class DeltaWriter:
    """A table that is partitioned by its last column, key. mode is that of column mapping: none, name or id."""

    def __init__(self, spark: SparkSession, root: Path, schema: StructType, key: str, mode: str) -> None:
        self.spark, self.root, self.key, self.mode = spark, root, key, mode
        self.commits: list[tuple[Json, ...]] = []
        self.logical, stored = schema.jsonValue(), schema.jsonValue()
        self.stored_key = key
        for number, field, twin in zip(itertools.count(1), fields_of(self.logical), fields_of(stored)):
            field["nullable"] = twin["nullable"] = True
            if mode != "none":
                name = f"col-{number}"
                field["metadata"] = {
                    "delta.columnMapping.id": number,
                    "delta.columnMapping.physicalName": name,
                }
                # By id, the names in the files must not matter.
                twin["name"] = name if mode == "name" else f"unused-{number}"
                twin["metadata"] = {"parquet.field.id": number}
                self.stored_key = name  # the key is the last field
        self.stored = StructType(StructType.fromJson(stored).fields[:-1])
        (root / "_delta_log").mkdir(parents=True)

    def header(self) -> list[Json]:
        features = ["deletionVectors", "columnMapping"]
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features}
        metadata = {
            "format": {"provider": "parquet"},
            "schemaString": json.dumps(self.logical),
            "partitionColumns": [self.key],
            "configuration": {"delta.columnMapping.mode": self.mode},
        }
        return [{"protocol": protocol}, {"metaData": metadata}]

    def write(self, frame: DataFrame, value: int) -> Json:
        """Write the rows of one partition, and return their add action."""
        rows = frame.where(frame[self.key] == value).drop(self.key)
        columns = [
            rows[name].cast(field.dataType).alias(field.name, metadata=field.metadata)
            for name, field in zip(rows.columns, self.stored.fields, strict=True)
        ]
        file = self.save(rows.select(columns), f"data-{value}.parquet")
        values = {self.stored_key: str(value)}
        return {
            "path": file.name,
            "partitionValues": values,
            "size": file.stat().st_size,
            "modificationTime": 0,
        }

    def save(self, frame: DataFrame, name: str) -> Path:
        scratch = self.root / "scratch"
        frame.coalesce(1).write.parquet(str(scratch), mode="overwrite")
        return next(scratch.glob("*.parquet")).rename(self.root / name)

    def delete(self, file: Json, positions: Sequence[int]) -> list[Json]:
        """Write a deletion vector for a file that has none, and return the actions that attach it."""
        data, name = bitmap(positions), uuid.uuid4()
        framed = b"\x01" + struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
        (self.root / f"deletion_vector_{name}.bin").write_bytes(framed)
        place = {"storageType": "u", "pathOrInlineDv": z85(name.bytes), "offset": 1}
        vector = place | {"sizeInBytes": len(data), "cardinality": len(positions)}
        return [{"remove": {"path": file["path"]}}, {"add": file | {"deletionVector": vector}}]

    def commit(self, *actions: Json) -> None:
        text = "".join(json.dumps(action) + "\n" for action in actions)
        (self.root / f"_delta_log/{len(self.commits):020}.json").write_text(text)
        self.commits.append(actions)

    def checkpoint(self) -> None:
        actions = itertools.chain(*self.commits)
        latest = {action["add"]["path"]: action for action in actions if "add" in action}
        lines = self.root / "state.json"
        lines.write_text("\n".join(map(json.dumps, [*self.header(), *latest.values()])))
        state = self.spark.read.json(str(lines), schema=CHECKPOINT_SCHEMA)
        self.save(state, f"_delta_log/{len(self.commits) - 1:020}.checkpoint.parquet")
