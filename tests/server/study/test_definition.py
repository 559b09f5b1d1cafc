"""A study's file, its drawn tasks, and that it cannot change under its data."""

import re
import shutil
from pathlib import Path

import pytest
from scripted_participant import ScriptedParticipant

from shelftalk.app import open_catalog
from shelftalk.app.studies import read_study
from shelftalk.cli import main
from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.evaluation.study.definition import Draw
from shelftalk.evaluation.study.tasks import tasks_for_people


def test_drawn_tasks_differ_repeat_and_name_no_title():
    films = open_catalog()
    tasks = tasks_for_people(films, Draw())
    assert tasks == tasks_for_people(films, Draw()) != tasks_for_people(films, Draw(seed=1))
    assert len({task.targets for task in tasks}) == 10
    for task in tasks:
        assert 1 <= len(task.targets) <= 10
        assert not any(films.titles[films.row(item)] in task.in_full for item in task.targets)


def test_every_item_that_fits_a_drawn_task_solves_it(small_shop):
    with pytest.warns(ShelftalkWarning, match="different tasks, not 50"):
        tasks = tasks_for_people(open_catalog(small_shop), Draw(count=50))
    assert {task.details: task.targets for task in tasks}["Category: Coats",] == ("A1", "A4")


def test_a_drawn_task_that_would_name_its_target_is_passed_over():
    kinds = {"Zorblax": "Zorblax", "Plain Pot": "Garden", "Big Rake": "Garden", "Mug": "Kitchen"}
    rows = [
        {"title": f"{title} {n}" if n else title, "category": kind}
        for title, kind in kinds.items()
        for n in range(6)
    ]
    with pytest.warns(ShelftalkWarning):
        tasks = tasks_for_people(open_catalog(rows), Draw(count=3))
    assert sorted(task.details for task in tasks) == [("Category: Garden",), ("Category: Kitchen",)]


def test_written_tasks_are_checked_against_the_catalogue(study_client):
    with pytest.raises(ShelftalkError, match="Task 1 has the target '7'"):
        study_client(tasks='[[tasks]]\ntext = "Find a coat."\ntargets = [7]')
    with pytest.warns(ShelftalkWarning, match="gives away its target 'Silk Dress'"):
        study_client(tasks='[[tasks]]\ntext = "Find the Silk Dress."\ntargets = ["A3"]')


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ('titel = "x"', "Did you mean 'title'"),
        ("title = ", "not TOML"),
        ("format = 2", "format"),
        ("[draw]\ncount = 3", "both"),
        ("questions = []", "questions"),
        ('questions = [{id = "a", text = "A?"}, {id = "a", text = "B?"}]', "the id 'a'"),
        ('questions = [{id = "found", text = "A?", kind = "scale"}]', "must be yes_no"),
    ],
)
def test_a_faulty_file_is_refused(study_file, lines, complaint):
    with pytest.raises(ShelftalkError, match=complaint):
        read_study(study_file(lines))


def test_the_example_in_the_manual_is_a_study(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/reference/studies.md").read_text("utf-8")
    (tmp_path / "study.toml").write_text(re.search("```toml\n(.*?)```", manual, re.S)[1], "utf-8")
    assert read_study(tmp_path / "study.toml").tasks


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--study"], "two or more"),
        (["--study", "--method", "greedy", "--method", "greedy"], "two or more"),
        (["--method", "greedy", "--method", "dreams", "--study", "no.toml"], "Cannot open"),
    ],
)
def test_the_command_refuses_before_it_serves(arguments, complaint, tmp_path, capsys):
    assert main(["serve", "--db", str(tmp_path / "a.db"), "--port", "0", *arguments]) == 2
    assert complaint in capsys.readouterr().err


def test_a_study_may_change_only_until_someone_joins(study_client, small_shop, tmp_path):
    outdated, client = study_client('consent = "Old."'), study_client()
    assert outdated.post("/api/study/participants").status_code == 503
    ScriptedParticipant(client)

    edited = tmp_path / "shop.csv"
    shutil.copy(small_shop, edited)
    edited.write_text(edited.read_text("utf-8").replace("120", "125"), "utf-8")
    for change, complaint in [
        ({"lines": 'consent = "New."'}, 'consent was .* and is now "New."'),
        ({"tasks": '[[tasks]]\ntext = "Find a hat."'}, r"tasks\.1\.text"),
        ({"methods": ("dreams", "greedy")}, "are now dreams, greedy"),
        ({"options": {"dreams.list_size": 2}}, "list_size was 3 and is now 2"),
        ({"seed": 1}, "seed was 0"),
        ({"catalog": str(edited)}, "catalogue has changed"),
    ]:
        with pytest.raises(ShelftalkError, match=complaint):
            study_client(**change)
    assert ScriptedParticipant(study_client('name = "second"\nconsent = "New."')).id


def test_a_study_with_participants_refuses_edited_code(study_client, monkeypatch):
    ScriptedParticipant(study_client())
    study_client()
    monkeypatch.setattr("shelftalk.app.recipe.code_version", lambda *_: "edited")
    with pytest.raises(ShelftalkError, match="the code of dreams has changed"):
        study_client()


def test_an_edited_catalogue_is_not_picked_up_during_a_study(study_client, monkeypatch):
    def refuse(*_):
        raise AssertionError("The catalogue is being watched.")

    monkeypatch.setattr("shelftalk.server.upkeep.Reloader", refuse)
    assert study_client(watch_seconds=1).get("/api/study").status_code == 200
