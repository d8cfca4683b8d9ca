import datetime
import doctest
import json
import pickle
import zoneinfo

import numpy
import pandas
import polars
import pytest
from support import FLIGHTS, ROOT, WEATHER, events, figures, program, program_json, read_csv, table_of

import spillway

ROUTES = {"side": "origin", "sides": ["JFK", "LGA"], "key": "dest"}
ROUTE_FLAGS = ("--side", "origin", "--sides", "JFK,LGA", "--key", "dest")
HOUR = datetime.timedelta(hours=1)
QUICK = {"repetitions": 3, "run_time": "2ms"}
pytestmark = pytest.mark.filterwarnings("ignore::spillway.Note")


@pytest.fixture(scope="module")
def flights():
    return read_csv(FLIGHTS)


@pytest.fixture(scope="module")
def result():
    return spillway.compare_join(table_of(events(2000)), window=50, memory=[5, 20], policies=["fifo", "prob"], seeds=2)


def test_compare_join_gives_the_programs_figures_from_every_kind_of_table(flights):
    flags = ("--between", "-1h,1h", "--memory", "4,25%", "--policies", "random,adaptive", "--no-bound", "--seed", 3)
    expected = figures(program_json("compare", "join", FLIGHTS, *ROUTE_FLAGS, *flags))
    assert expected["exact"]["results"] == 76_212
    frame = polars.from_arrow(flights)
    for trace in (FLIGHTS, str(FLIGHTS), flights, flights.to_reader(), flights.to_pandas(), frame, frame.lazy()):
        found = spillway.compare_join(
            trace,
            **ROUTES,
            between=(-HOUR, HOUR),
            memory=[4, "25%"],
            policies=["random", "adaptive"],
            no_bound=True,
            seed=3,
        )
        assert figures(found.to_dict()) == expected


def test_compare_aggregate_gives_the_programs_figures_and_table():
    flags = ("--value", "temp", "--group", "origin", "--every", "1d", "--zone", "America/New_York", "--load", "2,4.5")
    more = ("--policies", "uniform,balanced", "--function", "avg,p90")
    found = spillway.compare_aggregate(
        read_csv(WEATHER).to_pandas(),
        value="temp",
        group="origin",
        every=pandas.Timedelta(days=1),
        zone=zoneinfo.ZoneInfo("America/New_York"),
        load=numpy.array([2, 4.5]),
        policies=("uniform", "balanced"),
        function=["avg", "p90"],
    )
    assert figures(found.to_dict()) == figures(program_json("compare", "aggregate", WEATHER, *flags, *more))
    table = program("compare", "aggregate", WEATHER, *flags, *more)
    assert str(found).split("\n\n")[-2:] == table.rstrip().split("\n\n")[-2:]


def test_the_bounds_and_inspect_give_the_programs_figures(tmp_path):
    left, right = (table_of([row for row in events(600) if row[1] == side]) for side in ("left", "right"))
    files = [tmp_path / "left.csv", tmp_path / "right.csv"]
    for table, file in zip((left, right), files, strict=True):
        table.to_pandas().to_csv(file, index=False)
    found = spillway.bound_join(left, right, window=30, memory=range(2, 5))
    assert figures(found.to_dict()) == figures(
        program_json("bound", "join", *files, "--window", 30, "--memory", "2,3,4")
    )
    found = spillway.bound_static(left, files[1], memory=50)
    assert found.to_dict()["bounds"] == program_json("bound", "static", *files, "--memory", 50)["bounds"]
    found = spillway.inspect(left, right, window=30).to_dict()
    expected = program_json("inspect", *files, "--window", 30)
    assert [found[name] for name in ("exact", "keys", "delays")] == [
        expected[name] for name in ("exact", "keys", "delays")
    ]


def test_the_benchmarks_count_as_the_comparisons_do():
    trace = table_of(events(3000))
    timed = spillway.bench_join(trace, window=50, memory=10, policies="fifo", **QUICK).runs[0]
    assert timed["results"] == spillway.compare_join(trace, window=50, memory=10, policies="fifo").runs[0]["results"]
    assert timed["events_per_second"] > 0
    timed = spillway.bench_aggregate(trace, value="time", load=4, policies="systematic", **QUICK).runs[0]
    assert timed["kept"] == 0.25


def test_three_streams_take_an_interval_for_each_pair():
    found = spillway.compare_join(
        workload="zipf:events=3k:domain=20:streams=3", between=[(0, 9), (-5, 5)], memory=9, no_bound=True
    )
    flags = ("--between", "0,9", "--between", "-5,5", "--memory", 9, "--no-bound")
    expected = program_json("compare", "join", "--workload", "zipf:events=3k:domain=20:streams=3", *flags)
    assert figures(found.to_dict()) == figures(expected)


