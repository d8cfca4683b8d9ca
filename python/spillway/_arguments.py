"""From Python's values to settings as the harness reads them."""

import functools
import keyword
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta, timezone, tzinfo
from typing import Any, NamedTuple

from spillway import _core
from spillway._errors import Error
from spillway._policies import Maker, is_shedder
from spillway._sources import Source, source_of

_UNITS = (("d", 86_400 * 10**9), ("h", 3600 * 10**9), ("m", 60 * 10**9), ("s", 10**9), ("ms", 10**6), ("us", 1000))

_NUMPY_UNITS = {"Y": "y", "M": "mo", "W": "d", "D": "d", **{unit: unit for unit in ("h", "m", "s", "ms", "us", "ns")}}


class Setting(NamedTuple):
    flag: str
    placeholder: str  # empty for a switch
    help: str


@functools.cache
def settings_of(command: str) -> dict[str, Setting]:
    """By the names of their arguments."""
    return {
        flag.replace("-", "_") + "_" * keyword.iskeyword(flag): Setting(flag, placeholder, text)
        for flag, placeholder, text in _core.settings(command)
    }


def describe_settings(command: str) -> str:
    """For a docstring."""
    lines = ["Parameters", "----------"]
    for name, setting in settings_of(command).items():
        lines += [f"{name} : {setting.placeholder or 'bool'}", *(f"    {line}" for line in setting.help.splitlines())]
    return "\n".join(lines)


def encode(text: str, name: str) -> bytes:
    if "\0" in text:
        raise Error(f"`{name}`: {text!r} holds a NUL, which no name or value here can; remove it")
    try:
        return os.fsencode(text)
    except UnicodeError:
        raise Error(f"`{name}`: {text!r} is not valid Unicode; remove its lone surrogates") from None


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def path_of(value: Any, name: str) -> bytes:
    if not is_path(value) or not os.fspath(value):
        raise Error(f"`{name}`: {value!r} is not a path; give a str or a pathlib.Path")
    return encode(os.path.expanduser(os.fsdecode(value)), name)


def _format_length(nanoseconds: int) -> str:
    if nanoseconds == 0:
        return "0s"
    unit, size = next(((unit, size) for unit, size in _UNITS if nanoseconds % size == 0), ("ns", 1))
    return f"{nanoseconds // size}{unit}"


def _format_zone(zone: tzinfo) -> str:
    offset = zone.utcoffset(None)
    if offset is not None:
        return timezone(offset).tzname(None).removeprefix("UTC") or "UTC"
    # dateutil's knows only its file.
    return str(getattr(zone, "_filename", zone)).rpartition("zoneinfo/")[2]


def _format_value(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, timedelta):
        whole = timedelta(value.days, value.seconds, value.microseconds) // timedelta(microseconds=1)
        return _format_length(1000 * whole + getattr(value, "nanoseconds", 0))
    if type(value).__name__ == "timedelta64":
        unit, count = value.dtype.name[len("timedelta64[") : -1], int(value.astype("int64"))
        if unit in _NUMPY_UNITS:
            return f"{7 * count if unit == 'W' else count}{_NUMPY_UNITS[unit]}"
    elif getattr(value, "ndim", None) == 0:
        return _format_value(value[()] if type(value).__name__ == "ndarray" else value.item(), name)
    elif isinstance(value, tzinfo):
        return _format_zone(value)
    elif isinstance(value, bool):
        if name in ("sides", "missing"):
            return str(value).lower()
    elif isinstance(value, numbers.Number):
        # As a column's is read.
        return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value)
    raise Error(f"`{name}` cannot be {value!r:.60}; give a str, a number, a timedelta, or a list of those")


def _is_list(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) and getattr(value, "ndim", 1) > 0
    )


class Request:
    """One call as the extension takes it."""

    def __init__(self, command: str, traces: Sequence[object], arguments: Mapping[str, object]) -> None:
        self.command = command
        self.settings: list[tuple[str, bytes]] = []
        self.makers: list[Maker] = []
        for name, value in arguments.items():
            self._add(name + "_" * keyword.iskeyword(name), value)
        self.operands: list[bytes] = []
        self.sources: dict[str, Source] = {}
        self.documents: dict[str, str] = {}
        for place, trace in enumerate(traces):
            if is_path(trace):
                self.operands.append(path_of(trace, "traces"))
                continue
            # The same table twice is a self-join, which inspect needs to know.
            first = next(at for at, earlier in enumerate(traces) if earlier is trace)
            name = table_name(first, len(traces))
            self.operands.append(name.encode())
            if first == place:
                self.sources[name] = source_of(trace, name, names_time(arguments, place))

    def notes(self) -> list[str]:
        return [note for maker in self.makers for note in maker.misspelt_hooks()]

    def _add(self, name: str, value: Any) -> None:
        known = settings_of(self.command)
        if name not in known:
            advice = _core.suggest(ascii(name)[1:-1], list(known), "arguments")
            advice = "its result has save(), report() and tables" if name in ("format", "report") else advice
            raise Error(f"{self.command.replace(' ', '_')}() has no argument {name!r}; {advice}")
        flag, placeholder, _ = known[name]
        if value is None:
            return
        if not placeholder:
            if type(value).__name__ not in ("bool", "bool_"):
                raise Error(f"`{name}` is a switch, and cannot be {value!r:.60}; give True or False")
            self.settings += [(flag, b"")] if value else []
            return
        items = list(value) if _is_list(value) else [value]
        if not items and "," in placeholder:
            raise Error(f"`{name}` is an empty list; give it an item, or leave it out")
        # A list of pairs, or of conditions, is the flag given several times.
        for group in [items] if "," in placeholder and not _is_list(items[0]) else items:
            parts = [self._format(item, name) for item in (group if _is_list(group) else [group])]
            text = ",".join(parts)
            if len(parts) > 1 and text.count(",") >= len(parts) and (name == "sides" or "COL" in placeholder):
                raise Error(f"`{name}`: commas part the items of {parts}, so none can hold one; rename it")
            if not text:
                raise Error(f"`{name}` is empty; give {placeholder}, or leave it out")
            self.settings.append((flag, path_of(text, name) if "FILE" in placeholder else encode(text, name)))

    def _format(self, item: Any, name: str) -> str:
        if name not in ("policy", "policies") or isinstance(item, str):
            return _format_value(item, name)
        is_sampler = self.command.endswith(("aggregate", "Sampler"))
        if not is_shedder(item, is_sampler):
            base = "Sampler" if is_sampler else "Policy"
            raise Error(f"`{name}`: {item!r:.60} is neither a name nor a spillway.{base}; derive it from that")
        self.makers.append(Maker(item, name))
        return self.makers[-1].name


def table_name(place: int, tables: int) -> str:
    return "<table>" if tables == 1 else f"<table {place + 1}>"


def names_time(arguments: Mapping[str, object], place: int) -> bool:
    """Whether the caller has said which column of that table holds the time."""
    return arguments.get("time") is not None or (place > 0 and arguments.get("right_time") is not None)
