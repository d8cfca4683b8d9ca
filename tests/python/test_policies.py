import dataclasses
import subprocess
import sys
import traceback

import pytest
from support import ROOT, events, plain_join, table_of

import spillway

ROWS = events(3000)
TABLE = table_of(ROWS)
JOIN = {"between": (-9, 30), "memory": 7}
pytestmark = pytest.mark.filterwarnings("ignore::spillway.Note")


class Oldest(spillway.Policy):
    def victim(self, held):
        return held[0]


class LeastMatched(spillway.Policy):
    """As docs/examples/plugins/least_matched.cpp."""

    def __init__(self, among=8):
        self.among = among

    def admitted(self, tuple):
        tuple.matches = 0

    def matched(self, tuple):
        tuple.matches += 1

    def victim(self, held):
        side = [own for own in held if own.side == held[0].side]
        return min(side[: self.among], key=lambda own: own.matches)


class Coin(spillway.Sampler):
    def offer(self, reading):
        return 1 / self.rate if self.random.random() < self.rate else 0


def results_by_policy(*policies, **settings):
    runs = spillway.compare_join(TABLE, **{**JOIN, **settings}, policies=policies).runs
    return dict(zip(runs["policy"], runs["results"], strict=True))


@pytest.mark.parametrize(
    "rules", [{}, {"split": "even", "step": "tick"}, {"partitions": 3}, {"match": "first"}], ids=str
)
def test_the_oldest_is_fifos_victim(rules):
    found = results_by_policy("fifo", Oldest, **rules)
    assert found["Oldest"] == found["fifo"] > 0


def test_a_policy_sees_keys_as_text():
    class LastKey(spillway.Policy):
        name = "last-key"

        def victim(self, held):
            return max(held, key=lambda own: own.key)

    expected = plain_join(ROWS, -9, 30, 7, lambda held: max(held, key=lambda row: ROWS[row][2]))
    assert results_by_policy(LastKey) == {"last-key": len(expected)}
    pairs = spillway.BoundedJoin(**JOIN, policy=LastKey).push_batch(TABLE)
    assert list(zip(pairs["left"], pairs["right"], strict=True)) == expected


def test_it_equals_its_compiled_twin_built_on_the_wheels_headers(tmp_path):
    source = ROOT / "docs/examples/plugins/least_matched.cpp"
    subprocess.run(
        ["c++", "-std=c++20", "-shared", "-fPIC", f"-I{sys.prefix}/include", source, "-o", tmp_path / "own.so"],
        check=True,
    )
    given = LeastMatched(among=3)
    found = results_by_policy("fifo", "least-matched:among=3", given, plugin=tmp_path / "own.so", seeds=3)
    assert found["LeastMatched"] == found["least-matched:among=3"] != found["fifo"]
    assert vars(given) == {"among": 3}


def test_the_hooks_and_the_view_tell_what_is_held():
    class Mirror(Oldest):
        def start(self):
            assert (self.memory, self.between) == (7, (-9, 30))
            self.held, self.shed = [], 0

        def observe(self, arrival):
            assert (arrival.time, arrival.side, arrival.key) == ROWS[arrival.number]

        def admitted(self, tuple):
            self.held.append(tuple)

        def leaving(self, tuple, shed):
            self.held.remove(tuple)
            shed_counts.append(shed)

        def victim(self, held):
            assert list(held) == self.held == list(reversed(held))[::-1] and held.now == held[-1].time
            part = slice(*(self.random.randrange(-10, 10) for _ in range(2)), self.random.choice([-3, -1, 1, 2]))
            assert held[part] == self.held[part] and [held[at] for at in range(-8, 8)] == self.held * 2
            views.append(held)
            return self.random.choice(held)

    views, shed_counts = [], []
    join = spillway.BoundedJoin(**JOIN, policy=Mirror)
    join.push_batch(TABLE)
    assert len(views) == sum(shed_counts) == join.counts["shed"] > 1000
    with pytest.raises(spillway.Error, match="only during victim"):
        len(views[0])


def test_its_time_is_marked_and_the_filter_is_not_advised():
    found = spillway.compare_join(TABLE, **JOIN, policies=[Oldest, "ttl:left=0:right=0"])
    assert found.runs["time_comparable"] == [False, None] and found.runs[0]["of_optimum"] > 0
    assert "the time is not comparable: Oldest" in str(found) and found.advice["command"] is None
    timed = spillway.bench_join(TABLE, **JOIN, policies=Oldest, repetitions=3, run_time="2ms")
    assert timed.runs[0]["time_comparable"] is False and timed.runs[0]["results"] == found.runs[0]["results"]


