import datetime
import decimal

import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from support import events, plain_join, python, table_of

import spillway

ROWS = events(9000, keys=300)
TABLE = table_of(ROWS)
RESULTS = len(plain_join(ROWS, -20, 20))
START = pandas.Timestamp("2024-03-10 06:00", tz="UTC")  # New York's clocks go forward an hour later


def results_of(*traces, between=(-20, 20), **settings):
    return spillway.inspect(*traces, between=between, **settings).exact["results"]


def dated_results_of(trace, **settings):
    found = spillway.compare_join(trace, between=("-20s", "20s"), policies="fifo", memory=1, no_bound=True, **settings)
    return found.exact["results"]


def dated():
    frame = TABLE.to_pandas()
    return frame.assign(time=START + pandas.to_timedelta(frame["time"], "s"))


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times_in_a_zone_are_moments(unit):
    frame = dated()
    frame["time"] = frame["time"].dt.tz_convert("America/New_York").dt.as_unit(unit)
    assert dated_results_of(frame) == dated_results_of(polars.from_pandas(frame)) == RESULTS
    local = frame.assign(time=frame["time"].dt.tz_localize(None))
    assert dated_results_of(local, zone="America/New_York") == RESULTS
    assert dated_results_of(local) < RESULTS


def test_two_sides_may_differ_in_zone_unit_library_and_type_of_key():
    frame = dated()
    frame["key"] = frame["key"].str[1:].astype(int)
    left = frame[frame["side"] == "left"].astype({"key": float})
    right = polars.from_pandas(frame[frame["side"] == "right"]).with_columns(
        polars.col("time").dt.convert_time_zone("Asia/Kolkata").dt.cast_time_unit("ms"), polars.col("key").cast(str)
    )
    assert results_of(left, right, between=("-20s", "20s")) == RESULTS


def test_an_index_may_hold_the_time():
    frame = dated()
    assert dated_results_of(frame.set_index("time")) == RESULTS
    assert dated_results_of(frame.set_index("time").rename_axis(None)) == RESULTS
    assert dated_results_of(frame.set_index("time").rename_axis("at")) == RESULTS
    assert dated_results_of(frame.set_index("time").rename_axis("at"), time="at") == RESULTS
    assert dated_results_of(frame.set_index(["key", "time"])) == RESULTS
    assert dated_results_of(frame.set_index("time", drop=False)) == RESULTS
    assert (
        dated_results_of(frame.assign(time=frame["time"].dt.tz_localize(None).dt.to_period("s")).set_index("time"))
        == RESULTS
    )
    assert results_of(TABLE.to_pandas().set_index("time").rename_axis(None), time="index") == RESULTS


def test_a_series_is_a_value_over_its_index():
    series = pandas.Series(numpy.arange(48.0), pandas.date_range("2024-01-01", periods=48, freq="h"))
    found = spillway.compare_aggregate(series, every="1d", policies="uniform", load=1, answers=True)
    assert [answer["value"] for answer in found.exact["answers"]] == [11.5, 35.5]


def test_categoricals_go_by_their_text():
    frame = TABLE.to_pandas().astype({"key": "category", "side": "category"})
    frame["key"] = frame["key"].cat.add_categories([f"unused{at}" for at in range(10_000)])
    own = polars.from_arrow(TABLE).cast({"key": polars.Categorical, "side": polars.Enum(["right", "left"])})
    # Each chunk has a dictionary of its own.
    chunks = [part.set_column(2, "key", part["key"].dictionary_encode()) for part in TABLE.to_batches(700)]
    assert results_of(frame) == results_of(own) == results_of(pyarrow.Table.from_batches(chunks)) == RESULTS


@pytest.mark.parametrize("text", [pyarrow.string(), pyarrow.large_string(), pyarrow.string_view()], ids=str)
def test_chunks_slices_and_nulls_change_nothing(text):
    rows = [
        (time, side, None if at % 7 == 0 else key * (1 + len(key) % 2 * 5)) for at, (time, side, key) in enumerate(ROWS)
    ]
    rows = [(None if at % 11 == 0 else time, side, key) for at, (time, side, key) in enumerate(rows)]
    whole = table_of(rows).cast(pyarrow.schema({"time": pyarrow.int32(), "side": text, "key": text}))
    kept = [row for row in rows[13:8000] if None not in row]
    parts = [whole[13:14], whole[14:14], whole[14:75], whole[75:5003], whole[5003:8000]]
    for trace in (
        whole[13:8000],
        pyarrow.concat_tables(parts),
        polars.from_arrow(whole)[13:8000],
        whole.to_pandas()[13:8000],
    ):
        with pytest.warns(spillway.Note, match="skipped"):
            found = spillway.inspect(trace, between=(-20, 20))
        assert (found.input["events"], found.exact["results"]) == (len(kept), len(plain_join(kept, -20, 20)))


class Unconvertible:
    def __str__(self):
        raise AssertionError("a column that is not in use was converted")


