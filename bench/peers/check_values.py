"""Check every value of every corpus file against pyarrow: check_values.py CORPUSDIR --digest PATH.

PATH is the built digest command, whose comment defines the streams that are compared. It runs
with each kernel set, on one thread and on two. The files of a subfolder are reported on one line.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def streams(name: str, array: pa.Array) -> Iterator[tuple[str, bytes]]:
    yield f"{name} validity", raw(array.is_valid())
    array, kind = array.drop_null(), array.type
    if pa.types.is_struct(kind):
        yield from parts(name, array.flatten())
    elif pa.types.is_map(kind):
        entries = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        yield f"{name} lengths", raw(pc.list_value_length(entries))
        yield from parts(name, entries.flatten().flatten())
    elif pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        yield f"{name} lengths", raw(pc.list_value_length(array))
        yield from parts(name, [array.flatten()])
    elif kind in (pa.string(), pa.large_string(), pa.string_view()):
        text = array.cast(pa.binary())
        yield f"{name} lengths", raw(pc.binary_length(text))
        whole = pa.ListArray.from_arrays([0, len(text)], text)
        yield f"{name} values", pc.binary_join(whole, b"")[0].as_py()
    elif pa.types.is_decimal128(kind):
        words = np.frombuffer(array.buffers()[1], np.int64).reshape(-1, 2)
        yield f"{name} values", words[array.offset : array.offset + len(array), 0].tobytes()
    else:
        yield f"{name} values", raw(array.view(pa.int32()) if pa.types.is_date32(kind) else array)


def parts(name: str, arrays: list[pa.Array]) -> Iterator[tuple[str, bytes]]:
    for index, array in enumerate(arrays):
        yield from streams(f"{name}.{index}", array)


def raw(array: pa.Array) -> bytes:
    return bytes(array.to_numpy(zero_copy_only=False).tobytes())


def expected_digests(path: Path) -> dict[str, str]:
    hashes: dict[str, Any] = defaultdict(hashlib.sha256)
    for batch in pq.ParquetFile(path).iter_batches():
        for column, array in zip(batch.schema.names, batch.columns, strict=True):
            for name, data in streams(column, array):
                hashes[name].update(data)
    return {name: digest.hexdigest() for name, digest in hashes.items()}


def faults(digest: Path, path: Path) -> Iterator[str]:
    expected = expected_digests(path)
    for kernels, threads in product(("avx2", "go"), (1, 2)):
        command = [str(digest), f"-threads={threads}", str(path)]
        found = json.loads(subprocess.check_output(command, env=os.environ | {"PARQVEC_KERNELS": kernels}))
        for name in sorted(expected.keys() | found.keys()):
            if found.get(name) != expected.get(name):
                yield f"{name} differs with {kernels} kernels on {threads} threads"


def folder_faults(digest: Path, folder: Path) -> Iterator[str]:
    paths = sorted(folder.rglob("*.parquet"))
    if not paths:
        yield "holds no Parquet file"
    for path in paths:
        yield from (f"{path.relative_to(folder)}: {fault}" for fault in faults(digest, path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--digest", required=True, type=Path)
    args = parser.parse_args()
    paths = sorted(path for path in args.corpus.iterdir() if path.suffix == ".parquet" or path.is_dir())
    failed = not paths
    for path in paths:
        check = folder_faults if path.is_dir() else faults
        fault = next(check(args.digest.resolve(), path), None)
        print(f"{path.stem:20} {fault or 'every value agrees'}", flush=True)
        failed |= fault is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
