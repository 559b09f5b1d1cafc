import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from tiny_neural import tiny
from toy_network import Toy, ToyConfig, ToyNetwork

import shelftalk
from shelftalk import ShelftalkError
from shelftalk.app import prepare, train
from shelftalk.app.config import configure
from shelftalk.dialogue import Recording, Training, Turn
from shelftalk.errors import ShelftalkWarning
from shelftalk.methods.neural.network import Verdict
from shelftalk.methods.neural.training import trainer
from shelftalk.retrieval import Index

TOY = "toy_network:Toy"


@pytest.fixture
def fit(planted):
    index = Index(planted.catalog, None)

    def fit(options=None, seed=0, training=None):
        toy = Toy(index, configure(ToyConfig, options or {}), seed)
        toy.fit(training or planted.training())
        return toy

    return fit


def same(one, other):
    pairs = zip(one.network.parameters(), other.network.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def count_steps(monkeypatch, stop_at=None):
    steps, loss = [], ToyNetwork.loss

    def counted(network, batch):
        steps.append(len(batch))
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        return loss(network, batch)

    monkeypatch.setattr(ToyNetwork, "loss", counted)
    return steps


def judge_by(monkeypatch, scores):
    """Gives the weights that each check saw."""
    seen = []

    def by_recall(network, lessons):
        def judge():
            seen.append(network.out.weight.clone())
            return Verdict(scores[len(seen) - 1], "anything")

        return judge

    monkeypatch.setattr("toy_network.by_recall", by_recall)
    return seen


def test_a_recipe_fills_what_the_options_leave_open():
    config = configure(ToyConfig, {"recipe": "paper", "first.epochs": 2})
    assert (config.first.epochs, config.first.batch) == (2, 5)
    assert configure(ToyConfig, {}).first.batch == 64
    with pytest.raises(ShelftalkError, match="'cpu' or 'paper'"):
        configure(ToyConfig, {"recipe": "gpu"})


def test_the_seed_decides_the_weights_and_leaves_the_callers_chance_alone(fit):
    before = torch.get_rng_state()
    assert same(fit(), fit())
    assert not same(fit(), fit(seed=1))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("stop_at", [2, 15, 30])
def test_a_resumed_run_repeats_no_step_and_ends_as_an_unbroken_one(fit, monkeypatch, stop_at):
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    steps = count_steps(monkeypatch, stop_at)
    with pytest.raises(KeyboardInterrupt):
        fit()
    resumed, taken = fit(), len(steps) - 1
    unbroken = fit()
    assert len(steps) - 1 == 2 * taken
    assert same(resumed, unbroken)
    assert resumed.notes == unbroken.notes


def test_other_options_or_a_damaged_checkpoint_start_afresh(fit, monkeypatch, isolated_cache):
    expected, other = fit(), fit({"first.rate": 0.01})
    count_steps(monkeypatch, stop_at=30)
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert same(fit({"first.rate": 0.01}), other)
    for file in isolated_cache.glob("checkpoints/*/0.safetensors"):
        file.write_bytes(file.read_bytes()[:100])
    with pytest.warns(ShelftalkWarning, match="damaged, so its stage starts again"):
        assert same(fit(), expected)


def test_the_best_check_is_kept_and_patience_ends_the_stage(fit, monkeypatch):
    seen = judge_by(monkeypatch, [1, 3, 2, 2, 9, 9])
    toy = fit({"first.checks": 6, "first.patience": 2, "second.epochs": 0})
    assert len(seen) == 4
    assert torch.equal(toy.network.out.weight.float(), seen[1])
    assert not torch.equal(seen[1], seen[3])


def test_a_stage_changes_only_its_own_parameters(fit):
    one, both = fit({"second.epochs": 0}).network, fit().network
    assert torch.equal(one.out.weight, both.out.weight)
    assert not torch.equal(one.out.bias, both.out.bias)


def test_steps_keep_within_their_bounds(fit, monkeypatch):
    steps = count_steps(monkeypatch)
    fit({"first.least_steps": 40, "second.most_steps": 3, "second.bfloat16": True})
    assert len(steps) == 43


def test_without_validation_the_notes_say_so(fit, planted):
    toy = fit(training=replace(planted.training(), validation=()))
    assert re.search(r"first: \d+ steps, not validated", " ".join(toy.notes))


def test_dialogues_without_items_and_divergence_are_explained(fit):
    talk = Recording("1", (Turn("user", "Hello"), Turn("system", "Hello")))
    with pytest.raises(ShelftalkError, match="nothing to learn from"):
        fit(training=Training([talk]))
    with pytest.raises(ShelftalkError, match=r"diverged.*lower rate"):
        fit({"first.rate": 1e30})


def test_a_saved_model_holds_only_what_it_learnt_and_knows_its_backbone(planted, tmp_path):
    backbone, folder = shutil.copytree(tiny("gpt2"), tmp_path / "gpt2"), tmp_path / "model"
    train(TOY, planted, folder, config={"backbone": {"name": str(backbone), "tuning": "frozen"}})
    learnt = {file.suffix: file for file in (folder / "learnt").iterdir()}
    assert learnt.keys() == {".json", ".safetensors"}
    assert b"backbone.model" not in learnt[".safetensors"].read_bytes()
    assert prepare(folder, planted).method.rank([[]], 1)

    shutil.copytree(tiny("gpt2", seed=1), backbone, dirs_exist_ok=True)
    with pytest.raises(ShelftalkError, match="not the one that it was trained on"):
        prepare(folder, planted)
    shutil.rmtree(backbone)
    with pytest.raises(ShelftalkError, match="Cannot load the backbone"):
        prepare(folder, planted)


@pytest.mark.parametrize("name", ["materials.json", "weights.safetensors"])
def test_a_damaged_folder_is_named(planted, tmp_path, name):
    train(TOY, planted, tmp_path)
    (tmp_path / "learnt" / name).write_bytes(b"{")
    with pytest.raises(ShelftalkError, match="damaged"):
        prepare(tmp_path, planted)


def test_only_options_of_the_chat_can_change_after_training(planted, tmp_path):
    train(TOY, planted, tmp_path)
    chat = shelftalk.load(method=tmp_path, encoder=None, config={"list_size": 5})
    assert len(shelftalk.Conversation(chat).say("a comedy").items) == 5
    with pytest.raises(ShelftalkError, match="fixed when it was trained"):
        shelftalk.load(method=tmp_path, encoder=None, config={"first.epochs": 9})


def test_without_the_extra_the_error_gives_the_install_command(tmp_path):
    hidden = "import sys; sys.modules['torch'] = None; from shelftalk.cli import main; exit(main())"
    arguments = ["train", "kbrd", "redial", "--out", tmp_path]
    done = subprocess.run(
        [sys.executable, "-c", hidden, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert 'pip install ".[neural]"' in done.stderr
