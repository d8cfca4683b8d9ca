"""Times Spillway, DuckDB, Polars and Flink on the same jobs, checks the answers and the advice for Flink."""
import argparse
import json
import os
import platform
import shutil
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from flink_advice import check_advice
from programs import HERE, Flink, output_of, sql_text

WINDOW = 10_000
Answer = tuple[int, ...]


@dataclass
class Contender:
    name: str
    command: list[str]
    read_answer: Callable[[str], Answer] = lambda out: tuple(map(int, out.split(",")))
    start_up: list[str] | None = None  # the same on almost no rows, whose time is taken off
    seconds: list[float] = field(default_factory=list)


def timed(command: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    out = output_of(command)
    return time.perf_counter() - began, out


def race(job: str, contenders: list[Contender], repetitions: int) -> list[str]:
    """Takes the contenders in turn, and gives a table row for each. The first is Spillway."""
    answers: dict[str, Answer] = {}
    for repetition in range(repetitions):
        print(f"{job}: round {repetition + 1} of {repetitions}", file=sys.stderr)
        for contender in contenders:
            seconds, out = timed(contender.command)
            contender.seconds.append(seconds - (timed(contender.start_up)[0] if contender.start_up else 0))
            answers[contender.name] = contender.read_answer(out)
        if len(set(answers.values())) > 1:
            sys.exit(f"{job}: the answers differ: {answers}")
    rows = []
    for contender in contenders:
        ratios = [theirs / ours for theirs, ours in zip(contender.seconds, contenders[0].seconds)]
        ratio = f"{statistics.median(ratios):.1f}× ({min(ratios):.1f} to {max(ratios):.1f})"
        answer = " and ".join(f"{number:,}" for number in answers[contender.name])
        rows.append(f"| {job} | {contender.name} | {answer} | {statistics.median(contender.seconds):.3f} s | "
                    f"{'' if contender is contenders[0] else ratio} |")
    return rows


class Jobs:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.spillway = str(options.spillway)
        self.prefix: Path = options.prefix
        self.folder = folder
        self.cores = len(os.sched_getaffinity(0))
        self.trace = str(folder / "trace.csv")
        output_of([self.spillway, "generate", f"zipf:events={options.rows}:domain=10k:skew=1", "--out", self.trace])

    def duckdb(self, job: str) -> Contender:
        query = string.Template((HERE / f"{job}.sql").read_text()).substitute(
            trace=sql_text(self.trace), reach=WINDOW - 1)
        program = str(self.prefix / "bin" / "duckdb")
        settings = f"SET threads = {self.cores}; SET preserve_insertion_order = false;\n"
        return Contender(f"DuckDB {output_of([program, '--version']).split()[0].lstrip('v')}",
                         [program, "-csv", "-noheader", "-c", settings + query])

    def polars(self, job: str) -> Contender:
        python = str(self.prefix / "bin" / "python")
        return Contender("Polars " + output_of([python, "-c", "import polars; print(polars.__version__)"]),
                         [python, str(HERE / "polars_jobs.py"), job, self.trace, str(WINDOW - 1)])

    def flink(self, flink: Flink) -> Contender:
        # Flink's CSV reader takes no header.
        with open(self.trace) as trace, open(self.folder / "whole.csv", "w") as whole:
            trace.readline()
            shutil.copyfileobj(trace, whole)
        (self.folder / "tiny.csv").write_text("0,left,1\n0,right,1\n")

        def command(name: str) -> list[str]:
            return flink.command("FlinkJoin", self.folder / name, WINDOW - 1, self.cores)

        return Contender(f"Flink {flink.version}, less its start-up", command("whole.csv"),
                         start_up=command("tiny.csv"))

    def counting(self) -> list[Contender]:
        def read_answer(out: str) -> Answer:
            keys = json.loads(out)["tables"][0]["keys"]
            return keys["distinct"], keys["rows"]

        ours = [self.spillway, "inspect", self.trace, "--key", "key", "--format", "json"]
        return [Contender("Spillway", ours, read_answer), self.duckdb("count"), self.polars("count")]

    def joining(self, *peers: Contender) -> list[Contender]:
        ours = [self.spillway, "compare", "join", self.trace, "--window", str(WINDOW), "--policies", "fifo",
                "--memory", "100%", "--no-bound", "--format", "json"]
        return [Contender("Spillway", ours, lambda out: (json.loads(out)["exact"]["results"],)), *peers]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run peers", description=__doc__)
    parser.add_argument("--spillway", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--prefix", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rows", default="4M", help="of the generated trace (default 4M)")
    parser.add_argument("--repetitions", type=int, default=5, help="against Flink; the others get thrice as many")
    parser.add_argument("--advice-rows", type=int, default=1_000_000,
                        help="the most of a recorded trace on which the advice is checked")
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "results" / "peers.md")
    options = parser.parse_args()
    if options.repetitions < 1:
        parser.error("--repetitions must be 1 or more")
    with tempfile.TemporaryDirectory() as folder:
        jobs = Jobs(options, Path(folder))
        flink = Flink(options.prefix, Path(folder))
        advice = check_advice(jobs.spillway, flink, Path(folder), options.advice_rows)
        rows = race("rows by key", jobs.counting(), 3 * options.repetitions)
        rows += race("exact join", jobs.joining(jobs.duckdb("join"), jobs.polars("join")), 3 * options.repetitions)
        # Apart, since it needs far longer, and whatever follows it must fetch its memory afresh.
        rows += race("exact join, as a stream", jobs.joining(jobs.flink(flink)), options.repetitions)
    cpu = [line.split(":")[1].strip() for line in Path("/proc/cpuinfo").read_text().splitlines()
           if line.startswith("model name")]
    page = string.Template((HERE / "page.md").read_text()).substitute(
        rows=options.rows, cores=jobs.cores, cpu=cpu[0] if cpu else platform.machine(), few=options.repetitions,
        many=3 * options.repetitions, table="\n".join(rows), advice="\n".join(advice), flink=flink.version)
    options.out.write_text(page)
    print(page)


if __name__ == "__main__":
    main()
