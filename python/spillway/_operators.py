"""Shedding in the user's own program."""

import math
import numbers
import operator
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from spillway import _core
from spillway._arguments import Request, describe_settings, names_time, table_name
from spillway._errors import Error, warn_of
from spillway._sources import Source, source_of
from spillway._table import Table

_TIME_RANGE = range(-(2**63), 2**63)


def _time_of(time: Any) -> int | str:
    """The harness reads any other time from its text, as it does in a file."""
    if isinstance(time, timedelta):
        return f"{time.total_seconds():.6f}"
    return time if type(time) is int and time in _TIME_RANGE else _key_of(time)


def _key_of(key: Any) -> str:
    if type(key) is str and key.isascii() and "\0" not in key:
        return key
    if type(key) is int:
        return str(key)
    if isinstance(key, tuple):
        parts = [_key_of(part) for part in key]
        return "\0".join(parts) if all(parts) else ""
    if (
        key is None
        or type(key).__name__ == "NAType"
        or (key != key) is not False
        and str(key).lower() in ("nan", "nat")
    ):
        return ""
    if type(key).__name__ in ("bool", "bool_"):
        return str(key).lower()
    if isinstance(key, numbers.Real) and abs(float(key)) < 2**63 and float(key).is_integer():
        return str(int(key))  # type: ignore[call-overload]
    return str(key).replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _number_of(value: Any, name: str) -> float:
    if type(value) is float:
        return value
    if value is None or type(value).__name__ == "NAType":
        return math.nan
    try:
        if isinstance(value, numbers.Number) or getattr(value, "ndim", None) == 0:
            return float(value)
    except (OverflowError, TypeError, ValueError):
        pass
    raise Error(f"`{name}` cannot be {value!r:.60}; give a number")


def _request_of(name: str, settings: Mapping[str, object]) -> Request:
    request = Request(name, (), settings)
    warn_of([*request.notes(), *_core.mistyped_hooks(request)], depth=2)
    return request


def _sources_of(tables: tuple[object, ...], settings: Mapping[str, object]) -> dict[str, Source]:
    names = [table_name(place, len(tables)) for place in range(len(tables))]
    return {name: source_of(tables[at], name, names_time(settings, at)) for at, name in enumerate(names)}


class BoundedJoin:
    """An interval join that holds no more than `memory` tuples, fed in time order by event or by batch.

    >>> join = BoundedJoin(between=(0, 900), memory=1000)
    >>> join.push_left(0, "ada", "kettle")
    []
    >>> join.push_right(60, "ada", 24.5)
    [('kettle', 24.5)]

    Keys are compared as text, and an empty one is skipped. An event from before the latest time meets nothing, and
    is counted as late. If the interval has no unit, times are whole numbers. The arguments that name columns are for
    batches. `policy` may be a Policy. An object is for one thread at a time.
    """

    __module__ = "spillway"

    def __init__(self, **settings: object) -> None:
        self._settings = settings
        self._join = _core.Join(_request_of("BoundedJoin", settings))
        self._payloads: dict[int, object] = {}
        self._is_fed_batches: bool | None = None

    def _feed(self, batches: bool) -> None:
        if self._is_fed_batches is (not batches):
            raise Error("one join takes either events or batches, since their results differ; make another")

    def push_left(
        self, time: object, key: object, payload: object = None, **attributes: object
    ) -> list[tuple[Any, Any]]:
        """Takes a left event, and gives the payloads of each result that it brings about.

        The tuple may have a `weight`, `completeness`, `size` or `class_`. An outer join also gives the tuples that
        have now expired unmatched, with None for their partners.
        """
        return self._push(False, time, key, payload, attributes)

    def push_right(
        self, time: object, key: object, payload: object = None, **attributes: object
    ) -> list[tuple[Any, Any]]:
        """As push_left, for a right event."""
        return self._push(True, time, key, payload, attributes)

    def _push(
        self, is_right: bool, time: object, key: object, payload: object, extra: dict[str, object]
    ) -> list[tuple[Any, Any]]:
        self._feed(batches=False)
        attributes = (1.0, 1.0, 1.0, "")
        if extra:
            weight, completeness, size = (
                _number_of(extra.pop(name, 1), name) for name in ("weight", "completeness", "size")
            )
            attributes = (weight, completeness, size, _key_of(extra.pop("class_", None)))
            if extra:
                raise Error(f"a tuple has no `{next(iter(extra))}`; give `weight`, `completeness`, `size` or `class_`")
        results = self._join.push(self._payloads, is_right, _time_of(time), _key_of(key), payload, *attributes)
        self._is_fed_batches = False
        return results

    def finish(self) -> list[tuple[Any, Any]]:
        """Ends a stream of events: every tuple expires, and an outer join gives the last of its unmatched."""
        self._feed(batches=False)
        return self._join.finish(self._payloads)

    def push_batch(self, *tables: object, last: bool = False) -> Table:
        """Takes one table with a side column, or the left and the right rows of one stretch of time.

        Gives a row for each result. `left` and `right` are its rows' places, counted from 0 over all batches so far;
        then come the columns of `carry`, as left_NAME and right_NAME. `last` ends the stream, and needs no table.
        If a row is refused, none of the batch has been taken.
        """
        self._feed(batches=True)
        sources = _sources_of(tables, self._settings)
        columns, notes = self._join.push_batch(list(sources), sources, bool(last))
        self._is_fed_batches = True
        warn_of(notes, depth=1)
        return Table(columns)

    @property
    def memory(self) -> int:
        """The limit. Setting a lower one sheds at once."""
        return self._join.memory()

    @memory.setter
    def memory(self, tuples: int) -> None:
        if not isinstance(tuples, numbers.Integral) or not 0 <= operator.index(tuples) <= 2**53:
            raise Error(f"`memory` cannot be {tuples!r:.60}; give a count of tuples")
        self._join.set_memory(self._payloads, operator.index(tuples))

    @property
    def size(self) -> int:
        """The tuples that are held."""
        return self._join.size()

    @property
    def counts(self) -> dict[str, int]:
        """The `events`, `results`, `shed`, `late`, `unmatched`, `unknown` and `peak_memory` so far."""
        return self._join.counts()


