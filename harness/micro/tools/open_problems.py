"""open_problems.py SPILLWAY: the speed and growth of results/open-problems.md, on generated traces."""
import json
import resource
import shlex
import statistics
import subprocess
import sys
from typing import Any

SPILLWAY = sys.argv[1]


def timed(arguments: str) -> tuple[dict[str, Any], float]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run([SPILLWAY, *shlex.split(arguments), "--format", "json"], capture_output=True, check=True)
    return json.loads(done.stdout), spent() - before


def show_speeds() -> None:
    def speed(join: str) -> float:
        return float(timed(f"bench join {join} --policies fifo --repetitions 3")[0]["runs"][0]["events_per_second"])

    print("| `fifo` | two streams | three | median ratio | range |\n|---|---|---|---|---|")
    for kind, window in (("zipf", "--window 1000"), ("zipf", "--between -999,999"), ("lag", "--between 0,1500"),
                         ("zipf:ranks=correlated", "--window 1000"), ("zipf:ranks=correlated", "--between -999,999")):
        pairs = [[speed(f"--workload {kind}:streams={streams} {window}") for streams in (2, 3)] for _ in range(5)]
        ratios = [three / two for two, three in pairs]
        two, three = (statistics.median(speeds) / 1e6 for speeds in zip(*pairs))
        print(f"| `{kind} {window}` | {two:.0f}M | {three:.0f}M | {statistics.median(ratios):.2f} | "
              f"{min(ratios):.2f} to {max(ratios):.2f} |", flush=True)


def show_growth() -> None:
    hot = "compare join --workload zipf:streams=3:domain=1:events={} --policies fifo --memory 10% --no-bound"
    print("\n| CPU time | events | at those | at ten times as many | ratio |\n|---|---|---|---|---|")
    for name, events, call in (
            ("one key, `--window`", 30_000, hot + " --window 1000000"),
            ("one key, `--between`", 60_000, hot + " --between 0,1000000"),
            ("bound, three streams", 100_000,
             "bound join --workload sessions:streams=3:events={} --window 100 --memory 10%"),
            ("bound, archive", 100_000,
             "bound join --workload sessions:events={} --window 100 --memory 10% --objective archive"),
            ("bound, slow CPU", 100_000,
             "bench join --workload sessions:events={} --window 100 --clock virtual --offered-load 4")):
        pairs = [[timed(call.format(size))[1] for size in (events, 10 * events)] for _ in range(3)]
        small, large = (statistics.median(times) for times in zip(*pairs))
        print(f"| {name} | {events:,} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    show_speeds()
    show_growth()
