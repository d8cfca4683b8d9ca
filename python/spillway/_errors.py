"""How the package refuses, and how it remarks."""

import warnings
from collections.abc import Iterable


class Error(ValueError):
    """A wrong call or bad input. The message names the argument or the row, the cause, and what to do."""

    __module__ = "spillway"


class Note(UserWarning):
    """Something was skipped, sorted or assumed, or a figure needs care."""

    __module__ = "spillway"


def warn_of(notes: Iterable[str], depth: int) -> None:
    """`depth` is how many of the package's frames lie between this one and the user's line."""
    for note in notes:
        warnings.warn(note, Note, stacklevel=depth + 2)
