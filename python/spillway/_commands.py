"""The program's commands as functions. The stub that is shipped beside this file names each one's arguments."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from spillway._arguments import Request, describe_settings, encode, is_path, path_of
from spillway._errors import Error
from spillway._result import Result
from spillway._running import run
from spillway._table import Table

_Function = TypeVar("_Function", bound=Callable[..., Any])

_SHARED = """\
A trace is a pandas, Polars or pyarrow table, anything else with __arrow_c_stream__, or a path. A list gives several
values, and a timedelta a length. `progress` turns the progress line on or off. Bad input raises spillway.Error."""


def _with_settings(function: _Function) -> _Function:
    summary = "\n".join(line.strip() for line in (function.__doc__ or "").strip().splitlines())
    shared = [] if function.__name__ in ("generate", "summarize", "plot") else [_SHARED]
    function.__doc__ = "\n\n".join([summary, *shared, describe_settings(function.__name__.replace("_", " "))])
    function.__module__ = "spillway"
    return function


@_with_settings
def compare_join(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Shows what each policy loses, beside the exact join and the optimum.

    Give the left and the right trace, up to eight of them, or one with a side column.
    """
    return Result(*run(Request("compare join", traces, settings), progress))


@_with_settings
def compare_aggregate(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Scores each sampler's answers and intervals against the exact ones."""
    return Result(*run(Request("compare aggregate", traces, settings), progress))


@_with_settings
def bound_join(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Finds the most results that any policy could make."""
    return Result(*run(Request("bound join", traces, settings), progress))


@_with_settings
def bound_static(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Chooses the rows of stored relations that keep their join largest."""
    return Result(*run(Request("bound static", traces, settings), progress))


@_with_settings
def bench_join(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Measures each policy's throughput and latency on pinned threads."""
    return Result(*run(Request("bench join", traces, settings), progress))


@_with_settings
def bench_aggregate(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Measures each sampler's throughput and latency on pinned threads."""
    return Result(*run(Request("bench aggregate", traces, settings), progress))


@_with_settings
def inspect(*traces: object, progress: bool | None = None, **settings: object) -> Result:
    """Shows what was read and, given a key and a window, what the join is like."""
    return Result(*run(Request("inspect", traces, settings), progress))


@_with_settings
def generate(kind: str, *, progress: bool | None = None, **settings: object) -> Table:
    """Makes a synthetic trace of a kind such as "zipf", "lag" or "sensors".

    With `out` it writes the rows there as CSV, and gives None.
    """
    if not isinstance(kind, str):
        raise Error(f"`kind` cannot be {kind!r:.60}; give a name, such as 'zipf'")
    columns = run(Request("generate", [kind], settings), progress)
    return cast(Table, columns and Table(columns))


def _request_of(command: str, results: Sequence[object], settings: Mapping[str, object]) -> Request:
    request = Request(command, (), settings)
    for place, given in enumerate(results, 1):
        for name, result in given.items() if isinstance(given, Mapping) else [(f"result {place}", given)]:
            if isinstance(result, Result):
                request.operands.append(encode(str(name), "results"))
                request.documents[str(name)] = result._document
            elif isinstance(given, Mapping) or not is_path(result):
                raise Error(
                    f"`results`: {result!r:.60} is no Result; give Results or paths, one by one, or a dict of Results"
                )
            else:
                request.operands.append(path_of(result, "results"))
    return request


@_with_settings
def summarize(*results: object, progress: bool | None = None, **settings: object) -> Result:
    """Makes one table of policy by trace, with intervals over the seeds.

    It takes Results, paths of stored results or sweeps, or a dict of Results by the names of their traces. The
    result has `cells` and `policies`, and prints in the `format` asked for.
    """
    return Result(*run(_request_of("summarize", results, settings), progress))


@_with_settings
def plot(*results: object, progress: bool | None = None, **settings: object) -> None:
    """Draws a measure into the PDF or SVG file `out`, with a panel for each trace. It needs gnuplot and Node.js.

    It takes what `summarize` does.
    """
    run(_request_of("plot", results, settings), progress)