def test_its_exception_comes_back_with_its_traceback():
    class Broken(spillway.Policy):
        def victim(self, held):
            return {}[held[0].side]

    with pytest.raises(KeyError) as caught:
        results_by_policy("fifo", Broken, seeds=8)
    assert traceback.extract_tb(caught.tb)[-1].line == "return {}[held[0].side]"
    join = spillway.BoundedJoin(**JOIN, policy=Broken)
    with pytest.raises(KeyError):
        join.push_batch(TABLE)
    with pytest.raises(spillway.Error, match="stopped halfway"):
        join.push_batch(TABLE)


@pytest.mark.parametrize("choose", [lambda own, held: None, lambda own, held: 1, lambda own, held: own.gone or held[0]])
def test_a_wrong_victim_is_refused(choose):
    class Wrong(spillway.Policy):
        gone = None
        victim = choose

        def leaving(self, tuple, shed):
            self.gone = tuple

    with pytest.raises(spillway.Error, match=r"`policies` Wrong: victim\(\) gave"):
        results_by_policy(Wrong)


def test_a_policy_cannot_call_its_own_join():
    class Meddler(spillway.Policy):
        def victim(self, held):
            return join.push_left(99, "a")

    join = spillway.BoundedJoin(between=(0, 9), memory=0, policy=Meddler, step="tick")
    join.push_left(0, "a")
    with pytest.raises(spillway.Error, match="middle of another call"):
        join.push_left(1, "a")


def test_a_sampler_is_scored_as_a_built_in_one_and_repeats():
    class Alternate(spillway.Sampler):
        def offer(self, reading):
            assert reading.pane == reading.time // 1000 and reading.values == [reading.value] == [reading.time]
            return 2 if reading.group == "left" else 0

    settings = {"value": "time", "function": "count", "group": "side", "every": 1000, "load": 2}
    runs = spillway.compare_aggregate(TABLE, **settings, policies=[Coin, "uniform", Alternate], seeds=40).runs
    assert runs[0]["kept"] == pytest.approx(0.5, abs=0.01) and runs[0]["error"] == pytest.approx(
        runs[1]["error"], rel=0.2
    )
    assert (
        runs[2]["kept"] == pytest.approx(TABLE["side"].to_pylist().count("left") / len(ROWS))
        and runs[2]["missing"] == 0.5
    )
    assert spillway.compare_aggregate(TABLE, **settings, policies=Coin, seeds=40).runs[0]["error"] == runs[0]["error"]
    sampler = spillway.StreamSampler(rate=0.5, policy=Coin)
    sampler.rate = 0.1
    assert {sampler.offer(time, "a", 1) for time in range(200)} == {0, 10}


@pytest.mark.parametrize("weight", [True, 0.25, -1, float("nan"), "2"])
def test_a_wrong_weight_is_refused(weight):
    class Wrong(spillway.Sampler):
        def offer(self, reading):
            return weight

    with pytest.raises(spillway.Error, match=r"`policies` Wrong: offer\(\) gave"):
        spillway.compare_aggregate(TABLE, value="time", policies=Wrong)


@pytest.mark.parametrize(
    "policies, message",
    [
        ([Oldest, Oldest()], "the name 'Oldest' is taken"),
        ([type("fifo", (Oldest,), {})], "taken by a built-in policy"),
        ([type("a,b", (Oldest,), {})], "cannot name a policy"),
        ([spillway.Policy], "has no method victim"),
        ([Coin], "neither a name nor a spillway.Policy"),
        ([min], "neither a name nor"),
    ],
)
def test_what_is_no_policy_is_refused(policies, message):
    with pytest.raises(spillway.Error, match=message):
        results_by_policy(*policies)


def test_a_misspelt_hook_is_noted():
    class Careless(Oldest):
        def admited(self, tuple):
            pass

    with pytest.warns(spillway.Note, match=r"admited\(\), which is no hook.*nearest is admitted"):
        results_by_policy(Careless)


def test_a_frozen_dataclass_may_sample_what_is_held():
    @dataclasses.dataclass(frozen=True)
    class TwoChoices(spillway.Policy):
        choices: int

        def victim(self, held):
            return min(self.random.sample(held, self.choices), key=held.index)

    found = results_by_policy("fifo", TwoChoices(8))
    assert found["TwoChoices"] == found["fifo"]
