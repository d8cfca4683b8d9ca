import csv
import datetime
import gc
import io
import pickle
import random
import weakref

import numpy
import pandas
import polars
import pyarrow
import pytest
from support import WEATHER, events, plain_join, program, python, read_csv, table_of

import spillway

ROWS = events(6000)
TABLE = table_of(ROWS)


def by_event(join, rows):
    pushes = {"left": join.push_left, "right": join.push_right}
    return [pair for row, (time, side, key) in enumerate(rows) for pair in pushes[side](time, key, row)] + join.finish()


def cut(table, seed=1):
    draw = random.Random(seed)
    ends = sorted(draw.randrange(len(table)) for _ in range(30))
    return [table[start:end] for start, end in zip([0, 0, *ends], [0, *ends, len(table)], strict=True)]


def by_batch(join, parts):
    tables = [join.push_batch(part) for part in parts] + [join.push_batch(last=True)]
    return [row for table in tables for row in table]


def pairs_in(rows):
    return [(row["left"], row["right"]) for row in rows]


@pytest.mark.parametrize("memory", [0, 7, 10_000])
def test_events_and_batches_give_a_plain_joins_results(memory):
    expected = plain_join(ROWS, -9, 30, memory)
    settings = {"between": (-9, 30), "memory": memory, "policy": "fifo"}
    assert by_event(spillway.BoundedJoin(**settings), ROWS) == expected
    assert pairs_in(by_batch(spillway.BoundedJoin(**settings), cut(TABLE))) == expected
    assert bool(expected) == (memory > 0)


@pytest.mark.parametrize("policy", ["adaptive", "prob", "life", "random", "universe", "ttl:left=5"])
@pytest.mark.parametrize("rules", [{}, {"step": "tick", "split": "even"}, {"match": "first", "outer": "full"}], ids=str)
def test_every_way_in_gives_the_filters_rows(policy, rules):
    text = "time,side,key,row\n" + "".join(f"{time},{side},{key},{row}\n" for row, (time, side, key) in enumerate(ROWS))
    flags = [f"--{name}={value}" for name, value in rules.items()]
    written = program(
        "shed", "join", "--window", 40, "--memory", 8, "--policy", policy, "--seed", 5, *flags, input=text
    )
    rows = [row for row in csv.DictReader(io.StringIO(written)) if "unknown" not in row.values()]
    expected = sorted((row["left_row"], row["right_row"]) for row in rows)
    settings = {"window": 40, "memory": 8, "policy": policy, "seed": 5, **rules}
    for pairs in (
        by_event(spillway.BoundedJoin(**settings), ROWS),
        pairs_in(by_batch(spillway.BoundedJoin(**settings), cut(TABLE))),
    ):
        assert sorted(tuple("" if row is None else str(row) for row in pair) for pair in pairs) == expected


def test_two_tables_are_merged_and_carry_their_columns():
    frame = TABLE.to_pandas()
    frame = frame.assign(
        time=pandas.to_datetime(frame["time"], unit="s", utc=True).dt.as_unit("us"),
        id=range(len(frame)),
        flag=frame["time"] % 3 == 0,
        price=frame["time"].where(frame["time"] % 5 > 0) / 4,
        label=frame["key"].astype("category"),
    )
    left, right = (frame[frame["side"] == side].reset_index(drop=True) for side in ("left", "right"))
    join = spillway.BoundedJoin(
        between=("0s", "30s"), memory=1000, carry=["id", "flag", "price", "label"], right_carry=["id", "time"]
    )
    stretches = frame["time"].dt.floor("7min").unique()
    parts = [[own[own["time"].dt.floor("7min") == stretch] for own in (left, right)] for stretch in stretches]
    found = pandas.concat([join.push_batch(one, polars.from_pandas(other)).to_pandas() for one, other in parts])
    expected = (
        left.add_prefix("left_")
        .reset_index(names="left")
        .merge(right.add_prefix("right_").reset_index(names="right"), left_on="left_key", right_on="right_key")
    )
    expected = expected[(expected["right_time"] - expected["left_time"]).dt.total_seconds().between(0, 30)]
    expected = expected[found.columns].astype({"left_label": str})
    assert len(found) > 1000
    pandas.testing.assert_frame_equal(
        *(own.sort_values(["left", "right"], ignore_index=True) for own in (found, expected))
    )


