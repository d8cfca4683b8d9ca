"""What a command found."""

import html
import json
import os
from typing import Any

from spillway import _core
from spillway._arguments import path_of
from spillway._errors import Error
from spillway._table import Records

# These are lists of text, even when they are empty.
_TEXT_LISTS = ("notes", "engine_notes", "remarks")
# What a stored result shows of its runs.
_MAIN_COLUMNS = (
    "experiment policy query memory load offered_load partitions lower upper results recall of_optimum kept error "
    "coverage events_per_second latency_ns_p99 mean low high status"
).split()
# The page has no way out of its frame but a message, by which it gives its height.
_FIT_FRAME = (
    "addEventListener('message', event => { if (event.source === this.contentWindow) "
    "this.style.height = Number(event.data) + 'px'; }); this.contentWindow.postMessage('height', '*')"
)


class Result:
    """A command's result. It prints as the program's table, and shows its charts in a notebook.

    The fields of the JSON are attributes and items, as in `result.exact["results"]`. A list of objects, such as
    `result.runs` or `result.bounds`, is a Table.
    """

    __module__ = "spillway"

    def __init__(self, document: str, text: str | None = None) -> None:
        self._document = document
        self._text = text
        self._fields: dict[str, Any] = json.loads(document)

    def __getitem__(self, name: str) -> Any:
        value = self._fields[name]
        is_table = isinstance(value, list) and name not in _TEXT_LISTS and all(isinstance(row, dict) for row in value)
        if is_table:
            value = self._fields[name] = Records(value)
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            raise AttributeError(
                f"this result has no field {name!r}; {_core.suggest(name, list(self._fields), 'fields')}"
            )
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __iter__(self) -> Any:
        return iter(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._document, self._text)

    def to_dict(self) -> dict[str, Any]:
        """The JSON as plain dicts and lists."""
        fields: dict[str, Any] = json.loads(self._document)
        return fields

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the JSON, which `load`, `spillway diff` and `spillway report` read."""
        _core.write(path_of(path, "path"), self._document)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the page of charts and tables, which needs no network."""
        _core.write_page(path_of(path, "path"), self._document)

    def __repr__(self) -> str:
        if self._text is not None:
            return self._text.rstrip("\n")
        parts = [f"A stored result of {_core.printable(self.command)}"]
        for name in ("cells", "runs", "bounds", "results", "columns"):
            table = self[name] if name in self else None
            if isinstance(table, Records) and len(table) > 0:
                shown = [column for column in _MAIN_COLUMNS if column in table.columns] or table.columns
                parts.append(f"{name}\n{table._format(shown, len(table))}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        table = f'<pre style="white-space: pre; overflow-x: auto">{html.escape(repr(self))}</pre>'
        try:
            page = _core.page(self._document)
        except Error:  # it has nothing to chart
            return table
        return (
            f'{table}<iframe name="spillway-charts" title="Charts" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 500px; border: 0" onload="{_FIT_FRAME}" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )


def load(path: str | os.PathLike[str]) -> Result:
    """Reads a stored result: what `Result.save` or `--format json` wrote, or a sweep's folder."""
    return Result(_core.read_result(path_of(path, "path")))
