"""What the tests share: the program as an oracle, a plain join, and seeded traces."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.csv

ROOT = Path(__file__).parents[2]
FLIGHTS = ROOT / "tests/data/nycflights13/flights.csv.zst"
WEATHER = ROOT / "tests/data/nycflights13/weather.csv.zst"
PROGRAM = Path(sys.executable).with_name("spillway")


def program(*words, **more):
    return subprocess.run([PROGRAM, *map(str, words)], check=True, capture_output=True, text=True, **more).stdout


def program_json(*words):
    return json.loads(program(*words, "--format", "json"))


def python(script, **more):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, **more)


def read_csv(path):
    return pyarrow.csv.read_csv(pyarrow.input_stream(path))


def figures(fields):
    """Without what depends on the machine, or on how the input was named."""
    if isinstance(fields, list):
        return [figures(item) for item in fields]
    if not isinstance(fields, dict):
        return fields
    left_out = ("environment", "ns_per_event", "command", "notes", "sentences", "seconds")
    return {name: figures(value) for name, value in fields.items() if name not in left_out}


def events(count, keys=20, seed=1):
    """Each is (time, side, key), in time order and with ties."""
    draw = random.Random(seed)
    times = sorted(draw.randrange(count) for _ in range(count))
    return [(time, draw.choice(["left", "right"]), f"k{int(keys * draw.random() ** 2)}") for time in times]


def table_of(rows):
    return pyarrow.table(dict(zip(("time", "side", "key"), map(list, zip(*rows, strict=True)), strict=True)))


def plain_join(rows, lower, upper, memory=sys.maxsize, victim=lambda held: held[0]):
    """The rows of each result, by a scan of all that is held. The interval must hold zero."""
    held, results = [], []
    for row, (time, side, key) in enumerate(rows):
        held = [own for own in held if time - rows[own][0] <= (upper if rows[own][1] == "left" else -lower)]
        partners = [own for own in held if rows[own][1] != side and rows[own][2] == key]
        results += [(row, own) if side == "left" else (own, row) for own in partners]
        held.append(row)
        if len(held) > memory:
            held.remove(victim(held))
    return results
