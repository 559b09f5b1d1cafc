"""From scripted participants to the report. The expected figures follow from the script."""

import json

import pytest
from scripted_participant import ScriptedParticipant
from scripted_server import prompt_of

from shelftalk.cli import main
from shelftalk.evaluation.report import build_document
from shelftalk.evaluation.report.document import Note, Number, Table, Transcripts
from shelftalk.evaluation.runs import open_run

WEDDING = '[[tasks]]\ntext = "Find something smart to wear at a wedding."\ntargets = ["A3"]'
LISTER = "in_order:InOrder"


@pytest.fixture
def held(study_client):
    """Six finish, one stops after `dreams` and one withdraws. Only `dreams` finds the dress."""
    client = study_client(tasks=WEDDING)
    people = [ScriptedParticipant(client) for _ in range(8)]
    for number, person in enumerate(people):
        for position in (1,) if number == 6 else (1, 2):
            understood = (number + position) % 2 == 1
            person.complete(
                position,
                "a dress over 100" if number else "<script>alert(1)</script> a dress over 100",
                found=understood or number == 0,
                satisfaction=6 - position,
                comment="<b>fine</b>",
            )
    people[7].withdraw()
    return people


@pytest.fixture
def export(tmp_path):
    def run(*flags, out="out"):
        database, folder = str(tmp_path / "app.db"), str(tmp_path / out)
        return main(["conversations", "study", "--db", database, "--out", folder, *flags])

    return run


def blocks(folder, kind):
    return [one for one in build_document([open_run(folder)]).blocks() if isinstance(one, kind)]


def tables(folder):
    """By title, row and column."""
    return {
        table.title: {
            row.name: {
                column: cell.value if isinstance(cell, Number) else cell
                for column, cell in zip(table.columns[1:], row.cells, strict=True)
            }
            for row in table.rows
        }
        for table in blocks(folder, Table)
    }


def test_the_report_gives_what_the_script_did(held, export, tmp_path, capsys):
    assert export() == 0
    assert "6 finished, 1 unfinished, 1 withdrawn" in capsys.readouterr().out
    found = tables(tmp_path / "out")

    success = found["Success"]
    assert [success["dreams"][key] for key in ("n", "SR by ids", "SR as said")] == [7, 1, 1]
    assert [success[LISTER][key] for key in ("n", "SR by ids", "SR as said")] == [6, 0, 1 / 6]
    assert found["Answers"][LISTER]["Satisfaction"] == 4.5
    paired = found["Paired tests against dreams"]
    assert (paired["SR by ids"]["Pairs"], paired["SR by ids"]["Difference"]) == (6, -1)
    # Two of the 64 ways to flip six signs are as extreme, and there are five tests.
    assert paired["SR by ids"]["p"] == pytest.approx(5 * 2 / 64, abs=0.03)
    later = found["Later conversations against the first"]
    assert (later["Satisfaction"]["Difference"], later["SR by ids"]["Difference"]) == (-1, 0)

    agreement = found["Between participants"]
    assert agreement["SR by ids"]["Krippendorff's alpha"] == 1
    assert agreement["SR as said"]["Krippendorff's alpha"] == pytest.approx(0.7)
    assert agreement["SR as said"]["Even units"] == "2 of 6"
    assert agreement["SR as said"]["Fleiss' kappa"] == pytest.approx(23 / 35)
    assert agreement["Ignored feedback"]["Krippendorff's alpha"] is None
    assert [row["Participants"] for row in found["Participants"].values()] == [8, 6, 1, 1, 0]
    assert list(found["Balance and dropouts"]["dreams"].values()) == [4, 3, 0]
    assert list(found["Balance and dropouts"][LISTER].values()) == [3, 3, 1]
    assert [len(one.shown) for one in blocks(tmp_path / "out", Transcripts)] == [7, 6]
    notes = " ".join(note.text for note in blocks(tmp_path / "out", Note))
    assert "not measured" in notes
    assert "--judge-llm MODEL" in notes

    for ending in ("html", "md", "tex", "csv"):
        assert main(["report", str(tmp_path / "out"), "--out", str(tmp_path / f"r.{ending}")]) == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "<b>fine" not in page
    assert held[0].id not in (tmp_path / "out" / "study.json").read_text("utf-8")


