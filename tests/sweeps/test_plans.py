import math
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shelftalk.app.sweeping.plans import read_plan, shipped_plans
from shelftalk.app.sweeping.trials import trials_of

TRIALS = {
    "dreams-ablations": 5,
    "dreams-efficiency": 5,
    "dreams-llms": 4,
    "dreams-main": 30,
    "dreams-next-action": 3,
    "redial-backbones": 2,
    "redial-backbones-gpu": 12,
    "redial-models": 9,
    "redial-models-gpu": 9,
    "redial-own-protocols": 7,
    "reprompting-content-levels": 4,
    "reprompting-models": 7,
    "reprompting-nmf-error": 1,
    "reprompting-popularity-bias": 6,
    "reprompting-prompt-styles": 15,
}


def trials(source, **changes):
    return trials_of(read_plan(source, changes))


def test_each_shipped_plan_is_valid_and_has_the_rows_of_its_table():
    assert {name: len(trials(name)) for name in shipped_plans()} == TRIALS


def test_each_shipped_plan_is_on_the_page_of_papers():
    page = (Path(__file__).parents[2] / "docs" / "papers.md").read_text("utf-8")
    assert [name for name in shipped_plans() if f"`{name}`" not in page] == []


distinct = st.lists(st.integers(2, 99), min_size=1, max_size=3, unique=True)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(penalties=distinct, sizes=distinct, seeds=distinct)
def test_a_grid_has_each_combination_once_in_its_own_place(plan, penalties, sizes, seeds):
    grid = f'method = "ease"\npenalty = {penalties}\nmost_items = {sizes}\nseed = {seeds}'
    found = trials(plan(f"{grid}\n[[grid]]\n{grid}"))
    values = {(t.options["penalty"], t.options["most_items"], t.settings.seed) for t in found}
    count = math.prod(map(len, (penalties, sizes, seeds)))
    assert len(found) == len(values) == len({trial.place for trial in found}) == count


def test_flags_override_a_plan(plan):
    grid = plan('method = ["ease", "random"]\nsplit = "test"')
    ease, random = trials(grid, **{"split": "validation", "ease.penalty": 5})
    assert ease.settings.split == random.settings.split == "validation"
    assert (ease.options, random.options) == ({"penalty": 5}, {})


def test_paths_start_from_the_plan(plan, tmp_path, monkeypatch):
    grid = tmp_path / plan('method = "random"')
    monkeypatch.chdir("shop")
    assert [trial.settings.dataset for trial in trials(str(grid))] == [str(tmp_path / "shop")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_from_a_windows_editor_is_the_same(plan, encoding):
    path = Path(plan('method = "ease"\npenalty = [1, 2]'))
    clean = trials(path.name)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert trials(path.name) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[grid]\n", "not TOML"),
        ("", "must start with protocol"),
        ('format = 2\nprotocol = "replay"', "Upgrade shelftalk"),
        ('protocol = "replay"\ndataset = "shop"', "Put it under [settings]"),
        ('protocol = "replay"\n[grid]\nmethod = "ease"', "double brackets"),
        ('protocol = "replay"\n[[grid]]\nmethod = "ease"', "names no data set"),
        ('protocol = "replay"\n[[grid]]\ndataset = "shop"', "needs a method"),
        ('protocol = "replay"\nsettings.splitt = 1\ngrid = [{method = "ease"}]', "'split'"),
        ('protocol = "replay"\ngrid = [{method = "eas", dataset = "shop"}]', "ease"),
        ('protocol = "replay"\ngrid = [{method = "ease", dataset = "gone"}]', "Cannot read gone"),
        ('protocol = "replay"\ngrid = [{method = "ease", dataset = "shop", decy = 1}]', "'decay'"),
        ('protocol = "replay"\ngrid = [{method = "ease", dataset = "shop", seed = []}]', "empty"),
        ('protocol = "replay"\ngrid = [{method = "zero-shot", dataset = "shop"}]', "--llm"),
    ],
)
def test_a_faulty_plan_is_refused_before_anything_runs(plan, run, text, message):
    Path("plan.toml").write_text(text)
    status, out, err = run("sweep", "plan.toml", "--out", "out")
    assert (status, out) == (2, "")
    assert message in err
    assert not Path("out").exists()


def test_an_unknown_plan_lists_the_shipped_ones(run):
    status, _, err = run("sweep", "table-9", "--dry-run")
    assert status == 2 and "redial-models" in err
