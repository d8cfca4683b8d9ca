import os
import re
import signal
import subprocess
import sys
import threading

import nbformat
import pandas
import pyarrow
import pytest
from support import ROOT, events, program, python, table_of

import spillway

TABLE = table_of(events(500))


def failing_reader():
    def batches():
        yield TABLE.to_batches()[0]
        raise OSError("the broker has gone")

    return pyarrow.RecordBatchReader.from_batches(TABLE.schema, batches())


@pytest.mark.parametrize(
    "traces, settings, message",
    [
        ([TABLE], {"memroy": 5}, r"compare_join\(\) has no argument 'memroy'; the nearest is 'memory'"),
        ([TABLE], {"memory": 0.1}, "`memory`: '0.1' is not a size"),
        ([TABLE], {"memory": []}, "`memory` is an empty list"),
        ([TABLE], {"memory": {"a": 1}}, "`memory` cannot be {'a': 1}"),
        ([TABLE], {"no_bound": "no"}, "`no_bound` is a switch"),
        ([TABLE], {"seed": True}, "`seed` cannot be True"),
        ([TABLE], {"seed": [1, 2]}, "`seed` is given 2 times"),
        ([TABLE], {"key": "a\0"}, "`key`.* holds a NUL"),
        ([TABLE], {"key": "\ud800"}, "`key`.* is not valid Unicode"),
        ([TABLE], {"key": "kye"}, "<table> has no column 'kye'; the nearest is 'key'.* with `key`"),
        ([TABLE], {"class_": "x"}, "with `class_`"),
        ([TABLE], {"right_key": "key"}, "`right_key` is for a second"),
        (
            [TABLE],
            {"weight": "key"},
            r"<table>: row 0 \(from 0\), column 'key': 'k\d+' is not a finite number.*`skip_bad`",
        ),
        ([TABLE], {"plugin": "absent.so"}, "`plugin` absent.so"),
        ([TABLE], {"threads": 0}, "`threads`"),
        ([TABLE[:0]], {}, "<table> has no events"),
        ([TABLE, pandas.DataFrame()], {}, "<table 2> has no events"),
        ([TABLE["key"]], {}, "<table> is a single column"),
        ([[TABLE, TABLE]], {}, "<table> is a list, and no table; give each by itself"),
        ([None], {}, "<table> is a NoneType"),
        (["absent.csv"], {}, "absent.csv"),
        ([""], {}, "is not a path"),
        ([failing_reader()], {}, "the broker has gone"),
        ([], {}, "takes LEFT RIGHT"),
    ],
)
def test_bad_input_raises_one_exception_that_names_the_cause(traces, settings, message):
    with pytest.raises(spillway.Error, match=message) as caught:
        spillway.compare_join(*traces, window=9, **settings)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: spillway.BoundedJoin(window=9), "give one `memory`"),
        (lambda: spillway.BoundedJoin(window=9, memory="5%"), "not known until the stream ends"),
        (lambda: spillway.BoundedJoin(window=9, memory=5, policy="prob-oracle"), "sees the future"),
        (lambda: spillway.BoundedJoin(window=9, memory=5, sides="a,b,c"), "two sides"),
        (lambda: spillway.BoundedJoin(window=9, memory=5).push_left(None, "a"), "`time`"),
        (lambda: spillway.BoundedJoin(window=9, memory=5).push_left(2**70, "a"), "does not fit in 64 bits"),
        (lambda: spillway.BoundedJoin(window=9, memory=5).push_left(1, "a", weight=-1), "`weight` must be"),
        (lambda: spillway.BoundedJoin(window=9, memory=5).push_batch(), "give one table"),
        (lambda: spillway.StreamSampler(rate=1, missing=-200).offer(time=0, group="a", value=-200), "only to batches"),
        (lambda: spillway.StreamSampler(), "`rate`"),
        (lambda: spillway.StreamSampler(rate=2), "`rate`"),
        (lambda: spillway.StreamSampler(rate=0.5, policy="deadband"), "corners of a series"),
        (lambda: spillway.StreamSampler(rate=0.5).offer(1, "a", float("inf")), "`value` must be"),
        (lambda: spillway.generate("zipff"), "the nearest is 'zipf'"),
        (lambda: spillway.load(ROOT / "README.md"), "not a result"),
    ],
)
def test_the_rest_refuses_likewise(call, message):
    with pytest.raises(spillway.Error, match=message):
        call()


def test_a_table_too_large_for_the_memory_leaves_the_interpreter_whole():
    script = """
import resource, spillway
resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
try: spillway.generate("zipf", events="10G", domain=1)
except (spillway.Error, MemoryError): print(len(spillway.generate("zipf", events=5)))
"""
    assert python(script).stdout == "5\n"


