"""Prints numpy-answers.json: what NumPy and zoneinfo make of the weather, for the tests to check against."""

import csv
import datetime
import io
import json
import pathlib
import subprocess
import zoneinfo

import numpy

ZONE = zoneinfo.ZoneInfo("America/New_York")
FUNCTIONS = {"median": 50, "p1": 1, "p95": 95, "p99.9": 99.9}
# For each set of flags, the offset and the first day of a day's window.
WINDOWS = {
    "--every 1mo": (0, lambda day: day.replace(day=1)),
    "--every 3mo --offset 6h": (6, lambda day: day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1)),
    "--every 1y --offset 3mo": (0, lambda day: datetime.date(day.year - (day.month < 4), 4, 1)),
    "--every 1w --offset 4d2h": (2, lambda day: day - datetime.timedelta(day.weekday())),
}

text = subprocess.check_output(["zstdcat", pathlib.Path(__file__).with_name("weather.csv.zst")], text=True)
rows = [row for row in csv.DictReader(io.StringIO(text)) if row["origin"] == "EWR"]
cases = {}
for flags, (hours, first_day) in WINDOWS.items():
    windows = {}
    for row in rows:
        local = datetime.datetime.fromisoformat(row["time"]).astimezone(ZONE) - datetime.timedelta(hours=hours)
        start = datetime.datetime.combine(first_day(local.date()), datetime.time(hours), ZONE)
        windows.setdefault(start.isoformat(), []).append(row)
    cases[flags] = {
        start: [float(numpy.percentile([float(row[column]) for row in own if row[column]], percent,
                                       method="inverted_cdf"))
                for column in ("humid", "pressure") for percent in FUNCTIONS.values()]
        for start, own in windows.items()}
print(json.dumps(cases).replace("], ", "],\n"))
