"""Pastes the settings that Spillway advises into Flink, and checks the results and the state that they promised."""
import csv
import heapq
import json
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from programs import HERE, Flink, output_of, sql_text

FLIGHTS = HERE.parents[1] / "tests" / "data" / "nycflights13"
# Flink treats times near 1970 specially, and otherwise minds only their differences.
EPOCH_MS = 10**12
MOST_STATE_ERROR = 0.02


class Row(NamedTuple):
    time: int  # in seconds
    side: str
    key: str


@dataclass
class Case:
    name: str
    files: list[list[Row]]  # each in its order of arrival
    flags: str
    columns: tuple[str, str] = ("time", "key")


def generated(spillway: str, workload: str) -> list[Row]:
    lines = output_of([spillway, "generate", workload]).splitlines()[1:]
    return [Row(int(time), side, key) for time, side, key in csv.reader(lines)]


def recorded(name: str) -> pl.DataFrame:
    table = pl.read_csv(FLIGHTS / f"{name}.csv.zst", infer_schema_length=None, try_parse_dates=True)
    return table.with_columns(pl.col("time").dt.epoch("s"))


def cases(spillway: str, most_rows: int) -> Iterator[Case]:
    yield Case("`lag`, in order", [generated(spillway, "lag:events=20k")], "--between 0,2000 --lateness 500")

    flights = recorded("flights")
    sides = {"JFK": "left", "LGA": "right"}
    routes = [Row(time, sides[origin], dest) for time, origin, dest in flights["time", "origin", "dest"].rows()
              if origin in sides]
    yield Case("routes, in order", [routes[:most_rows]], "--between -1h,1h")

    departures = flights.drop_nulls("dep_delay").head(most_rows).sort(
        pl.col("time") + 60 * pl.col("dep_delay"), maintain_order=True)
    weather = recorded("weather").filter(pl.col("time") <= departures["time"].max())
    yield Case("weather, and flights as they left",
               [[Row(time, side, key) for time, key in table["time", "origin"].rows()]
                for side, table in (("left", weather), ("right", departures))], "--between 0s,3h --lateness 30m")

    delays = random.Random(1)
    zipf = generated(spillway, f"zipf:events={min(most_rows, 50_000)}:domain=300")
    yield Case("`zipf`, out of order", [sorted(zipf, key=lambda row: row.time + delays.expovariate(1 / 40))],
               "--between -300,200 --lateness 60", ("it's `when`", "select"))

    years = [row._replace(time=row.time * 43_201) for row in generated(spillway, "lag:events=6k:delay=1500")]
    yield Case("`lag`, over years", [years], "--between 0s,2000d --lateness 200d")


def write_csv(path: Path, rows: list[Any]) -> str:
    with open(path, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return str(path)


def with_turns(files: list[list[Row]]) -> list[list[tuple[object, ...]]]:
    """Gives each row the number of rows and watermarks that reach the join before it."""
    def with_latest(file: int) -> Iterator[tuple[int, int, Row]]:
        latest = files[file][0].time
        for row in files[file]:
            latest = max(latest, row.time)
            yield latest, file, row

    numbered: list[list[tuple[object, ...]]] = [[] for _ in files]
    watermarks: dict[int, int] = {}
    turn = 0
    for latest, file, row in heapq.merge(*map(with_latest, range(len(files))), key=lambda item: item[0]):
        numbered[file].append((turn, EPOCH_MS + 1000 * row.time, row.side, row.key))
        # One table's watermark goes to both inputs, and a table's end is a watermark too.
        turn += 1 + (watermarks.get(file) != latest) * (2 // len(files)) + (len(numbered[file]) == len(files[file]))
        watermarks[file] = latest
    return numbered


def script_of(case: Case, advice: dict[str, Any], folder: Path) -> Path:
    time, key = ("`" + name.replace("`", "``") + "`" for name in case.columns)
    statements = []
    for at, (rows, watermark) in enumerate(zip(with_turns(case.files), ("watermark", "right_watermark"))):
        statements.append(
            f"CREATE TABLE t{at} (turn BIGINT, ms BIGINT, side STRING, {key} STRING, "
            f"{time} AS TO_TIMESTAMP_LTZ(in_turn(turn, ms), 3), {advice[watermark]}) WITH ('connector' = 'filesystem', "
            f"'format' = 'csv', 'path' = {sql_text(write_csv(folder / f'turns{at}.csv', rows))})")
    statements.append(f"SELECT l.ms FROM t0 l JOIN t{len(case.files) - 1} r "
                      f"ON l.side = 'left' AND r.side = 'right' AND {advice['predicate']}")
    (folder / "job.sql").write_text("\n".join(statements))
    return folder / "job.sql"


def check_advice(spillway: str, flink: Flink, folder: Path, most_rows: int) -> list[str]:
    """Gives a table row for each trace, and ends the program if Flink differs from the advice."""
    promises = []
    for number, case in enumerate(cases(spillway, most_rows)):
        own = folder / f"advice{number}"
        own.mkdir()
        header = (case.columns[0], "side", case.columns[1])
        paths = [write_csv(own / f"{at}.csv", [header, *rows]) for at, rows in enumerate(case.files)]
        result = json.loads(output_of([
            spillway, "compare", "join", *paths, *case.flags.split(), "--time", case.columns[0], "--key",
            case.columns[1], "--target-recall", "95%", "--policies", "fifo", "--no-bound", "--format", "json"]))
        advice = next(row for row in result["engines"] if row["engine"] == "flink")
        promises.append((case, result, advice, script_of(case, advice, own)))
    print("checking the advice on Flink", file=sys.stderr)
    table = []
    measured = output_of(flink.command("FlinkState", *(promise[-1] for promise in promises))).splitlines()
    for (case, result, advice, _), line in zip(promises, measured, strict=True):
        results, peak = map(int, line.split(","))
        promised = round(advice["recall"] * result["exact"].get("results_of_all", result["exact"]["results"]))
        table.append(f"| {case.name} | {sum(map(len, case.files)):,} | `{case.flags}` | "
                     f"{result['input']['skipped']['late']:,} | `{advice['between']}` | {promised:,} | {results:,} | "
                     f"{advice['peak_rows']:,} | {peak:,} |")
        if results != promised or abs(advice["peak_rows"] - peak) > MOST_STATE_ERROR * peak:
            sys.exit(f"Flink differs from the advice:\n{table[-1]}")
    return table
