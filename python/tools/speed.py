"""Measures the package against the program and the C++ class, as ratios of interleaved runs.

Usage: speed.py [compare] [memory] [batches] [import]
"""

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute

import spillway

WORKLOAD = "zipf:events=4M:domain=100k"
WINDOW = 10_000
MEMORY = 2000
PAIRS = 7
PROGRAM = str(Path(sys.executable).with_name("spillway"))
CALLS: dict[str, dict[str, Any]] = {
    "`fifo`, no optimum": {"policies": "fifo", "no_bound": True},
    "`fifo` and `prob`, with the optimum": {"policies": "fifo,prob"},
}
# The kernel's peak is reset once the table is there.
PEAK_BEYOND_TABLE = """
import re, sys, pyarrow, spillway
def kilobytes(name): return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
table = pyarrow.ipc.open_file(pyarrow.py_buffer(open(sys.argv[1], "rb").read())).read_all()
open("/proc/self/clear_refs", "w").write("5")
before = kilobytes("VmRSS")
spillway.compare_join(table, **eval(sys.argv[2]))
print(kilobytes("VmHWM") - before)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def print_row(name: str, ours: Callable[[], float], theirs: Callable[[], float], pairs: int = PAIRS) -> None:
    figures = [(ours(), theirs()) for _ in range(pairs)]
    ratios = sorted(own / other for own, other in figures)
    own, other = (statistics.median(column) for column in zip(*figures, strict=True))
    print(
        f"| {name} | {own:.3g} | {other:.3g} | {statistics.median(ratios):.2f} | {ratios[0]:.2f} to {ratios[-1]:.2f} |",
        flush=True,
    )


def print_heading(what: str, other: str) -> None:
    print(f"\n| {what} | package | {other} | ratio | range |\n|---|---|---|---|---|")


def output_of(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def command_of(csv: Path, settings: dict[str, Any]) -> list[str]:
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in settings.items()]
    return [PROGRAM, "compare", "join", str(csv), *flags]


def compare(table: Any, folder: Path) -> None:
    print_heading("seconds", "program")
    for name, own in CALLS.items():
        settings = {"window": WINDOW, "memory": MEMORY, **own}
        ours = partial(spillway.compare_join, table, **settings)
        theirs = partial(output_of, *command_of(folder / "trace.csv", settings))
        print_row(name, partial(seconds, ours), partial(seconds, theirs), PAIRS if "no_bound" in own else 3)


def memory(table: Any, folder: Path) -> None:
    def megabytes(*words: str) -> float:
        return int(output_of(*words).split()[-1]) / 1024

    with pyarrow.ipc.new_file(folder / "trace.arrow", table.schema) as file:
        file.write(table)
    print_heading("peak MiB", "program")
    for name, own in CALLS.items():
        settings = {"window": WINDOW, "memory": MEMORY, **own}
        ours = partial(megabytes, sys.executable, "-c", PEAK_BEYOND_TABLE, str(folder / "trace.arrow"), repr(settings))
        print_row(name, ours, partial(megabytes, "time", "-f%M", *command_of(folder / "trace.csv", settings)), 3)


def batches(table: Any, folder: Path) -> None:
    source = str(Path(__file__).with_name("class_speed.cpp"))
    output_of("c++", "-std=c++20", "-O2", "-shared", "-fPIC", f"-I{sys.prefix}/include", source, f"-o{folder}/class.so")
    class_seconds = ctypes.PyDLL(str(folder / "class.so")).class_seconds
    class_seconds.restype = ctypes.c_double
    columns = [
        table["time"].to_numpy(),
        table["key"].to_numpy(),
        pyarrow.compute.equal(table["side"], "right").to_numpy(),
    ]

    def theirs(policy: str, is_text: bool, batch: int) -> float:
        events = (ctypes.c_int64 * 7)(*(own.ctypes.data for own in columns), len(table), WINDOW, MEMORY, batch)
        return float(len(table) / class_seconds(policy.encode(), is_text, events) / 1e6)

    def ours(policy: str, parts: list[Any]) -> float:
        join = spillway.BoundedJoin(window=WINDOW, memory=MEMORY, policy=policy)
        return len(table) / seconds(lambda: [len(join.push_batch(part)) for part in parts]) / 1e6

    texts = pyarrow.compute.binary_join_element_wise("user", table["key"].cast(pyarrow.string()), "-")
    print_heading("million events a second", "C++ class")
    for batch in (65_536, 4096):
        for is_text in (False, True):
            own = table.set_column(2, "key", texts) if is_text else table
            parts = own.to_batches(batch)
            for policy in ("adaptive", "prob", "fifo"):
                name = f"`{policy}`, {'text' if is_text else 'integer'} keys, {batch:,} rows"
                print_row(name, partial(ours, policy, parts), partial(theirs, policy, is_text, batch))


def imports(table: Any, folder: Path) -> None:
    def milliseconds(module: str) -> float:
        script = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
        return 1000 * float(output_of(sys.executable, "-c", script))

    print_heading("milliseconds", "`pyarrow`")
    print_row("import", partial(milliseconds, "spillway"), partial(milliseconds, "pyarrow"), 21)


def main() -> None:
    parts = {"compare": compare, "memory": memory, "batches": batches, "import": imports}
    table = spillway.generate(WORKLOAD).to_arrow()
    with tempfile.TemporaryDirectory() as folder:
        spillway.generate(WORKLOAD, out=f"{folder}/trace.csv")
        for name in sys.argv[1:] or parts:
            parts[name](table, Path(folder))


if __name__ == "__main__":
    main()