def test_an_odd_column_elsewhere_does_no_harm():
    odd = [Unconvertible()] * len(ROWS)
    settings = {"between": (-20, 20), "policies": "fifo", "no_bound": True}
    runs = pyarrow.RunEndEncodedArray.from_arrays([len(ROWS)], [1])
    for trace in (
        TABLE.to_pandas().assign(odd=odd, wave=1j),
        polars.from_arrow(TABLE).with_columns(polars.Series("odd", odd, polars.Object)),
        TABLE.append_column("odd", runs),
    ):
        assert spillway.compare_join(trace, **settings).exact["results"] == RESULTS
    with pytest.warns(spillway.Note, match="'odd' has the Arrow type '\\+r'"):
        assert results_of(TABLE.append_column("odd", runs)) == RESULTS
    with pytest.raises(spillway.Error, match="column 'odd' has the Arrow type"):
        results_of(TABLE.append_column("odd", runs), key="odd")


@pytest.mark.parametrize(
    "convert",
    [
        lambda number: number if number % 2 else str(number),
        lambda number: 10**30 + number,
        lambda number: {"id": number},
        lambda number: (number, "x"),
        decimal.Decimal,
        lambda number: datetime.date(2000, 1, 1) + datetime.timedelta(number),
    ],
)
def test_a_key_of_any_objects_goes_by_its_text(convert):
    frame = TABLE.to_pandas()
    frame["key"] = pandas.Series([convert(int(key[1:])) for key in frame["key"]], dtype=object)
    assert results_of(frame) == RESULTS


def test_a_structs_fields_are_columns():
    fields = pyarrow.StructArray.from_arrays([TABLE[name].combine_chunks() for name in ("side", "key")], ["s", "k"])
    nested = pyarrow.table({"other": TABLE["key"], "event": fields, "time": TABLE["time"]})
    for trace in (nested, polars.from_arrow(nested), nested.to_pandas(types_mapper=pandas.ArrowDtype)):
        found = spillway.bound_join(trace, between=(-20, 20), side="event.s", key="event.k", memory=0)
        assert found.exact["results"] == RESULTS


def test_parquet_is_read_from_a_file_or_a_folder(tmp_path):
    pyarrow.parquet.write_table(TABLE, tmp_path / "one.parquet")
    pyarrow.parquet.write_to_dataset(TABLE, tmp_path / "parts", partition_cols=["side"])
    assert results_of(tmp_path / "one.parquet") == results_of(tmp_path / "parts") == RESULTS
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "one.parquet").read_bytes()[:900])
    with pytest.raises(spillway.Error, match="cut.parquet cannot be read"):
        results_of(tmp_path / "cut.parquet")


def test_it_needs_no_data_frame_library():
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "pyarrow", "numpy"]))
import spillway
trace = spillway.generate("zipf", events=2000, domain=10)
assert trace.columns == ["time", "side", "key"] and trace[3] == list(trace)[3] and len(trace["key"]) == 2000
own = spillway.compare_join(trace, window=9, policies="fifo", memory=3)
other = spillway.compare_join(workload="zipf:events=2k:domain=10", window=9, policies="fifo", memory=3)
assert own.runs["results"] == other.runs["results"]
"""
    assert python(script).stderr == ""


def test_an_exported_table_outlives_its_maker():
    column = pyarrow.table(spillway.generate("zipf", events=100_000))["side"]
    spillway.generate("zipf", events=100_000, seed=2)
    assert column.to_pylist() == spillway.generate("zipf", events=100_000)["side"]


def four_rows(**columns):
    return pandas.DataFrame({"time": range(4), "side": ["left", "right"] * 2, "key": list("aabb"), **columns})


@pytest.mark.filterwarnings("ignore::spillway.Note")
@pytest.mark.parametrize(
    "columns, settings, results",
    [
        ({"ok": [True, True, False, False]}, {"where": "ok!=True"}, 1),
        ({"side": [False, True] * 2}, {"sides": [False, True]}, 2),
        ({"key": [-1.0, -1.0, 2, 2]}, {"missing": -1.0}, 1),
        ({"key": [0.0, -0.0, 1, 2]}, {}, 1),
        ({"time": [datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 12)] * 2}, {"between": ("0s", "1h")}, 0),
        (
            {
                "time": [
                    datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc),
                    datetime.datetime(2020, 1, 1, 1, 0, 1),
                ]
                * 2
            },
            {"between": ("0s", "1s"), "zone": "Europe/Oslo"},
            2,
        ),
        (
            {"time": pandas.Series(map(pandas.Timestamp, [1, 900, 1001, 1900]), dtype=object)},
            {"between": ("0s", "10ns")},
            0,
        ),
    ],
)
def test_pythons_values_mean_what_they_say(columns, settings, results):
    assert results_of(four_rows(**columns), **settings) == results


def test_what_would_be_misread_is_refused():
    first = pyarrow.RecordBatch.from_pandas(four_rows())
    later = first.set_column(2, "key", pyarrow.nulls(4))
    with pytest.raises(spillway.Error, match="cannot be read"):
        results_of(pyarrow.RecordBatchReader.from_batches(first.schema, [first, later]))
    with pytest.raises(spillway.Error, match="durations, which have their own unit"):
        results_of(four_rows(time=pandas.to_timedelta(range(4), "s")), between=("0s", "1s"), time_unit="ms")
    with pytest.raises(spillway.Error, match="commas part the items"):
        results_of(four_rows(), sides=["a,b", "c"])


def test_a_name_that_polars_cannot_export_does_no_harm():
    assert results_of(polars.from_pandas(four_rows()).with_columns(polars.lit(1).alias("a\0b"))) == 2