def test_notes_are_warnings_at_the_callers_line():
    with pytest.warns(spillway.Note, match="^<table>: not in time order") as caught:
        found = spillway.inspect(TABLE.take(list(range(499, -1, -1))), window=9)
    assert caught[0].filename == __file__ and len(caught) == len(found.notes)


# Each would run for hours. The first line comes once it has started.
ENDLESS = {
    "runs": 'spillway.compare_join(workload="zipf:events=1M", window=100_000, seeds=10_000, progress=True)',
    "bench": 'spillway.bench_join(workload="zipf", window=99, run_time="1h", progress=True)',
    "hook": 'spillway.compare_join(workload="zipf", window=99, policies=Stuck, progress=True)',
    "batch": 'spillway.BoundedJoin(window=99, memory=1, policy=Stuck).push_batch(spillway.generate("zipf"))',
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_call_and_the_interpreter_goes_on(name):
    script = f"""
import sys, spillway
class Stuck(spillway.Policy):
    def victim(self, held):
        print("stuck", file=sys.stderr, flush=True)
        while True: pass
try: {ENDLESS[name]}
except KeyboardInterrupt: print(len(spillway.generate("zipf", events=5)))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stderr.read(3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == b"5\n" and child.returncode == 0
        finally:
            child.kill()


def test_other_threads_run_during_a_call(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    found = []
    caller = threading.Thread(target=lambda: found.append(spillway.inspect(tmp_path / "pipe", window=9)))
    caller.start()
    # This could not be written if the call kept the lock while it waits.
    with open(tmp_path / "pipe", "w") as pipe:
        pipe.writelines(f"{line}\n" for line in ["time,side,key", *(f"{at},{at % 2},a" for at in range(50_000))])
    caller.join()
    assert found[0].input["events"] == 50_000


def test_the_public_names_are_few_and_documented():
    assert [name for name in dir(spillway) if name[0] != "_"] == [name for name in spillway.__all__ if name[0] != "_"]
    manual = (ROOT / "docs/python.md").read_text()
    for name in set(spillway.__all__) - {"__version__"}:
        assert getattr(spillway, name).__doc__ and re.search(rf"`(spillway\.)?{name}\b", manual), name
    assert "target_recall : R[,R]" in spillway.compare_join.__doc__
    assert program("--version") == f"spillway {spillway.__version__}\n"


def test_the_stubs_name_each_argument(tmp_path):
    (tmp_path / "user.py").write_text("""
import datetime, spillway
hour = datetime.timedelta(hours=1)
spillway.compare_join("a.csv", between=(-hour, "1h"), memory=[5, "10%"], no_bound=True).runs.to_pandas()
spillway.BoundedJoin(window=9, memory=5).push_left(1, "a")
spillway.compare_join("a.csv", memroy=5)
""")
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "user.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.findall(r"(\w+\.pyi?:\d+): error", checked.stdout) == ["user.py:6"], checked.stdout


def test_the_notebook_runs_and_its_charts_are_drawn_without_a_network(tmp_path):
    notebook = nbformat.read(ROOT / "docs/examples/own-policy.ipynb", as_version=4)
    script = "import sys, nbclient, nbformat\nbook = nbformat.read(sys.stdin, 4)\n"
    ran = python(
        script + "nbformat.write(nbclient.execute(book), sys.stdout)",
        input=nbformat.writes(notebook),
        cwd=ROOT / "docs/examples",
    )
    assert ran.returncode == 0, ran.stderr
    outputs = [output for cell in nbformat.reads(ran.stdout, 4).cells for output in cell.get("outputs", [])]
    shown = [html for output in outputs if "<iframe" in (html := output.get("data", {}).get("text/html", ""))][-1]
    assert "default-src &#x27;none&#x27;" in shown
    # Without the sandbox, the outer page can look inside.
    probe = """<script>onload = () => document.title =
        [...frames[0].document.querySelectorAll('figure')].map(own => own.textContent)</script>"""
    (tmp_path / "cell.html").write_text("<meta charset=utf-8>" + re.sub(' sandbox="[^"]*"', "", shown) + probe)
    quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    quiet += " --disable-component-update --disable-sync"
    browser = [
        "chromium",
        *quiet.split(),
        f"--user-data-dir={tmp_path}/profile",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    page = subprocess.run(
        [*browser, "--dump-dom", (tmp_path / "cell.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    drawn = re.search("<title>(.*?)</title>", page.stdout, re.DOTALL)[1]
    assert "Recall against memory" in drawn and "optimum" in drawn and "Popular" in drawn
