import pytest

from shelftalk.progress import progress


@pytest.mark.parametrize(
    ("seconds", "reported"),
    [
        ([1, 2, 4], []),
        ([4, 5, 6], [2]),
        ([6, 15, 16, 25, 40], [1, 3, 5]),
    ],
)
def test_without_a_terminal_only_slow_work_is_reported(seconds, reported, monkeypatch, capsys):
    monkeypatch.setattr("shelftalk.progress.monotonic", iter([0, *seconds]).__next__)
    with progress("Work", 9) as advance:
        for _ in seconds:
            advance(1)
    assert capsys.readouterr() == ("", "".join(f"Work: {done} of 9\n" for done in reported))
