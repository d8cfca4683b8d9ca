"""repeatability.py SPILLWAY PLUGIN [BENCH FLAGS...]: do bench's intervals and diff's verdicts hold over like runs?"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

RUNS = 20
JOB = "bench join --workload zipf:events=200k:domain=1000 --window 1000 --policies fifo,slowed-prob --format json"


def output_of(arguments: list[str], slowdown: float = 0) -> str:
    return subprocess.run([sys.argv[1], *arguments], env={**os.environ, "SPILLWAY_SLOWDOWN": str(slowdown)},
                          capture_output=True, text=True, check=True).stdout


def bench(path: Path, slowdown: float) -> Path:
    path.write_text(output_of([*JOB.split(), "--plugin", sys.argv[2], *sys.argv[3:]], slowdown))
    return path


def verdicts(old: Path, new: Path, only_slowed: bool = False) -> list[str]:
    changes = json.loads(output_of(["diff", str(old), str(new), "--format", "json"]))["changes"]
    return [change["verdict"] for change in changes if "slowed" in change["label"] or not only_slowed]


def show_coverage(name: str, values: list[float], intervals: list[dict[str, float]]) -> None:
    common = statistics.median(values)
    covered = sum(ends["low"] <= common <= ends["high"] for ends in intervals)
    width = statistics.median(ends["high"] / ends["low"] for ends in intervals)
    print(f"{name}: {min(values):.3g} to {max(values):.3g}; {covered} of {RUNS} intervals cover {common:.3g}; "
          f"median high / low {width:.3g}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(bench(Path(folder, f"like{at}.json"), 0), bench(Path(folder, f"slow{at}.json"), 0.15))
                 for at in range(RUNS)]
        like = [path for path, _ in pairs]
        runs: list[Any] = [json.loads(path.read_text())["runs"][-1] for path in like]
        alarms = sum(not {"better", "worse"}.isdisjoint(verdicts(old, new))
                     for old, new in zip(like, like[1:] + like[:1]))
        found = sum("worse" in verdicts(old, new, only_slowed=True) for old, new in pairs)
    show_coverage("relative speed", [run["relative_speed"]["median"] for run in runs],
                  [run["relative_speed"] for run in runs])
    show_coverage("speed", [run["events_per_second"] for run in runs], [run["speed_interval"] for run in runs])
    for name in runs[0]["latency_ns"]:
        show_coverage(f"{name} in ns", [run["latency_ns"][name] for run in runs],
                      [run["latency_interval_ns"][name] for run in runs])
    print(f"precision reached in {sum(run['precision_reached'] is True for run in runs)} of {RUNS}")
    print("core to core, ns:", *sorted(round(run["noise"]["core_to_core_ns"] or 0) for run in runs))
    print(f"diff: {alarms} false alarms in {RUNS} comparisons; found the 15% slowdown in {found} of {RUNS}")


if __name__ == "__main__":
    main()