@pytest.mark.parametrize("kind, name, value", [("lag", "events", 500), ("stations", "days", 1), ("sensors", "days", 1)])
def test_generate_gives_the_programs_rows(kind, name, value, tmp_path):
    (tmp_path / "own.csv").write_text(program("generate", kind, f"--{name}", value, "--seed", 7))
    expected = pandas.read_csv(tmp_path / "own.csv", float_precision="round_trip")
    found = spillway.generate(kind, seed=7, **{name: value}).to_pandas()
    if kind != "lag":
        expected["time"] = pandas.to_datetime(expected["time"])
    pandas.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)
    assert spillway.generate(kind, seed=7, out=tmp_path / "out.csv", **{name: value}) is None
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "own.csv").read_text()


@pytest.mark.parametrize(
    "length, typed",
    [
        (datetime.timedelta(days=-1, hours=23), "-1h"),
        (datetime.timedelta(days=40_000, microseconds=1), "3456000000000001us"),
        (pandas.Timedelta(-1), "-1ns"),
        (numpy.timedelta64(90, "s"), "90s"),
    ],
)
def test_lengths_are_exact(length, typed):
    trace = pandas.DataFrame({"time": pandas.to_datetime(["2024-01-01"] * 2), "key": "a", "side": ["left", "right"]})
    found = spillway.inspect(trace, between=(length, "50000d"))
    assert found.environment["arguments"][-1] == f"{typed},50000d"


def test_zones_may_be_offsets_and_conditions_may_repeat():
    india = datetime.timezone(datetime.timedelta(hours=5, minutes=30), "IST")
    found = spillway.compare_aggregate(
        WEATHER, value="temp", every="1d", zone=india, where=["origin=JFK", "temp>80"], policies="uniform", answers=True
    )
    rows = read_csv(WEATHER).to_pandas().query("origin == 'JFK' and temp > 80")
    assert found.input["events"] == len(rows)
    assert (
        len(found.exact["answers"]) == pandas.to_datetime(rows["time"], utc=True).dt.tz_convert(india).dt.date.nunique()
    )


def test_a_results_lists_are_tables_with_the_columns_of_its_csv(result):
    runs = result.to_dict()["runs"]
    assert list(result.runs) == runs and result.runs[-1] == runs[-1] and result["runs"][1:3] == runs[1:3]
    header = program(
        "compare",
        "join",
        "--workload",
        "zipf:events=1k",
        "--window",
        500,
        "--seeds",
        2,
        "--no-bound",
        "--format",
        "csv",
    )
    assert result.runs.columns == header.splitlines()[0].split(",")
    for frame in (result.runs.to_pandas(), result.runs.to_polars(), result.runs.to_arrow().to_pydict(), result.runs):
        assert list(frame["spread_recall"]) == [run["spread"]["recall"] for run in runs]
        assert list(frame["policy"]) == ["fifo", "fifo", "prob", "prob"]
        assert list(frame["sees_future"]) == [False] * 4
    result.runs.to_arrow().validate(full=True)
    assert result.notes == [] and "exact" in result and "exact" in dir(result)
    with pytest.raises(AttributeError, match="the nearest is 'bounds'"):
        _ = result.bound


def test_a_saved_result_opens_here_and_in_the_program(result, tmp_path):
    result.save(tmp_path / "a.json")
    loaded = spillway.load(tmp_path / "a.json")
    assert loaded.to_dict() == result.to_dict() == pickle.loads(pickle.dumps(result)).to_dict()
    assert f"{result.runs[0]['recall']:.4g}" in str(loaded)
    program("diff", tmp_path / "a.json", tmp_path / "a.json", "--fail-on", "1%")
    result.report(tmp_path / "a.html")
    assert json.dumps(result.exact, separators=(",", ":")) in (tmp_path / "a.html").read_text()
    with pytest.raises(spillway.Error, match="would overwrite a file that is no page"):
        result.report(tmp_path / "a.json")


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/release/8263a88/stored").glob("*.json")), ids=lambda path: path.name
)
def test_released_results_load_whole(path):
    loaded = spillway.load(path)
    assert loaded.to_dict() == json.loads(path.read_text())
    assert loaded.command in str(loaded) and "<iframe" in loaded._repr_html_()
    for table in (loaded[name] for name in loaded if isinstance(loaded[name], spillway.Table)):
        assert table.to_arrow().num_rows == len(table)


def test_the_manuals_examples_hold(monkeypatch, tmp_path):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    text = (ROOT / "docs/python.md").read_text().replace("\n```\n", "\n\n")
    outcome = doctest.DocTestRunner(optionflags=flags).run(
        doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0)
    )
    assert outcome.failed == 0 and outcome.attempted > 10