def test_keys_keep_their_identity_while_others_come_and_go():
    count = 400_000
    keys = numpy.arange(count)
    sides = numpy.zeros(count, int)
    answered = numpy.arange(60_000, count, 7)
    keys[answered], sides[answered] = answered - 50_000, 1
    trace = pyarrow.table({"time": numpy.arange(count), "side": sides, "key": keys})
    found = pairs_in(
        by_batch(spillway.BoundedJoin(between=(0, 50_000), memory=60_000, policy="prob"), trace.to_batches(9000))
    )
    assert found == [(row - 50_000, row) for row in answered if sides[row - 50_000] == 0]


def test_memory_stays_bounded_under_ever_new_keys():
    script = """
import resource, numpy, pyarrow, spillway
join = spillway.BoundedJoin(window=10**9, memory=100, policy="fifo", carry="key")
def feed(batches):
    for first in batches:
        rows = numpy.arange(first * 20_000, (first + 1) * 20_000)
        join.push_batch(pyarrow.table({"time": rows, "key": rows, "side": rows % 2}))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = feed(range(50))
print(feed(range(50, 300)) - before)
"""
    assert int(python(script).stdout) < 10_000  # kB, after five million further keys


def test_payloads_are_let_go_with_their_tuples():
    class Payload:
        pass

    join = spillway.BoundedJoin(between=(0, 100), memory=5, policy="fifo")
    alive = weakref.WeakSet()
    for time in range(50):
        for push in (join.push_left, join.push_right):
            alive.add(payload := Payload())
            push(time, time % 3 or None, payload)
    del payload
    gc.collect()
    assert len(alive) == join.size == 5
    join.memory = 2
    assert len(alive) == join.size == join.memory == 2
    join.finish()
    assert len(alive) == 0 and join.counts["peak_memory"] == 5


def test_an_event_may_have_any_kind_of_time_or_key():
    join = spillway.BoundedJoin(
        between=(datetime.timedelta(0), datetime.timedelta(seconds=1)), memory=9, zone="Asia/Tokyo"
    )
    join.push_left(datetime.datetime(2024, 1, 1, 9), (7, "é"), "order")
    times = [1704067200, 1704067200.25, "2024-01-01T00:00:00.5Z", pandas.Timestamp("2024-01-01 00:00:01", tz="UTC")]
    for time in times:
        assert join.push_right(time, (numpy.float64(7), "é"), time) == [("order", time)]
    assert join.push_right(numpy.datetime64("2024-01-01T09:00:01.000000001"), ("7", "é")) == []
    assert join.push_right(1704067200, (7, "é")) == [] and join.counts["late"] == 1


def test_weights_reach_the_policy():
    join = spillway.BoundedJoin(between=(0, 9), memory=1, policy="importance", weight="w")
    join.push_right(0, "a")
    for time, weight in enumerate([1, 50, 2], 1):
        join.push_left(time, "a", weight, weight=weight)
    assert join.push_right(5, "a") == [(50, None)]


def test_a_refused_batch_changes_nothing():
    join = spillway.BoundedJoin(between=(-9, 30), memory=7, policy="fifo", carry="time")
    first = join.push_batch(TABLE[:3000])
    bad = table_of([*ROWS[3000:5999], (6000, "middle", "k")])
    with pytest.raises(spillway.Error, match=r"row 2999 \(from 0\), column 'side': 'middle' is not a side"):
        join.push_batch(bad)
    with pytest.raises(spillway.Error, match="`carry`: column 'time' has another type than in an earlier batch"):
        join.push_batch(TABLE[3000:].set_column(0, "time", TABLE["time"][3000:].cast(pyarrow.int32())))
    with pytest.raises(spillway.Error, match="has no unit, so times must be whole numbers"):
        join.push_batch(table_of([(9000.5, "left", "k")]))
    with pytest.raises(spillway.Error, match="either events or batches"):
        join.push_left(1, "a")
    assert pairs_in([*first, *join.push_batch(TABLE[3000:])]) == plain_join(ROWS, -9, 30, 7)


def test_a_batch_is_sorted_and_earlier_rows_are_late():
    join = spillway.BoundedJoin(between=(0, 9), memory=9)
    with pytest.warns(spillway.Note, match="not in time order"):
        assert pairs_in(join.push_batch(table_of([(5, "right", "a"), (3, "left", "a")]))) == [(1, 0)]
    with pytest.warns(spillway.Note, match="late"):
        assert pairs_in(join.push_batch(table_of([(4, "right", "a"), (6, "right", "a")]))) == [(1, 3)]


