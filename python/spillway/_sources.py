"""Users' tables, as Arrow streams. No data-frame library is imported unless one of its objects is given.

A source has `stream()`. One that also has `select(columns)` gives only its schema there, and the rest on request.
"""

import contextlib
import datetime
import os
import sys
from collections.abc import Callable
from typing import Any

from spillway._errors import Error

_PLAIN_OBJECTS = ("string", "bytes", "integer", "floating", "mixed-integer-float", "boolean", "timedelta", "empty")


def _pyarrow(needed_for: str) -> Any:
    try:
        import pyarrow
    except ImportError:
        raise Error(f"{needed_for} needs pyarrow; install it") from None
    return pyarrow


class Source:
    """Anything with the Arrow C stream interface."""

    def __init__(self, table: Any, name: str) -> None:
        self._table = table
        self._name = name

    def stream(self) -> object:
        return self._export(lambda: self._table)

    def _export(self, make: Callable[[], Any]) -> object:
        try:
            return make().__arrow_c_stream__()
        except (Error, MemoryError):
            raise
        except Exception as cause:
            raise Error(f"{self._name} cannot be read ({cause}); fix it, or convert it to a pyarrow table") from cause


class _PandasSource(Source):
    def __init__(self, frame: Any, name: str, names_time: bool) -> None:
        super().__init__(frame, name)
        self._pandas = sys.modules["pandas"]
        self._arrow = _pyarrow(f"{name} is from pandas, which to hand over its columns")
        self._names = [".".join(map(str, own)) if isinstance(own, tuple) else str(own) for own in frame.columns]
        self._types = list(frame.dtypes)
        self._levels: list[int] = []
        index = frame.index
        types = list(index.dtypes) if index.nlevels > 1 else [index.dtype]
        dated = [at for at, kind in enumerate(types) if self._holds_dates(kind, index, at)]
        taken = {str(own).strip().lower() for own in [*self._names, *index.names]}
        for level, own in enumerate(index.names):
            names = [] if own is None else [str(own)]
            if dated == [level] and "time" not in taken and (own is None or not names_time):
                names.append("time")
            if own is None and names_time:
                names.append("index")
            for new in names:
                if new not in self._names:
                    self._names.append(new)
                    self._types.append(types[level])
                    self._levels.append(level)

    def _holds_dates(self, kind: Any, index: Any, level: int) -> bool:
        if kind.kind in "Mm" or self._is_period(kind):
            return True
        return kind.kind == "O" and isinstance(next(iter(index.get_level_values(level)), None), datetime.date)

    def _is_period(self, kind: Any) -> bool:
        return isinstance(kind, self._pandas.PeriodDtype)

    def stream(self) -> object:
        # Only a struct's type matters so far, since its fields count as columns.
        types = [getattr(kind, "pyarrow_dtype", self._arrow.null()) for kind in self._types]
        return self._export(lambda: self._arrow.schema(list(zip(self._names, types, strict=True))).empty_table())

    def select(self, columns: list[int]) -> object:
        def convert() -> Any:
            arrays = [self._convert(at) for at in columns] or [self._arrow.nulls(len(self._table))]
            return self._arrow.table(arrays, names=[str(at) for at in range(len(arrays))])

        return self._export(convert)

    def _convert(self, at: int) -> Any:
        own = self._table.shape[1]
        index = self._table.index
        values = (
            self._table.iloc[:, at] if at < own else self._pandas.Series(index.get_level_values(self._levels[at - own]))
        )
        if isinstance(values.dtype, self._pandas.CategoricalDtype) and self._is_period(values.cat.categories.dtype):
            values = values.astype(values.cat.categories.dtype)
        if self._is_period(values.dtype):
            values = values.dt.to_timestamp()
        # pyarrow would make dates, times and zones all like a column's first.
        is_plain = values.dtype != object or self._pandas.api.types.infer_dtype(values) in _PLAIN_OBJECTS
        if is_plain and not isinstance(values.dtype, self._pandas.IntervalDtype):
            with contextlib.suppress(self._arrow.ArrowException, OverflowError, TypeError):
                return self._arrow.array(values, from_pandas=True)
        # What has no one Arrow type goes by its text, as it would in to_csv().
        texts = [None if lacks else str(value) for value, lacks in zip(values, values.isna(), strict=True)]
        return self._arrow.array(texts, self._arrow.large_string())


class _PolarsSource(Source):
    """Polars aborts the process if it is to export a name with a NUL."""

    def __init__(self, frame: Any, name: str) -> None:
        super().__init__(frame, name)
        self._polars = sys.modules["polars"]

    def stream(self) -> object:
        def schema() -> Any:
            types = self._table.collect_schema().items()
            return self._polars.DataFrame(
                schema={ascii(name) if "\0" in name else name: self._if_nested(kind) for name, kind in types}
            )

        return self._export(schema)

    def _if_nested(self, kind: Any) -> Any:
        return kind if isinstance(kind, self._polars.Struct) and "\\x00" not in repr(kind) else None

    def select(self, columns: list[int]) -> object:
        def convert() -> Any:
            frame = self._table.select(
                self._polars.nth(columns) if columns else self._polars.repeat(0, self._polars.len())
            )
            frame = frame.collect() if isinstance(frame, self._polars.LazyFrame) else frame
            return self._polars.DataFrame(
                [self._plain(own.alias(str(at))) for at, own in enumerate(frame.iter_columns())]
            )

        return self._export(convert)

    def _plain(self, series: Any) -> Any:
        if series.dtype == self._polars.Object or "\\x00" in repr(series.dtype):
            texts = [None if value is None else str(value) for value in series]
            return self._polars.Series(series.name, texts, self._polars.String)
        return series.cast(self._polars.String) if str(series.dtype).endswith("Int128") else series


class ParquetSource(Source):
    """The harness asks for one when a path turns out to be Parquet."""

    def __init__(self, path: bytes) -> None:
        super().__init__(os.fsdecode(path), os.fsdecode(path))
        _pyarrow(f"{self._name} is Parquet, whose reading")

    def _open(self) -> Any:
        import pyarrow.parquet

        return pyarrow.parquet.ParquetFile(self._table)

    def stream(self) -> object:
        return self._export(lambda: self._open().schema_arrow.empty_table())

    def select(self, columns: list[int]) -> object:
        def read() -> Any:
            with self._open() as file:
                names = file.schema_arrow.names
                return file.read([names[at] for at in columns])

        return self._export(read)


def _is_from(library: str, value: object, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def source_of(table: Any, name: str, names_time: bool) -> Source:
    if _is_from("pandas", table, "Series"):
        table = table.to_frame("value" if table.name is None else table.name)
    if _is_from("pandas", table, "DataFrame"):
        return _PandasSource(table, name, names_time)
    if _is_from("polars", table, "DataFrame", "LazyFrame"):
        return _PolarsSource(table, name)
    if _is_from("pyarrow", table, "RecordBatchReader"):
        # Its C stream would not check that each batch has the schema, and its generator may be tied to this thread.
        try:
            table = table.read_all()
        except Exception as cause:
            raise Error(f"{name} cannot be read ({cause}); fix its reader") from cause
    if hasattr(table, "__arrow_c_stream__") and not isinstance(table, type):
        return Source(table, name)
    advice = "give each by itself" if isinstance(table, list | tuple) else "give a pandas, Polars or pyarrow table"
    raise Error(f"{name} is a {type(table).__name__}, and no table; {advice}")
