"""Prints the tables of results/aggregates.md: balanced on the series that are named, or else trusted."""

import argparse
import csv
import io
import json
import shlex
import statistics
import subprocess
import tempfile
from typing import Any

SEEDS = 20
LOADS = (4, 10)
Runs = dict[tuple[str, float], dict[str, Any]]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compare(program: str, query: list[str], policies: str) -> Runs:
    result = json.loads(output_of(program, "compare", "aggregate", *query, "--policies", policies, "--format", "json",
                                  "--load", ",".join(map(str, LOADS)), "--seeds", str(SEEDS), "--threads", "1"))
    return {(run["policy"], run["load"]): run for run in result["runs"]}


def median_width(program: str, query: list[str], policy: str, load: int) -> float | None:
    """Of the medians that rest on 20 tuples or more."""
    widths: list[float] = []
    for seed in range(1, SEEDS + 1):
        answers = output_of(program, "shed", "aggregate", *query, "--function", "median", "--answers",
                            "--policy", policy, "--load", str(load), "--seed", str(seed))
        widths += [float(row["high"]) - float(row["low"]) for row in csv.DictReader(io.StringIO(answers))
                   if int(row["kept"]) >= 20 and row["low"]]
    return statistics.mean(widths) if widths else None


def ratio(value: float | None, base: float | None) -> str:
    return f"{value / base:.2f}" if value is not None and base else "-"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def measure_balanced(program: str, series: list[str]) -> None:
    print_heading("series", "load", "kept", "error ÷ `systematic`'s", "error ÷ `uniform`'s", "coverage",
                  "width ÷ `uniform`'s", "medians: coverage", "medians: width ÷ `uniform`'s", "time ÷ `uniform`'s")
    for name, _, arguments in (text.partition("=") for text in series):
        query = shlex.split(arguments)
        means = compare(program, query, "uniform,systematic,balanced")
        medians = compare(program, [*query, "--function", "median"], "balanced")
        for load in LOADS:
            own, uniform = means["balanced", load], means["uniform", load]
            widths = (median_width(program, query, policy, load) for policy in ("balanced", "uniform"))
            print_row(f"`{name}`", load, percent(own["kept"]), ratio(own["error"], means["systematic", load]["error"]),
                      ratio(own["error"], uniform["error"]), percent(own["coverage_of_five"]),
                      ratio(own["width"], uniform["width"]), percent(medians["balanced", load]["coverage_of_five"]),
                      ratio(*widths), ratio(own["ns_per_event"], uniform["ns_per_event"]))


def measure_trusted(program: str) -> None:
    policies = ("uniform", "max-dq", "balanced", "trusted")
    print_heading("workload", "load", *(f"`{policy}`" for policy in policies), "÷ the better of the two before",
                  "time ÷ `uniform`'s")
    for variant in ("", ":faulty=3%", ":faulty=40%", ":honest=50%", ":honest=0", ":faulty=0", ":sensors=1"):
        with tempfile.NamedTemporaryFile(suffix=".csv") as trace:
            output_of(program, "generate", f"sensors:days=120{variant}", "--out", trace.name)
            runs = compare(program, [trace.name, *"--group site --source sensor --every 1d --accuracy accuracy "
                                     "--confidence confidence --truth true_value".split()], ",".join(policies))
        for load in LOADS:
            errors = [runs[policy, load]["true_error"] for policy in policies]
            print_row(f"`sensors{variant}`", load, *(f"{error:.3f}" for error in errors),
                      ratio(errors[3], min(errors[1:3])),
                      ratio(runs["trusted", load]["ns_per_event"], runs["uniform", load]["ns_per_event"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("series", nargs="*", metavar="NAME=QUERY", help="a file and its flags, as for compare")
    arguments = parser.parse_args()
    if arguments.series:
        measure_balanced(arguments.program, arguments.series)
    else:
        measure_trusted(arguments.program)


if __name__ == "__main__":
    main()
