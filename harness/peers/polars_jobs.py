"""polars_jobs.py count TRACE | join TRACE REACH: lazy queries on the streaming engine, as in the SQL files."""
import sys

import polars as pl


def count(trace: str) -> pl.LazyFrame:
    return pl.scan_csv(trace).group_by("key").len().select(pl.len().alias("keys"), pl.col("len").sum())


def join(trace: str, reach: int) -> pl.LazyFrame:
    events = pl.scan_csv(trace)
    time = pl.col("time")
    left = events.filter(pl.col("side") == "left")
    lefts = pl.concat(left.select("time", "key", period=time // (2 * reach) + step) for step in (0, 1))
    rights = events.filter(pl.col("side") == "right").select("time", "key", period=(time + reach) // (2 * reach))
    pairs = lefts.join(rights, on=["key", "period"])
    return pairs.filter((pl.col("time_right") - time).is_between(-reach, reach)).select(pl.len())


if __name__ == "__main__":
    query = count(sys.argv[2]) if sys.argv[1] == "count" else join(sys.argv[2], int(sys.argv[3]))
    print(*query.collect(engine="streaming").row(0), sep=",")
