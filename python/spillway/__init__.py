"""Load shedding for stream joins and aggregates, on data frames.

>>> result = spillway.compare_join(sales, between=("0s", "30d"), memory=["10%"], policies=["fifo"])
>>> result.runs.to_pandas()

The functions are the program's commands, and their arguments are its flags. BoundedJoin and StreamSampler do the
shedding in your own code. Derive from Policy or Sampler to write a shedder.
"""

from spillway._commands import (
    bench_aggregate,
    bench_join,
    bound_join,
    bound_static,
    compare_aggregate,
    compare_join,
    generate,
    inspect,
    plot,
    summarize,
)
from spillway._core import version as __version__
from spillway._errors import Error, Note
from spillway._operators import BoundedJoin, StreamSampler
from spillway._policies import Policy, Sampler
from spillway._result import Result, load
from spillway._table import Table

__all__ = [
    "BoundedJoin",
    "Error",
    "Note",
    "Policy",
    "Result",
    "Sampler",
    "StreamSampler",
    "Table",
    "__version__",
    "bench_aggregate",
    "bench_join",
    "bound_join",
    "bound_static",
    "compare_aggregate",
    "compare_join",
    "generate",
    "inspect",
    "load",
    "plot",
    "summarize",
]
