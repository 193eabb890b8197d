"""The tables that go into the files: seeded, with each type's extremes among their values."""

import datetime
import json
import math
import random
from decimal import Decimal
from typing import Any

import pyarrow as pa

WORDS = ["", "a", "apple", "applesauce", "apply", "naïve", "日本語", "🙂", 'say "hi"\\', "tab\tline\n\x00"]
UNITS = {"ms": 10**3, "us": 10**6, "ns": 10**9}
FLOAT_LIMITS = {
    16: (65504.0, 2.0**-24),
    32: (3.4028234663852886e38, 2.0**-149),
    64: (1.7976931348623157e308, 5e-324),
}


def integer(rng: random.Random, low: int, high: int) -> int:
    """Draw an extreme, or a number of any bit width."""
    if rng.random() < 0.15:
        return rng.choice([low, high, 0])
    return rng.randint(low, high) >> rng.randrange(high.bit_length())


def signed(rng: random.Random, bits: int) -> int:
    return integer(rng, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def floating(rng: random.Random, bits: int) -> float:
    largest, smallest = FLOAT_LIMITS[bits]
    if rng.random() < 0.25:
        return rng.choice([0.0, -0.0, math.nan, math.inf, -math.inf, largest, -largest, smallest])
    return round(rng.uniform(-1000, 1000), rng.randrange(6))


def leaf_value(rng: random.Random, kind: pa.DataType) -> Any:
    types = pa.types
    if types.is_null(kind):
        return None
    if types.is_boolean(kind):
        return rng.random() < 0.5
    if types.is_unsigned_integer(kind):
        return integer(rng, 0, 2**kind.bit_width - 1)
    if types.is_floating(kind):
        return floating(rng, kind.bit_width)
    if types.is_decimal(kind):
        return Decimal(f"{integer(rng, 1 - 10**kind.precision, 10**kind.precision - 1)}e-{kind.scale}")
    if types.is_time(kind):
        return integer(rng, 0, 86_400 * UNITS[kind.unit] - 1)
    if kind == pa.json_():
        return json.dumps({"word": rng.choice(WORDS), "n": rng.randrange(100)})
    if kind == pa.uuid():
        return rng.randbytes(16)
    if types.is_fixed_size_binary(kind):
        return rng.randbytes(kind.byte_width)
    if types.is_binary(kind):
        return rng.randbytes(rng.randrange(12))
    if types.is_string(kind):
        return "".join(rng.choices(WORDS, k=rng.choice([1, 1, 1, 2, 2, 9])))
    return signed(rng, kind.bit_width)


def value(rng: random.Random, field: pa.Field) -> Any:
    kind = field.type
    if field.nullable and rng.random() < 0.15:
        return None
    if pa.types.is_struct(kind):
        return {child.name: value(rng, child) for child in kind}
    if pa.types.is_map(kind):
        keys = dict.fromkeys(value(rng, kind.key_field) for _ in range(rng.randrange(4)))
        return [(key, value(rng, kind.item_field)) for key in keys]
    if pa.types.is_list(kind):
        return [value(rng, kind.value_field) for _ in range(rng.choice([0, 1, 2, 3, 5]))]
    return leaf_value(rng, kind)


def required(name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, nullable=False)


def draw(fields: list[Any], num_rows: int, longest_run: int = 1) -> pa.Table:
    """Draw a table. Each column has its own seed, so that a new one leaves the others as they are."""
    schema, columns = pa.schema(fields), []
    for field in schema:
        rng = random.Random(field.name)
        values: list[Any] = []
        while len(values) < num_rows:
            values += [value(rng, field)] * (rng.randint(1, longest_run) if rng.random() < 0.1 else 1)
        columns.append(pa.array(values[:num_rows], field.type))
    return pa.table(columns, schema=schema)


def physical(num_rows: int) -> pa.Table:
    """Every physical type but INT96, optional and required, with runs."""
    kinds = {
        "bool": pa.bool_(),
        "int32": pa.int32(),
        "int64": pa.int64(),
        "float": pa.float32(),
        "double": pa.float64(),
        "string": pa.string(),
        "fixed": pa.binary(5),
    }
    fields = [*kinds.items(), *(required(f"{name}_required", kind) for name, kind in kinds.items())]
    return draw(fields, num_rows, longest_run=24)


def logical() -> pa.Table:
    fields = [
        *((f"{sign}int{bits}", f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)),
        ("float16", pa.float16()),
        ("binary", pa.binary()),
        ("uuid", pa.uuid()),
        ("json", pa.json_()),
        ("null", pa.null()),
        ("date", pa.date32()),
        ("time_ms", pa.time32("ms")),
        ("time_us", pa.time64("us")),
        ("time_ns", pa.time64("ns")),
        *((f"local_{unit}", pa.timestamp(unit)) for unit in UNITS),
        *((f"utc_{unit}", pa.timestamp(unit, "UTC")) for unit in UNITS),
    ]
    return draw(fields, 100)


def decimals() -> pa.Table:
    """The precisions on both sides of each change of storage."""
    shapes = [(1, 0), (2, 2), (4, 1), (9, 2), (10, 0), (15, 2), (18, 18), (19, 4), (28, 9), (38, 10)]
    wide = [(39, 0), (60, 30), (76, 0), (76, 76)]
    fields = [(f"d{p}_{s}", (pa.decimal128 if p <= 38 else pa.decimal256)(p, s)) for p, s in shapes + wide]
    return draw(fields, 100)


def int96() -> pa.Table:
    """Instants in the years 1 to 9999, most of which do not fit 64 bits of nanoseconds."""
    rng = random.Random("int96")
    micros = [integer(rng, -62_135_596_800 * 10**6, 253_402_300_800 * 10**6 - 1) for _ in range(100)]
    return pa.table({"at": pa.array([*micros, -1, None], pa.timestamp("us"))})


def arrow_only() -> pa.Table:
    """The types that only ARROW:schema records, alone and nested, and the null type."""
    rng, rows = random.Random("arrow_only"), range(60)

    def some(value: Any) -> Any:
        return None if rng.random() < 0.2 else value

    def ticks(kind: pa.DataType, bits: int) -> pa.Array:
        return pa.array([some(signed(rng, bits)) for _ in rows], kind)

    def sizes(ordered: bool) -> pa.Array:
        # Their order is not the alphabet's or that of first use, and no row is huge.
        indices = pa.array([some(2 - i % 3) for i in rows], pa.int32())
        return pa.DictionaryArray.from_arrays(indices, ["small", "medium", "large", "huge"], ordered=ordered)

    paris, thirds = pa.timestamp("ms", "Europe/Paris"), pa.array(range(0, 61, 3), pa.int32())
    pairs = pa.FixedSizeListArray.from_arrays(pa.concat_arrays([ticks(pa.duration("s"), 20)] * 2), 2)
    starts = pa.concat_arrays([thirds, pa.array([60] * 40, pa.int32())])
    return pa.table(
        {
            **{f"duration_{unit}": ticks(pa.duration(unit), 64) for unit in ["s", *UNITS]},
            "paris": ticks(paris, 40),
            "offset": ticks(pa.timestamp("ns", "+05:30"), 60),
            "utc": ticks(pa.timestamp("us", "UTC"), 50),
            "local": ticks(pa.timestamp("us"), 50),
            "category": sizes(ordered=False),
            "rank": sizes(ordered=True),
            "pair": pairs,
            "nothing": pa.nulls(len(rows)),
            "inside": pa.StructArray.from_arrays(
                [ticks(paris, 40), sizes(ordered=True), pairs, pa.nulls(len(rows))],
                ["at", "rank", "pair", "nothing"],
            ),
            "ranks": pa.ListArray.from_arrays(starts, sizes(ordered=True)),
            "waits": pa.MapArray.from_arrays(starts, list(map(str, rows)), ticks(pa.duration("ms"), 30)),
        }
    )


def nested(num_rows: int) -> pa.Table:
    point = pa.struct([("x", pa.float64()), required("y", pa.int32())])
    event = pa.struct([("name", pa.string()), ("counts", pa.map_(pa.string(), pa.list_(pa.int16())))])
    fields = [
        ("list", pa.list_(pa.int64())),
        required("required_list", pa.list_(required("element", pa.string()))),
        ("cube", pa.list_(pa.list_(pa.list_(pa.int8())))),
        ("flags", pa.list_(pa.bool_())),
        ("point", point),
        required("required_point", point),
        ("shells", pa.struct([("a", pa.struct([("b", pa.struct([("c", pa.string())]))]))])),
        ("points", pa.list_(point)),
        ("by_name", pa.map_(pa.string(), pa.decimal128(20, 3))),
        ("by_number", pa.map_(pa.int32(), point)),
        ("map_of_maps", pa.map_(pa.string(), pa.map_(pa.int64(), pa.binary()))),
        ("deep", pa.struct([("id", pa.uint32()), ("sessions", pa.list_(pa.list_(event)))])),
    ]
    return draw(fields, num_rows)


def long_columns() -> pa.Table:
    """Sorted, constant, growing and mostly null columns, for pages and row groups to cut up."""
    rng, rows = random.Random("long"), range(3000)
    return pa.table(
        {
            "id": pa.array(rows, pa.int64()),
            "constant": pa.array([7] * len(rows), pa.int32()),
            "category": [rng.choice(WORDS) for _ in rows],
            "growing": [f"key-{rng.randint(0, i % 1100)}" + "x" * (i // 50 % 9) for i in rows],
            "gaps": [i / 4 if i // 400 % 2 else None for i in rows],
            "nothing": pa.nulls(len(rows), pa.string()),
            "list": [[i % 100] * (300 if i % 997 == 0 else i % 4) for i in rows],
        }
    )


def orders() -> pa.Table:
    shops = {
        "Corner Bakery": ("Lyon", "FR"),
        "Harbour Books": ("Bergen", "NO"),
        "Green Grocer": ("Leeds", "GB"),
        "Cycle Works": ("Utrecht", "NL"),
        "Tea House": ("Kyoto", "JP"),
    }
    rows = [
        ("Corner Bakery", 8, "42.50", 10, ["food", "bulk"]),
        ("Harbour Books", 9, "18.99", 1, ["gift"]),
        ("Green Grocer", 9, "7.25", 30, ["food"]),
        ("Cycle Works", 12, "649.00", 2, ["fragile", "express"]),
        ("Tea House", 15, "23.40", None, []),
        ("Corner Bakery", 19, "12.00", 24, ["food"]),
        ("Harbour Books", 23, "105.75", 5, ["bulk"]),
        ("Tea House", 30, "56.10", 3, ["gift", "fragile"]),
        ("Green Grocer", 33, "3.80", 48, ["food", "bulk", "express"]),
        ("Cycle Works", 37, "89.90", 4, []),
        ("Corner Bakery", 44, "31.20", 12, ["food", "express"]),
        ("Harbour Books", 51, "1250.00", 1, ["fragile"]),
    ]
    schema = pa.schema(
        [
            required("id", pa.int64()),
            required("customer", pa.string()),
            required("day", pa.date32()),
            required("price", pa.decimal128(15, 2)),
            ("quantity", pa.int32()),
            ("tags", pa.list_(pa.string())),
            ("address", pa.struct([("city", pa.string()), ("country", pa.string())])),
        ]
    )
    start = datetime.date(2024, 1, 1)
    records = [
        (i, shop, start + datetime.timedelta(day), Decimal(price), quantity, tags, shops[shop])
        for i, (shop, day, price, quantity, tags) in enumerate(rows, 1)
    ]
    return pa.table(list(map(list, zip(*records, strict=True))), schema=schema)
