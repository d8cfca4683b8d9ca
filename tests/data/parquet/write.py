"""Writes this folder's files. It needs pyarrow, DuckDB and Polars, and runs in the folder."""
import datetime as dt
import uuid
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq

START = dt.datetime(2024, 5, 1, 10, tzinfo=dt.timezone.utc)
TIMES = [None if row == 11 else START + dt.timedelta(minutes=47 * row) for row in range(60)]
SIDES = ["right" if row % 3 == 0 else "left" for row in range(60)]
IDS = [None if row == 4 else row * row % 7 for row in range(60)]
AMOUNTS = [None if row % 9 == 0 else row * 1.25 - 20 for row in range(60)]


def each(convert, values):
    return [None if value is None else convert(value) for value in values]


def write_csv():
    rows = zip(each(dt.datetime.isoformat, TIMES), SIDES, IDS, AMOUNTS)
    with open("orders.csv", "w") as file:
        file.write("time,side,id,amount\n")
        file.writelines(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def orders():
    """The table of orders.csv, with each column in several types."""
    berlin = each(lambda time: (time + dt.timedelta(hours=2)).replace(tzinfo=None), TIMES)
    nested = [{"key": None if key is None else {"id": key}, "amount": amount} for key, amount in zip(IDS, AMOUNTS)]
    return pa.table({
        "tags": [[row, None] for row in range(60)],
        "time": pa.array(TIMES, pa.timestamp("us", "UTC")),
        "time_s": pa.array(TIMES, pa.timestamp("s", "Asia/Tokyo")),
        "time_ms": pa.array(TIMES, pa.timestamp("ms")),
        "time_ns": pa.array(TIMES, pa.timestamp("ns", "UTC")),
        "time_epoch": each(lambda time: int(time.timestamp()) * 1000, TIMES),
        "time_text": each(lambda time: time.strftime("%m/%d/%Y %H:%M"), TIMES),
        "berlin": pa.array(berlin, pa.timestamp("us")),
        "day": each(dt.datetime.date, TIMES),
        "clock": each(dt.datetime.time, TIMES),
        "side": pa.array(SIDES).dictionary_encode(),
        "id": pa.array(IDS, pa.int32()),
        "id_byte": pa.array(IDS, pa.uint8()),
        "id_double": pa.array(IDS, pa.float64()),
        "id_text": each(str, IDS),
        "amount": AMOUNTS,
        "amount_float": pa.array(AMOUNTS, pa.float32()),
        "amount_decimal": pa.array(each(Decimal, AMOUNTS), pa.decimal128(9, 2)),
        "amount_text": each(lambda amount: str(amount).replace(".", ","), AMOUNTS),
        "order": nested,
    })


def types():
    """One value of each type, and then its null."""
    values = {
        "flag": (True, pa.bool_()),
        "big": (2**64 - 1, pa.uint64()),
        "small": (-5, pa.int16()),
        "half": (-0.75, pa.float32()),
        "tenth": (0.1, pa.float32()),
        "cents": (Decimal("-0.05"), pa.decimal128(5, 2)),
        "wide": (Decimal("-123456789012345678901234567890123456789012.5"), pa.decimal256(50, 1)),
        "text": ('a,"b"', pa.large_string()),
        "view": ("longer than twelve bytes", pa.string_view()),
        "bytes": (b"\x00\xff", pa.binary()),
        "uuid": (uuid.UUID("00112233-4455-6677-8899-aabbccddeeff").bytes, pa.uuid()),
        "day": (dt.date(1969, 12, 31), pa.date32()),
        "moment": (-1, pa.timestamp("ns", "UTC")),
        "clock": (3_723_500, pa.time32("ms")),
        "length": (-1500, pa.duration("ms")),
        "list": ([{"a": "x"}, None], pa.list_(pa.struct([("a", pa.string())]))),
        "map": ([("k", 1)], pa.map_(pa.string(), pa.int8())),
        "outer": ({"inner": 7}, pa.struct([("inner", pa.int64())])),
        "nothing": (None, pa.null()),
    }
    columns = {name: pa.array([value, None], kind) for name, (value, kind) in values.items()}
    columns["half"] = columns["half"].cast(pa.float16())
    return pa.table({"value": [1, 2], **columns})


def main():
    write_csv()
    table = orders()
    pq.write_table(table, "pyarrow.parquet", row_group_size=25, write_page_checksum=True)
    duckdb.from_arrow(table).write_parquet("duckdb.parquet")
    polars.from_arrow(table).write_parquet("polars.parquet")
    plain = table.select(["time", "side", "id", "amount"])
    for codec in ["none", "gzip", "brotli", "lz4", "zstd"]:
        pq.write_table(plain, f"{codec}.parquet", compression=codec, data_page_version="2.0")
    pq.write_table(plain, "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    pq.write_table(plain.slice(0, 0), "empty.parquet")
    far = pa.table({"time": [dt.datetime(2024, 5, 1), dt.datetime(9999, 12, 31)], "value": [1, 2]})
    pq.write_table(far, "far.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    polars.DataFrame({"value": [1, 2], "huge": polars.Series([3, 4], dtype=polars.Int128)}).write_parquet("odd.parquet")
    pq.write_table(types(), "types.parquet")


main()
