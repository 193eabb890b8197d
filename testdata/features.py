"""Name the features that a Parquet file really has, since writers are free to ignore their options."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

type Struct = dict[int, Any]  # a Thrift struct, by field id

CODECS = ["UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"]
ENCODINGS = {
    0: "PLAIN",
    2: "PLAIN_DICTIONARY",
    3: "RLE",
    5: "DELTA_BINARY_PACKED",
    6: "DELTA_LENGTH_BYTE_ARRAY",
    7: "DELTA_BYTE_ARRAY",
    8: "RLE_DICTIONARY",
    9: "BYTE_STREAM_SPLIT",
}


class Thrift(io.BytesIO):
    """Reads as much of Thrift's compact protocol as these files use: pyarrow does not show pages."""

    def varint(self) -> int:
        byte = self.read(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self.varint() << 7

    def value(self, kind: int) -> Any:
        match kind:
            case 1 | 2:
                return kind == 1
            case 3:
                return self.read(1)[0]
            case 4 | 5 | 6:
                zigzag = self.varint()
                return zigzag >> 1 ^ -(zigzag & 1)
            case 8:
                return self.read(self.varint())
            case 9:
                size, element = divmod(self.read(1)[0], 16)
                return [self.value(element) for _ in range(self.varint() if size == 15 else size)]
            case 12:
                return self.struct()
        raise ValueError(f"unexpected Thrift type {kind}")

    def struct(self) -> Struct:
        fields, field_id = {}, 0
        while header := self.read(1)[0]:
            delta, kind = divmod(header, 16)
            field_id = field_id + delta if delta else self.value(4)
            fields[field_id] = self.value(kind)
        return fields


def page_headers(file: Thrift, meta: Struct) -> Iterator[Struct]:
    end = file.seek(meta.get(11) or meta[9]) + meta[7]
    while file.tell() < end:
        header = file.struct()
        file.seek(header[3], io.SEEK_CUR)
        yield header


def chunk_features(file: Thrift, chunk: Struct, leaf: pq.ColumnSchema) -> Iterator[str]:
    meta = chunk[3]
    yield CODECS[meta[4]]
    yield f"{leaf.physical_type}/{str(leaf.logical_type).partition('(')[0].upper()}"
    if 4 in chunk and 6 in chunk:
        yield "page index"
    if 14 in meta:
        yield "bloom filter"
    encodings, sizes = set(), set()
    for header in page_headers(file, meta):
        if 4 in header:
            yield "crc"
        if page := header.get(5):
            yield "v1"
            encoding, null_count = page[2], page.get(5, {}).get(3)
        elif page := header.get(8):
            yield "v2"
            encoding, null_count = page[4], page[2]
        else:
            continue
        if null_count == page[1]:
            yield "null page"
        encodings.add(ENCODINGS[encoding])
        sizes.add(page[1])
    yield from (f"{leaf.physical_type}/{encoding}" for encoding in encodings)
    if "PLAIN" in encodings and len(encodings) > 1:
        yield "fallback"
    if len(sizes) > 2:
        yield "uneven pages"


def features(data: bytes) -> set[str]:
    """Return codecs, "PHYSICAL/ENCODING", "PHYSICAL/LOGICAL" and the lower-case names above."""
    file = Thrift(data)
    file.seek(len(data) - 8 - int.from_bytes(data[-8:-4], "little"))
    groups = file.struct()[4]
    schema = pq.ParquetFile(pa.BufferReader(data)).schema
    found = {"row groups"} if len(groups) > 1 else set()
    if not any(group[3] for group in groups):
        return {"no rows"}
    for group in groups:
        for i, chunk in enumerate(group[1]):
            found.update(chunk_features(file, chunk, schema.column(i)))
    return found
