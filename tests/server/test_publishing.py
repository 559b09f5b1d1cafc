"""What visitors get of a catalogue, and of a model that was trained on it."""

import json
import shlex
import shutil

import pytest

from shelftalk.app.models.saved_catalog import open_saved_catalog, save_catalog
from shelftalk.catalog import read_catalog
from shelftalk.cli import main
from shelftalk.errors import ShelftalkWarning

pytestmark = pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")

NAMES = ["Alder", "Birch", "Cedar", "Dune", "Ember", "Fern"]


@pytest.fixture
def shop(tmp_path):
    rows = (
        f"S{n},{name} Tent,red,{('nylon', 'canvas')[n % 2]},{10 + n},{('Zorbex', 'Quillon')[n % 2]}"
        for n, name in enumerate(NAMES)
    )
    path = tmp_path / "shop.csv"
    path.write_text("\n".join(["sku,name,colour,material,price,bought from", *rows, ""]))
    return path


def shown(server, text="a red tent"):
    path = f"/api/conversations/{server.client.post('/api/conversations').json()['id']}/messages"
    reply = server.client.post(path, json={"text": text}).json()
    return json.dumps([reply, server.client.get("/api/catalog").json()]).lower()


def test_a_column_is_kept_back_until_the_printed_command_is_run(app_client, shop):
    settings = shop.with_name("shop.shelftalk.toml")
    settings.write_text('# Mine.\n[labels]\ncolour = "shade"\n')
    with pytest.warns(ShelftalkWarning, match="'bought from'") as caught:
        server = app_client(catalog=str(shop))
    assert "nylon" in shown(server) and "zorbex" not in shown(server)
    assert "bought from" not in shown(server, "a tent from Quillon")
    (note,) = (str(warning.message) for warning in caught if "--publish" in str(warning.message))
    assert main(shlex.split(note.partition(": shelftalk ")[2])) == 0
    assert "zorbex" in shown(app_client(catalog=str(shop)))
    assert "# Mine." in settings.read_text() and "shade" in settings.read_text()


def test_written_settings_publish_nothing(app_client, shop):
    assert main(["inspect", str(shop), "--write-settings"]) == 0
    assert "zorbex" not in shown(app_client(catalog=str(shop)))


def test_a_sum_goes_with_its_withheld_part(shop, tmp_path):
    rows = (f"{name} Soup,{10 + n} min,{20 + 3 * n} min\n" for n, name in enumerate(NAMES))
    shop.write_text("name,trial prep time,cook time\n" + "".join(rows))
    save_catalog(read_catalog(shop), tmp_path / "saved")
    for catalog in (read_catalog(shop), open_saved_catalog(tmp_path / "saved", str(tmp_path))):
        assert "total time" in catalog.numbers
        assert [*catalog.published().numbers] == ["cook time"]


def test_a_key_tells_nothing_of_a_withheld_column(shop):
    before = read_catalog(shop).ref(0)
    shop.write_text(shop.read_text().replace("Zorbex", "Acme"))
    assert read_catalog(shop).ref(0) == before


def test_only_a_column_that_is_in_use_can_be_published(shop, capsys):
    shop.write_text("name,price,supplier\nHat,5,Acme\n")
    for name, cause in (("supplier", "give it a role"), ("maker", "does not have")):
        assert main(["inspect", str(shop), "--publish", name]) == 2
        assert cause in capsys.readouterr().err
    assert not shop.with_name("shop.shelftalk.toml").exists()


@pytest.mark.parametrize("way", ["export", "copy", "link", "flag"])
def test_settings_travel_into_a_model(app_client, shop, tmp_path, way):
    settings, folder = shop.with_name("shop.shelftalk.toml"), tmp_path / "log"
    settings.write_text('roles = { material = "ignored" }')
    folder.mkdir()
    log, flags = folder / "dialogues.jsonl", []
    if way == "link":
        (folder / "catalog.csv").symlink_to(shop)
    else:
        shutil.copy(shop, folder / "catalog.csv")
    if way == "export":
        shown(app_client(catalog=str(shop)))
        export = ["conversations", "export", str(shop), "--db", str(tmp_path / "app.db")]
        assert main([*export, "--out", str(log)]) == 0
    elif way == "copy":
        shutil.copy(settings, folder)
    elif way == "flag":
        flags = ["--settings", str(settings)]
    with log.open("w") as file:
        for n in range(30):
            speakers = enumerate(("user", "system"))
            turns = [{"speaker": who, "items": [f"S{(n + at) % 6}"]} for at, who in speakers]
            print(json.dumps({"id": n, "turns": turns}), file=file)
    model = tmp_path / "model"
    assert main(["train", "ease", str(folder), "--out", str(model), "--encoder=none", *flags]) == 0
    assert not any(b"nylon" in file.read_bytes() for file in model.rglob("*.*"))
    served = shown(app_client(catalog=None, methods=(str(model),)))
    assert "tent" in served and "zorbex" not in served and "quillon" not in served
