"""Have pyiceberg write the table of TestAgainstARealCatalog: fill_catalog.py CATALOG S3_URL KEY SECRET"""

import sys

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog


def rows(first: int, end: int) -> pa.Table:
    return pa.table({"n": range(first, end), "shop": [f"shop {n % 3}" for n in range(first, end)]})


def main(uri: str, endpoint: str, key: str, secret: str) -> None:
    storage = {"s3.endpoint": endpoint, "s3.region": "us-east-1"}
    storage |= {"s3.access-key-id": key, "s3.secret-access-key": secret}
    catalog = RestCatalog("test", uri=uri, **storage)
    catalog.create_namespace("sales")
    table = catalog.create_table("sales.orders", rows(0, 1).schema)
    table.append(rows(0, 10_000))
    table.manage_snapshots().create_tag(table.snapshots()[-1].snapshot_id, "first").commit()
    table.append(rows(10_000, 20_000))
    table.delete("n < 100")


if __name__ == "__main__":
    main(*sys.argv[1:])
