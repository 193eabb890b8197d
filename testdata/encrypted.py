#!/usr/bin/env python3
"""Write the files of encrypted/, which all hold one table, with their keys and the table's rows."""

import base64
import gzip
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe

from oracle import json_lines
from tables import WORDS

HERE = Path(__file__).resolve().parent
FOLDER = HERE / "encrypted"
# By key metadata. pyarrow gives none to a key that comes from no KMS.
KEYS = {
    "footer": b"the footer's key",
    "first": b"a key of twenty-four b..",
    "second": b"2" * 32,
    "": b"0" * 32,
}


def table() -> pa.Table:
    rows = range(600)
    return pa.table(
        {
            "id": [2 * i for i in rows],
            "price": [i % 40 / 4 if i % 7 else None for i in rows],
            "word": [WORDS[i * i % len(WORDS)] for i in rows],
            "list": [[i % 9] * (i % 3) for i in rows],
        }
    )


class PlainKms(pe.KmsClient):  # type: ignore[misc]
    """Wraps a key by writing it out, so that its metadata tells the key."""

    def wrap_key(self, key: bytes, master_key: str) -> str:
        return base64.b64encode(key).decode()


def write(name: str, encryption: Any, **options: Any) -> Path:
    path = FOLDER / f"pyarrow_{name}.parquet"
    layout = {"row_group_size": 300, "max_rows_per_page": 50, "write_page_index": True, "store_schema": False}
    pq.write_table(table(), path, encryption_properties=encryption, **layout, **options)
    return path


def write_through_kms() -> dict[str, bytes]:
    """Return the keys that pyarrow has drawn. The footer is plaintext so that their metadata can be found."""
    config = pe.EncryptionConfiguration(
        footer_key="footer",
        column_keys={"first": ["id", "list.list.element"], "second": ["price"]},
        plaintext_footer=True,
        double_wrapping=False,
    )
    factory = pe.CryptoFactory(lambda _: PlainKms())
    data = write("kms", factory.file_encryption_properties(pe.KmsConnectionConfig(), config)).read_bytes()
    start = b'{"keyMaterialType"'
    found = [(start + rest[: rest.index(b"}") + 1]).decode() for rest in data.split(start)[1:]]
    return {metadata: base64.b64decode(json.loads(metadata)["wrappedDEK"]) for metadata in found}


def main() -> None:
    def uniform(**options: Any) -> Any:
        return pe.create_encryption_properties(KEYS[""], **options)

    write("gcm_v2", uniform(), data_page_version="2.0", write_page_checksum=True)
    write("ctr", uniform(encryption_algorithm="AES_GCM_CTR_V1"), compression="none")
    write("supplied_prefix", uniform(aad_prefix=b"table.part0", store_aad_prefix=False), compression="zstd")
    keys = {name: base64.b64encode(key).decode() for name, key in (KEYS | write_through_kms()).items()}
    (FOLDER / "keys.json").write_text(json.dumps(keys, indent=1) + "\n")

    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, "plain.parquet")
        pq.write_table(table(), plain)
        rows = "".join(json_lines(plain.read_bytes()))
        (FOLDER / "rows.jsonl.gz").write_bytes(gzip.compress(rows.encode(), mtime=0))
        command = ["go", "run", "./encrypt", str(plain), str(FOLDER / "keys.json"), str(FOLDER)]
        subprocess.run(command, cwd=HERE.parent / "bench" / "peers", check=True)


if __name__ == "__main__":
    main()
