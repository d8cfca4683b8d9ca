"""The base classes of shedders that are written in Python."""

import copy
import difflib
from collections.abc import Sequence
from random import Random
from typing import Any

from spillway._core import Held, Reading, Tuple
from spillway._errors import Error

# So that random.sample and its like take it.
Sequence.register(Held)
for _name in ("index", "count"):
    setattr(Held, _name, getattr(Sequence, _name))


class _Shedder:
    name: str
    """What results call it. The default is the name of the class."""
    random: Random
    """Seeded for this run. Take all randomness from it, and results can be repeated."""

    def start(self) -> None:
        """Called once before each run, when the attributes have been set."""


class Policy(_Shedder):
    """A join policy. It watches the join and names victims; the operator owns the tuples.

    Give the class, or an instance, in `policies` or as a BoundedJoin's `policy`. Each run gets its own object, or a
    deep copy of the instance. Only `victim` is required.

    A tuple has `time`, `key` (as text), `side` ("left" or "right"), `number` (the events before it), `weight`,
    `completeness`, `class_hash` and `size`. It is hashable, and takes further attributes for your own notes. Times
    are the trace's own whole numbers, or else nanoseconds.
    """

    __module__ = "spillway"
    memory: int
    """The most tuples that may be held."""
    between: tuple[int, int]
    """Equal keys match when the right time less the left lies in this interval."""

    def victim(self, held: Held) -> Tuple:
        """Names the tuple to shed. `held` is a sequence, the oldest first; the arrival is its last."""
        raise NotImplementedError

    def matched(self, tuple: Tuple) -> None:
        """A held tuple meets the arrival, which `observe` is given next."""

    def observe(self, arrival: Tuple) -> None:
        """An event has come, whether or not it will be held."""

    def admitted(self, tuple: Tuple) -> None:
        """That arrival is now held."""

    def leaving(self, tuple: Tuple, shed: bool) -> None:
        """A held tuple is shed, or has expired."""


class Sampler(_Shedder):
    """A sampler for aggregates. Give the class, or an instance, in `policies` or as a StreamSampler's `policy`.

    A reading has `time`, `group` (as text), `value`, `values` (one for each column), `pane` (which rises when a window
    ends), `prior_weight`, `accuracy`, `confidence` and `completeness`.
    """

    __module__ = "spillway"
    rate: float
    """The share of the readings that may be kept. It can change between any two."""

    def offer(self, reading: Reading) -> float | None:
        """Gives 1 / the probability that a kept reading had, or 0 to drop it."""
        raise NotImplementedError


def _class_of(given: object) -> type:
    return given if isinstance(given, type) else type(given)


def is_shedder(given: object, is_sampler: bool) -> bool:
    return issubclass(_class_of(given), Sampler if is_sampler else Policy)


class Maker:
    """Makes each run's own object."""

    def __init__(self, given: Any, argument: str) -> None:
        own = _class_of(given)
        self._given = given
        self.argument = argument
        self.is_sampler = issubclass(own, Sampler)
        self.name = getattr(given, "name", own.__name__)
        self.origin = f"{own.__module__}.{own.__qualname__}"
        base, required = (Sampler, "offer") if self.is_sampler else (Policy, "victim")
        if getattr(given, required) is getattr(base, required) or getattr(own, required) is getattr(base, required):
            raise Error(f"`{argument}`: {own.__name__} has no method {required}(); add one")
        if not isinstance(self.name, str) or not self.name.isascii():
            raise Error(f"`{argument}`: {self.name!r} cannot name a policy; set its attribute 'name' to ASCII text")

    def misspelt_hooks(self) -> list[str]:
        """A note on each method whose name is nearly that of a hook which the class leaves as it is."""
        own = _class_of(self._given)
        base = Sampler if self.is_sampler else Policy
        unused = [name for name in dir(base) if name[0] != "_" and getattr(own, name) is getattr(base, name)]
        methods = [
            name for name in dir(own) if name[0] != "_" and not hasattr(base, name) and callable(getattr(own, name))
        ]
        return [
            f"{own.__name__} has a method {name}(), which is no hook and is never called; the nearest is {hook}()"
            for name in methods
            for hook in difflib.get_close_matches(name, unused, 1, 0.75)
        ]

    def start(self, seed: int, **attributes: object) -> _Shedder:
        own: _Shedder = self._given() if isinstance(self._given, type) else copy.deepcopy(self._given)
        for name, value in {"random": Random(seed), **attributes}.items():
            object.__setattr__(own, name, value)  # a dataclass may be frozen
        own.start()
        return own
