import pytest
from support import ROOT, events, program, program_json, table_of

import spillway

SWEEP = ROOT / "results/das-skew"


def test_summarize_gives_the_programs_tables():
    found = spillway.summarize(SWEEP, baseline="random", measure="of_optimum")
    flags = ("--baseline", "random", "--measure", "of_optimum")
    expected = program_json("summarize", SWEEP, *flags)
    assert (list(found.cells), list(found.policies)) == (expected["cells"], expected["policies"])
    assert found.cells.to_pandas()["mean"].tolist() == [cell["mean"] for cell in expected["cells"]]
    latex = spillway.summarize(spillway.load(SWEEP), baseline="random", measure="of_optimum", format="latex")
    assert f"{latex}\n" == program("summarize", SWEEP, *flags, "--format", "latex")


def test_results_in_memory_are_traces_by_their_names(tmp_path):
    settings = {"window": 30, "memory": ["10%", "50%"], "policies": ["fifo", "random"], "seeds": 3}
    results = {name: spillway.compare_join(table_of(events(900, seed=len(name))), **settings) for name in ("a", "bb")}
    cells = spillway.summarize(results).cells
    assert cells["experiment"] == ["a"] * 4 + ["bb"] * 4 and set(cells["seeds"]) == {3}
    assert cells[-1]["mean"] == pytest.approx(results["bb"].runs[-1]["recall"])
    assert len(set(spillway.summarize(*results.values()).cells["experiment"])) == 2
    spillway.plot(results, measure="of_optimum", out=tmp_path / "figure.svg")
    assert ">bb<" in (tmp_path / "figure.svg").read_text()
    with pytest.raises(spillway.Error, match="as in `out` figure.pdf"):
        spillway.plot(results)
