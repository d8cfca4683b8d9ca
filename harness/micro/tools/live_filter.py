"""live_filter.py SPILLWAY [NAME=JOIN...]: what the live filter's safeguards cost, or whether its audit holds.

Each JOIN is the arguments of one to audit, with whole paths.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SPILLWAY = str(Path(sys.argv[1]).resolve())
SEEDS = 20
SAFEGUARDS = "--state state --checkpoint-every 1s --metrics m.prom --audit 1%"


def run(command: str, folder: Path) -> str:
    script = f'spillway() {{ "$0" "$@"; }}; set -o pipefail; {command}'
    return subprocess.run(["bash", "-c", script, SPILLWAY], cwd=folder, capture_output=True, text=True,
                          check=True).stdout


def seconds(arguments: str, folder: Path) -> float:
    run("rm -rf state out; sync", folder)
    start = time.perf_counter()
    run(f"spillway shed join {arguments} --out out", folder)
    return time.perf_counter() - start


def show_speed(name: str, plain: str, other: str, pairs: int, folder: Path) -> None:
    times = [(seconds(plain, folder), seconds(other, folder)) for _ in range(pairs)]
    ratios = [first / second for first, second in times]
    print(f"| {name} | {statistics.median(ratios):.0%} | {min(ratios):.0%} to {max(ratios):.0%} | "
          f"{statistics.median(first for first, _ in times):.1f} s |", flush=True)


def show_speeds(folder: Path) -> None:
    print("| speed | median | range | without |\n|---|---|---|---|")
    # Each takes over ten seconds.
    for rows, limit in (("100M", "0,5000 --budget 500kB --policy fifo"), ("30M", "0,5000 --budget 500kB"),
                        ("30M", "0,10000000 --budget 20MB --policy fifo"), ("15M", "0,10000000 --budget 200MB")):
        run(f"spillway generate lag:events={rows}:delay=3000 --out long.csv", folder)
        query = f"long.csv --between {limit}"
        show_speed(f"safeguards, {rows} rows, `--between {limit}`", query, f"{query} {SAFEGUARDS}", 3, folder)
    run("rm long.csv; spillway generate zipf:events=8M --out z.csv; "
        "grep -v right z.csv >l.csv; grep -v left z.csv >r.csv", folder)
    for policy in ("fifo", "adaptive"):
        query = f"--window 100 --memory 50 --policy {policy}"
        show_speed(f"two inputs, `{policy}`", f"z.csv {query}", f"l.csv r.csv {query}", 45, folder)


def show_memory(folder: Path) -> None:
    print("\n| peak memory | 1M rows | 100M rows | ratio |\n|---|---|---|---|")
    for query in (f"join --between 0,5000000 --budget 20MB {SAFEGUARDS}",
                  "aggregate --load 5 --value time --group key"):
        peaks = [int(run(f"rm -rf state; spillway generate lag:events={rows}:delay=3000 | "
                         f'/usr/bin/time -f %M -o peak "$0" shed {query} >/dev/null; cat peak', folder)) / 1024
                 for rows in ("1M", "100M")]
        print(f"| `{query}` | {peaks[0]:.1f} MiB | {peaks[1]:.1f} MiB | {peaks[1] / peaks[0]:.2f} |", flush=True)


def show_audit(name: str, join: str, folder: Path) -> None:
    compared = json.loads(run(f"spillway compare join {join} --memory 10% --policies fifo --no-bound --format json",
                              folder))
    widths = []
    held = 0
    for seed in range(1, SEEDS + 1):
        lines = run(f"spillway shed join {join} --memory {compared['runs'][0]['memory']} --seed {seed} --audit 5% "
                    "--metrics m.prom >/dev/null; grep -v '^#' m.prom", folder).splitlines()
        seen = {line.split()[0].removeprefix("spillway_"): float(line.split()[1]) for line in lines}
        if "audit_recall" in seen:
            recall = seen["rows_out_total"] / compared["exact"]["results"]
            held += seen["audit_recall_low"] <= recall <= seen["audit_recall_high"]
            widths.append(seen["audit_recall_high"] - seen["audit_recall_low"])
    spread = f"{statistics.median(widths):.3f} | {max(widths):.3f}" if widths else " | "
    print(f"| {name} | {len(widths)} | {held} | {spread} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=Path(SPILLWAY).parent) as scratch:
        if len(sys.argv) == 2:
            show_speeds(Path(scratch))
            show_memory(Path(scratch))
            return
        print("| join | intervals | hold the recall | median width | widest |\n|---|---|---|---|---|")
        for given in sys.argv[2:]:
            name, join = given.split("=", 1)
            show_audit(name, join, Path(scratch))


if __name__ == "__main__":
    main()
