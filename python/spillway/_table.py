"""Tables on their way out."""

import json
import struct
from collections.abc import Iterator
from typing import Any, overload

from spillway import _core

_ROWS_SHOWN = 20
_ROWS_AT_ONCE = 1 << 16


class Table:
    """Rows that any Arrow library takes without a copy, as in `pyarrow.table(rows)` or `polars.DataFrame(rows)`.

    `table["name"]` is a column as a list, `table[0]` a row as a dict, and iterating gives the rows.
    """

    __module__ = "spillway"

    def __init__(self, columns: _core.Columns) -> None:
        self._columns = columns

    @property
    def columns(self) -> list[str]:
        """Their names."""
        return self._columns.names()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._columns.stream()

    def to_arrow(self) -> Any:
        """As a pyarrow.Table."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> Any:
        """As a pandas.DataFrame, which needs pyarrow. Whole numbers with gaps stay whole."""
        table = self.to_arrow()
        frame = table.to_pandas()
        for at, column in enumerate(table.columns):
            if column.null_count > 0 and "int" in str(column.type):
                nullable = str(column.type).replace("uint", "UInt").replace("int", "Int")
                frame.isetitem(at, column.to_pandas(integer_object_nulls=True).astype(nullable))
        return frame

    def to_polars(self) -> Any:
        """As a polars.DataFrame."""
        import polars

        return polars.DataFrame(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._columns.cells(),)

    def __len__(self) -> int:
        return self._columns.rows()

    def _rows(self, first: int, end: int) -> list[dict[str, Any]]:
        names = self.columns
        lists = self._columns.lists(first, end, list(range(len(names))))
        return [dict(zip(names, row, strict=True)) for row in zip(*lists, strict=True)]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._rows(first, first + _ROWS_AT_ONCE)

    @overload
    def __getitem__(self, place: str) -> list[Any]: ...
    @overload
    def __getitem__(self, place: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, place: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, place: str | int | slice) -> Any:
        if isinstance(place, str):
            if place not in self.columns:
                raise KeyError(f"there is no column {place!r}; {_core.suggest(place, self.columns, 'columns')}")
            return self._columns.lists(0, len(self), [self.columns.index(place)])[0]
        chosen = range(len(self))[place]
        if isinstance(chosen, int):
            return self._rows(chosen, chosen + 1)[0]
        first = min(chosen, default=0)
        rows = self._rows(first, max(chosen, default=-1) + 1)
        return [rows[at - first] for at in chosen]

    def __repr__(self) -> str:
        rest = [f"  ... {len(self):,} rows in all"] if len(self) > _ROWS_SHOWN else []
        return "\n".join([self._format(self.columns, _ROWS_SHOWN), *rest])

    def _format(self, names: list[str], rows: int) -> str:
        lists = self._columns.lists(0, rows, [self.columns.index(name) for name in names])
        cells = [
            [_core.printable(_format_cell(cell)) for cell in [name, *own]]
            for name, own in zip(names, lists, strict=True)
        ]
        widths = [max(map(len, column)) for column in cells]
        aligned = [[cell.rjust(width) for cell in column] for column, width in zip(cells, widths, strict=True)]
        return "\n".join("  " + "  ".join(row) for row in zip(*aligned, strict=True))


def _format_cell(value: object) -> str:
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _flattened(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}_")
        elif not isinstance(value, list):
            yield prefix + name, value


def _packed(name: str, values: list[Any]) -> tuple[str, str, int, list[bytes | None]]:
    types = {type(value) for value in values} - {type(None)}
    if not types <= {int, float} and types != {bool}:
        texts = [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]
        return name, "U", 0, [None if text is None else text.encode(errors="replace") for text in texts]
    are_whole = types == {int} and all(abs(value or 0) < 2**63 for value in values)
    arrow, code = ("b", "?") if types == {bool} else ("l", "q") if are_whole else ("g", "d")
    return name, arrow, struct.calcsize(code), [None if value is None else struct.pack(code, value) for value in values]


def _unpickle(cells: list[tuple[str, str, int, list[bytes | None]]]) -> Table:
    return Table(_core.Columns.of(cells))


class Records(Table):
    """A result's list of objects. As in CSV, a nested field's column is named outer_inner, and a list has none."""

    def __init__(self, objects: list[dict[str, Any]]) -> None:
        rows = [dict(_flattened(row)) for row in objects]
        names = dict.fromkeys(name for row in rows for name in row)
        super().__init__(_core.Columns.of([_packed(name, [row.get(name) for row in rows]) for name in names]))
        self._objects = objects

    def __len__(self) -> int:
        return len(self._objects)

    def _rows(self, first: int, end: int) -> list[dict[str, Any]]:
        return self._objects[first:end]

    def __reduce__(self) -> tuple[Any, ...]:
        return Records, (self._objects,)
