"""Runs a call on a thread of its own, so that the caller's stays free for progress and Ctrl-C."""

import atexit
import sys
import threading
from typing import Any

from spillway import _core
from spillway._arguments import Request
from spillway._errors import warn_of

_QUIET_SECONDS = 0.5
_TICK_SECONDS = 0.1
# A step that cannot be cut short then ends by itself, in the background.
_GRACE_SECONDS = 0.5


class _ProgressLine:
    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._is_shown = is_watched if is_wanted is None else is_wanted
        self._text = ""

    def show(self, text: str) -> None:
        if self._is_shown and text != self._text:
            print(f"\r{text:{len(self._text)}}", end="" if text else "\r", file=sys.stderr, flush=True)
            self._text = text


def run(request: Request, progress: bool | None) -> Any:
    call = _core.Call()
    values: list[Any] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def work() -> None:
        try:
            values.append(call.run(request))
        except BaseException as error:
            errors.append(error)
        finally:
            atexit.unregister(abandon)
            done.set()

    def abandon() -> None:
        call.cancel()
        if not done.wait(_TICK_SECONDS):
            call.abandon()
            done.wait(_TICK_SECONDS)

    line = _ProgressLine(progress)
    try:
        # The interpreter must not wait for it to exit.
        atexit.register(abandon)
        threading.Thread(target=work, name="spillway", daemon=True).start()
        done.wait(_QUIET_SECONDS)
        while not done.is_set():
            line.show(call.progress())
            done.wait(_TICK_SECONDS)
    except BaseException:
        call.cancel()
        done.wait(_GRACE_SECONDS)
        raise
    finally:
        line.show("")
    warn_of([*request.notes(), *call.notes()], depth=2)
    if errors:
        raise errors.pop()
    return values.pop()