def test_the_judge_is_set_against_the_people(held, export, tmp_path, scripted_llm):
    def judge(request):
        prompt = prompt_of(request)
        errors = {"ignored_feedback": False, "missed_despite_knowing": True}
        verdict = {"evidence": "", "found": "Silk Dress" in prompt, **errors}
        return "no verdict" if "alert(1)" in prompt else verdict

    scripted_llm.reply_with(judge)
    assert export("--judge-llm", "judge", "--judge-base-url", scripted_llm.url) == 0
    found = tables(tmp_path / "out")["The judge and people"]
    assert found["Found"] == pytest.approx(
        {"n": 11, "People: yes": 6 / 11, "Judge: yes": 6 / 11}
        | dict.fromkeys(("Same", "Alpha", "Spearman", "Macro-F1"), 1)
    )
    assert found["Missed despite knowing"]["Same"] == 0
    prompts = " ".join(map(prompt_of, scripted_llm.requests))
    assert "wear at a wedding" in prompts
    assert not any(secret in prompts for secret in ("dreams", "InOrder", "fine</b>"))


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_the_export(held, export, tmp_path, exists):
    if exists:
        (tmp_path / "out").mkdir(0o755)
    export()
    paths = [tmp_path / "out", *(tmp_path / "out").rglob("*")]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o700, 0o600}


@pytest.mark.parametrize("locked", [True, False])
def test_a_judge_that_cannot_be_used_leaves_no_folder(held, export, tmp_path, scripted_llm, locked):
    scripted_llm.reply_with(scripted_llm.error(401) if locked else "no verdict")
    assert export("--judge-llm", "locked", "--judge-base-url", scripted_llm.url) == 2
    assert not (tmp_path / "out").exists()


def test_naming_a_target_before_it_is_shown_is_counted(study_client, export, tmp_path):
    person = ScriptedParticipant(study_client(tasks=WEDDING))
    person.say(1, "a dress over 100")
    person.complete(1, "I will take the Silk Dress")
    person.complete(2, "I want the Silk Dress")
    export()
    assert [row["Leaks"] for row in tables(tmp_path / "out")["Success"].values()] == [0, 1]


def test_a_study_that_has_hardly_begun_can_be_reported(
    study_client, export, tmp_path, scripted_llm
):
    client = study_client(
        'questions = [{id = "why", kind = "text", text = "Why?"}]', "[[tasks]]\ntext = 'Browse.'"
    )
    export(out="empty")
    person = ScriptedParticipant(client)
    person.say(1, "", events=[{"kind": "mark", "item": {"id": "A1"}, "verdict": "liked"}])
    client.put(f"{person.path}/conversations/1/rating", json={"answers": {}})
    export(out="one")
    assert export("--judge-llm", "judge", "--judge-base-url", scripted_llm.url) == 2
    assert "no results" in blocks(tmp_path / "empty", Note)[0].text
    assert tables(tmp_path / "one")["Success"]["dreams"] == {"n": 1, "Turns": 1}
    (transcripts,) = blocks(tmp_path / "one", Transcripts)
    assert "Café Coat" in transcripts.shown[0].rounds[0].speeches[0].text
    assert main(["report", str(tmp_path / "empty"), str(tmp_path / "one")]) == 0


def test_mistakes_are_named_and_overwrite_nothing(study_client, export, tmp_path, capsys):
    study_client()
    (tmp_path / "out").mkdir()
    assert (export(), export()) == (0, 2)
    assert "already exists" in capsys.readouterr().err
    study_client('name = "second"')
    assert export(out="new") == 2
    assert "default, second" in capsys.readouterr().err
    assert export("--name", "second", out="new") == 0

    file = tmp_path / "new" / "study.json"
    for text, complaint in [(json.dumps({"format": 2}), "Upgrade"), ("{", "Cannot read")]:
        file.write_text(text, "utf-8")
        assert main(["report", str(tmp_path / "new")]) == 2
        assert complaint in capsys.readouterr().err
