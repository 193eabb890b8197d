"""Write Iceberg tables of format 2 from files that already exist, through pyiceberg's manifest writers.

Its transactions cannot add delete files.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pyarrow as pa
from pyiceberg import manifest
from pyiceberg.conversions import to_bytes
from pyiceberg.io.pyarrow import PyArrowFileIO, schema_to_pyarrow
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate, update_table_metadata
from pyiceberg.transforms import IdentityTransform
from pyiceberg.typedef import Record

DATA, POSITION_DELETES, EQUALITY_DELETES = manifest.DataFileContent
Row = dict[str, Any]


class DeleteManifestWriter(manifest.ManifestWriterV2):  # type: ignore[misc]
    def content(self) -> manifest.ManifestContent:
        return manifest.ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return {**super()._meta, "content": "deletes"}


def schema_of(types: dict[str, str], first_id: int = 1, step: int = 1, required: bool = False) -> Schema:
    fields = [
        {"id": first_id + i * step, "name": name, "type": kind, "required": required}
        for i, (name, kind) in enumerate(types.items())
    ]
    return Schema.model_validate({"type": "struct", "fields": fields})


def arrow_schema(schema: Schema) -> pa.Schema:
    """Return the schema with its field ids, for pyarrow to write."""
    return schema_to_pyarrow(schema)


def statistics(schema: Schema, count: int, least: Row, most: Row) -> Row:
    """Return the fields of a manifest entry that describe columns without nulls."""
    fields = [schema.find_field(name) for name in least]
    return {
        "value_counts": {f.field_id: count for f in fields},
        "null_value_counts": {f.field_id: 0 for f in fields},
        "lower_bounds": {f.field_id: to_bytes(f.field_type, least[f.name]) for f in fields},
        "upper_bounds": {f.field_id: to_bytes(f.field_type, most[f.name]) for f in fields},
    }


def describe(path: Path, size: int, count: int, *partition: object, **fields: Any) -> manifest.DataFile:
    return manifest.DataFile.from_args(
        file_path=str(path),
        file_format=manifest.FileFormat.PARQUET,
        partition=Record(*partition),
        record_count=count,
        file_size_in_bytes=size,
        **({"content": DATA} | fields),
    )


class IcebergWriter:
    """Snapshots have the ids 1, 2 and so on. Paths are absolute, so the rivals cannot read a moved table."""

    def __init__(self, root: Path, schema: Schema, partition_by: str | None = None) -> None:
        spec = PartitionSpec()
        if partition_by:
            source = schema.find_field(partition_by).field_id
            spec = PartitionSpec(PartitionField(source, 1000, IdentityTransform(), partition_by))
        self.folder, self.io = root / "metadata", PyArrowFileIO()
        self.folder.mkdir(parents=True)
        self.metadata = new_table_metadata(schema, spec, UNSORTED_SORT_ORDER, str(root), {})
        self.snapshots: list[Snapshot] = []
        self.manifests: dict[int, list[manifest.ManifestFile]] = {0: []}

    def commit(self, files: list[manifest.DataFile], parent: int) -> None:
        """Make a snapshot that adds one manifest to those of its parent, which is 0 for none."""
        number, is_data = len(self.snapshots) + 1, files[0].content == DATA
        out = self.io.new_output(str(self.folder / f"manifest-{number}.avro"))
        kind = manifest.ManifestWriterV2 if is_data else DeleteManifestWriter
        with kind(self.metadata.spec(), self.metadata.schema(), out, number, "deflate") as writer:
            for file in files:
                writer.add(manifest.ManifestEntry.from_args(snapshot_id=number, data_file=file))
        added = writer.to_manifest_file()
        added.sequence_number = added.min_sequence_number = number
        self.manifests[number] = [added, *self.manifests[parent]]
        out = self.io.new_output(str(self.folder / f"snap-{number}.avro"))
        with manifest.write_manifest_list(2, out, number, parent or None, number, "deflate") as writer:
            writer.add_manifests(self.manifests[number])
        snapshot = Snapshot(
            snapshot_id=number,
            parent_snapshot_id=parent or None,
            sequence_number=number,
            manifest_list=out.location,
            summary=Summary(Operation.APPEND if is_data else Operation.DELETE),
            schema_id=0,
        )
        self.snapshots.append(snapshot)

    def save(self) -> None:
        updates = [AddSnapshotUpdate(snapshot=snapshot) for snapshot in self.snapshots]
        updates.append(SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=len(self.snapshots)))
        metadata = update_table_metadata(self.metadata, tuple(updates))
        (self.folder / "v1.metadata.json").write_text(metadata.model_dump_json())
