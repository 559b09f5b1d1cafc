import json
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_wheel_chats_in_a_clean_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    programs = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run([programs / "pip", "wheel", "--quiet", "--no-deps", CHECKOUT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    constraints = CHECKOUT / "constraints.txt"
    subprocess.run([programs / "pip", "install", "--quiet", "-c", constraints, wheel], check=True)

    chat = subprocess.run(
        [programs / "shelftalk", "chat", "--json"],
        input=b"show me a 90s comedy\n",
        stdout=subprocess.PIPE,
        check=True,
    )

    years = [item["fields"]["year"] for item in json.loads(chat.stdout)["items"]]
    assert years and all(1990 <= year <= 1999 for year in years)
    assert subprocess.run([programs / "python", "-c", "import torch"]).returncode != 0