class StreamSampler:
    """Keeps a share of a stream's readings, each with the weight that makes sums and counts unbiased.

    >>> sampler = StreamSampler(rate=0.1, every=3600)
    >>> weight = sampler.offer(17, "boiler", 21.5)

    `every` and `function` say what will be computed of the kept readings. `policy` may be a Sampler. An object is for
    one thread at a time.
    """

    __module__ = "spillway"

    def __init__(self, **settings: object) -> None:
        self._settings = settings
        self._sampler = _core.Sampler(_request_of("StreamSampler", settings))
        self._values = self._sampler.values()
        self._further = self._sampler.number_columns()[self._values :]

    def offer(self, time: object, group: object, value: Any = None, **columns: object) -> float:
        """Gives the reading's weight, or 0 if it goes. One with no value goes.

        With several columns, `value` is a list. Columns of prior weight or of quality are given by their names.
        """
        values = list(value) if isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1 else [value]
        if self._values not in (0, len(values)):
            raise Error(f"`value` has {len(values)} of {self._values} numbers; give one for each column")
        if columns.keys() != set(self._further):
            raise Error(f"a reading's further columns are {self._further}, not {list(columns)}; give each by its name")
        row = [_number_of(own, "value") for own in values[: self._values]]
        row += [_number_of(columns[name], name) for name in self._further]
        return self._sampler.offer(_time_of(time), _key_of(group), row)

    def offer_batch(self, table: object) -> Table:
        """Gives a row for each one kept: its `row` in this table, its `weight`, and the columns of `carry`.

        If a row is refused, none of the batch has been taken.
        """
        sources = _sources_of((table,), self._settings)
        columns, notes = self._sampler.offer_batch(next(iter(sources)), sources)
        warn_of(notes, depth=1)
        return Table(columns)

    def forget(self, group: object) -> None:
        """Drops what is known of a group, so that ever new groups need not take ever more memory."""
        self._sampler.forget(_key_of(group))

    @property
    def rate(self) -> float:
        """The share to keep. Setting it applies from the next reading."""
        return self._sampler.rate()

    @rate.setter
    def rate(self, share: float) -> None:
        self._sampler.set_rate(_number_of(share, "rate"))

    @property
    def groups(self) -> int:
        """How many it knows of."""
        return self._sampler.groups()


for _operator in (BoundedJoin, StreamSampler):
    _operator.__init__.__doc__ = describe_settings(_operator.__name__)