@pytest.mark.filterwarnings("ignore::spillway.Note")
@pytest.mark.parametrize("policy, value", [("balanced", "temp"), ("stratified", "temp"), ("balanced", "temp,humid")])
def test_the_sampler_keeps_the_filters_rows(policy, value):
    flags = ("--value", value, "--group", "origin", "--every", "1d", "--load", 8, "--policy", policy)
    expected = pandas.read_csv(io.StringIO(program("shed", "aggregate", WEATHER, *flags)), float_precision="round_trip")
    weather = read_csv(WEATHER)
    settings = {"value": value.split(","), "group": "origin", "every": "1d", "policy": policy}
    sampler = spillway.StreamSampler(rate=1 / 8, carry=["origin"], **settings)
    kept = [
        (part["time"][row["row"]].as_py(), row["origin"], row["weight"])
        for part in cut(weather)
        for row in sampler.offer_batch(part)
    ]
    times = pandas.to_datetime(expected["time"])
    assert kept == list(zip(times, expected["origin"], expected["weight"], strict=True))
    sampler = spillway.StreamSampler(load=8, **settings)
    weights = [
        sampler.offer(row["time"], row["origin"], [row[name] for name in settings["value"]])
        for row in weather.to_pylist()
    ]
    assert [weight for weight in weights if weight] == list(expected["weight"])


def test_the_sampler_follows_its_rate_and_forgets():
    sampler = spillway.StreamSampler(rate=0.5, policy="systematic", prior_weight="w")
    assert sum(sampler.offer(time, time % 2, 1.0, w=3) for time in range(400)) == 1200
    sampler.rate = 0.25
    assert {sampler.offer(time, 1, 1.0, w=1) for time in range(400, 500)} == {0, 4}
    sampler.forget(1)
    sampler.forget("never seen")
    assert sampler.groups == 1 and sampler.offer(500, 0, None, w=1) == 0


def test_a_sampler_may_rank_by_stated_quality():
    sensors = spillway.generate("sensors", days=2)
    settings = {"accuracy": "accuracy", "confidence": "confidence", "group": "site", "every": "1d", "policy": "max-dq"}
    with pytest.raises(spillway.Error, match="give `confidence` and `completeness`"):
        spillway.StreamSampler(rate=0.2, **settings)
    kept = spillway.StreamSampler(rate=0.2, completeness=1, carry="accuracy", **settings).offer_batch(sensors)
    assert numpy.mean(kept["accuracy"]) < numpy.mean(sensors["accuracy"])


@pytest.mark.filterwarnings("ignore::spillway.Note")
def test_the_hour_that_the_clocks_repeat_is_followed_across_calls():
    times = pandas.date_range("2020-10-24 23:00", periods=24, freq="10min", tz="UTC").tz_convert("Europe/Oslo")
    frame = pandas.DataFrame({"time": times.tz_localize(None), "side": ["left", "right"] * 12, "key": "a"})
    settings = {"between": ("0s", "10m"), "memory": 9, "zone": "Europe/Oslo"}
    expected = [(row, row + 1) for row in range(0, 24, 2)]
    assert by_event(spillway.BoundedJoin(**settings), list(frame.itertuples(index=False))) == expected
    for size in (1, 6):
        assert (
            pairs_in(by_batch(spillway.BoundedJoin(**settings), [frame[at : at + size] for at in range(0, 24, size)]))
            == expected
        )


def test_equal_numbers_are_one_key_and_nan_is_none():
    join = spillway.BoundedJoin(between=(0, 9), memory=9)
    for key in (7, numpy.float32("nan"), numpy.datetime64("NaT", "s"), pandas.NA):
        join.push_left(0, key, key)
    assert join.size == 1 and join.push_right(1, numpy.float32(7)) == [(7, None)]


def test_results_keep_their_whole_numbers_and_can_be_pickled():
    join = spillway.BoundedJoin(between=(0, 9), memory=9, outer="left", carry="id")
    join.push_batch(pandas.DataFrame({"time": [0], "side": "left", "key": "z", "id": None}))
    rows = pandas.DataFrame({"time": [1, 2], "side": ["left", "right"], "key": "a", "id": 2**53 + 1})
    frame = pickle.loads(pickle.dumps(join.push_batch(rows, last=True))).to_pandas()
    assert frame["right_id"].tolist() == [2**53 + 1, pandas.NA] and frame["left"].tolist() == [1, 0]
    with pytest.raises(spillway.Error, match="stream has ended"):
        join.push_batch(rows)


def test_a_payload_may_refer_to_its_join():
    class Owner:
        pass

    owner = Owner()
    owner.join = spillway.BoundedJoin(between=(0, 9), memory=9)
    owner.join.push_left(0, "a", owner)
    watch = weakref.ref(owner)
    del owner
    gc.collect()
    assert watch() is None
