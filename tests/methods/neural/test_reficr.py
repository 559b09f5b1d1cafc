"""Each of ReFICR's tasks learns a planted pattern that is lost when its defining part is cut."""

import random

import numpy as np
import pytest
import torch
from tiny_neural import quick, tiny

from shelftalk.app.config import configure
from shelftalk.catalog import Role, Settings, read_catalog
from shelftalk.dialogue import Action, Recording, Training, Turn
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.reficr.method import ReFicr
from shelftalk.methods.neural.reficr.network import ReFicrNetwork
from shelftalk.methods.neural.reficr.prompts import Prompts, Task, Token
from shelftalk.methods.neural.reficr.small_talk import small_talk
from shelftalk.methods.neural.reficr.tuning import Tuning
from shelftalk.methods.neural.scripts import Lessons, examples, script
from shelftalk.preferences import ItemRef
from shelftalk.retrieval import Index

BRANDS = ["Acme", "Borealis", "Cobalt", "Dunmore"]
USES = ["hiking", "sailing", "dancing", "cycling"]
ANSWERS = ["Take", "Wear", "Consider", "Perhaps"]
EACH, KNOWN = 12, 8
"""Items to a brand, and how many of them training ever names."""
GROUPS = range(len(BRANDS))
HELLO = Turn("user", "hello")
BRIEF = {
    "context": 6,
    "item_tokens": 12,
    "reply_context": 6,
    "side_share": 0.5,
    "reply_share": 0.5,
    "side_weight": 1,
    "decoding": {"top_k": 1, "longest": 12},
    "table_pace": 2,
    "tune": {"batch": 16, "rate": 0.01, "least_steps": 50},
}
whole_and_cut = pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])


@pytest.fixture(scope="module")
def index():
    rows = [
        {"id": f"{group}-{n}", "title": f"No {group * EACH + n + 10}", "brand": BRANDS[group]}
        for group in GROUPS
        for n in range(EACH)
    ]
    roles = {"id": Role.ID, "title": Role.TITLE, "brand": Role.FACET}
    return Index(read_catalog(rows, Settings(roles=roles)), None)


@pytest.fixture(scope="module")
def model(index):
    dialogues = [*answered(), *[(HELLO, Turn("system", "What for?"))] * 40]
    return trained(index, dialogues, {"tune": {"least_steps": 100}})


@pytest.fixture
def blind_retrieval(monkeypatch):
    """It learns nothing, and lists the first item of each brand, then the second, and so on."""
    fixed = -torch.arange(len(BRANDS) * EACH).remainder(EACH)
    fixed = fixed - torch.linspace(0, 0.5, len(fixed))
    monkeypatch.setattr(ReFicrNetwork, "logits", lambda _, queries, __: queries[:, :1] * 0 + fixed)


def naming(group, number, speaker="user", text=""):
    return Turn(speaker, text, items=(ItemRef(f"{group}-{number}"),))


def by_use(group):
    return Turn("user", USES[group])


def answered(known=KNOWN):
    chance = random.Random(0)
    return [
        (by_use(group), naming(group, chance.randrange(known), "system", ANSWERS[group]))
        for group in [*GROUPS] * 30
    ]


def training(dialogues):
    return Training([Recording(str(n), turns) for n, turns in enumerate(dialogues)])


def trained(index, dialogues, options=(), base=None):
    options = merged(base or merged(quick("reficr"), BRIEF), dict(options))
    model = ReFicr(index, configure(ReFicr.Config, options), 0)
    model.fit(training(dialogues))
    return model


def reloaded(model, index, folder, **changes):
    model.save(folder)
    loaded = ReFicr(index, model._config.model_copy(update=changes), 1)
    loaded.load(folder)
    return loaded


def rankings_by_use(model, k, allowed=None):
    return model.rank([[by_use(group)] for group in GROUPS], k, allowed)


def share_right(rankings):
    return np.mean([[one.startswith(f"{g}-") for one in ids] for g, ids in enumerate(rankings)])


def test_it_retrieves_what_a_dialogue_calls_for(model):
    assert share_right(rankings_by_use(model, 5)) == 1


@whole_and_cut
def test_its_description_places_an_item_that_training_never_named(index, monkeypatch, cut):
    if cut:
        monkeypatch.setattr(Prompts, "description", lambda self, row: [Token(5)])
    unnamed = np.arange(len(index.catalog)) % EACH >= KNOWN
    share = share_right(rankings_by_use(trained(index, answered()), EACH - KNOWN, unnamed))
    assert share < 0.5 if cut else share > 0.9


@whole_and_cut
def test_the_decoder_alone_embeds_both_dialogues_and_items(index, monkeypatch, cut):
    if cut:
        forward = Backbone.forward
        monkeypatch.setattr(
            Backbone, "forward", lambda self, x, *rest, **more: forward(self, 0 * x, *rest, **more)
        )
    options = {"item_extras": False, "negatives": 5, "side_share": 0.1, "tune": {"batch": 6}}
    share = share_right(rankings_by_use(trained(index, answered(), options), 5))
    assert share < 0.5 if cut else share > 0.9


def test_a_token_sees_what_follows_it_in_embedding_but_not_in_writing(model):
    inner, items, states = model.network.model, model.network.item_vectors, []
    prompts = [[Token(5), Token(6)], [Token(5), Token(7)]]
    with inner.backbone.register_forward_hook(lambda _, __, output: states.append(output[:, 0])):
        inner.embed(Task.RETRIEVE, prompts, items)
        inner.foresee(prompts, torch.tensor([[8], [8]]), items)
    embedding, writing = states
    assert not torch.allclose(*embedding)
    assert torch.allclose(*writing)


def test_the_instruction_changes_the_vector(model, index):
    network, lines = model.network, [script([by_use(0)], index.catalog)]
    tasks = (Task.RETRIEVE, Task.MATCH)
    assert not torch.allclose(*(network.embed(one, lines, network.item_vectors) for one in tasks))


@whole_and_cut
@pytest.mark.usefixtures("blind_retrieval")
def test_a_dialogue_that_led_to_the_same_item_reaches_the_ranking_prompt(index, monkeypatch, cut):
    """No word tells which askers are alike: only what they were then offered does."""
    monkeypatch.setattr(Tuning, "_ranking", lambda *_: 0)
    if cut:
        matching = Tuning._matching
        monkeypatch.setattr(Tuning, "_matching", lambda *given: (0, matching(*given)[1]))
    letters = "bcdfghjklmnp"
    dialogues = [
        (Turn("user", letter), naming(place % 4, 0, "system"))
        for place, letter in enumerate(letters)
    ]
    network = trained(index, dialogues * 4, {"precedent_lines": 1}).network
    scripts = [script(dialogue[:1], index.catalog) for dialogue in dialogues]
    # Without the asker's own words among the precedents, which would be found untrained.
    for precedent, vector in zip(network.precedents, network.precedent_vectors, strict=True):
        vector *= precedent.lines[0].text in letters[:4]
    prompts, ranking = [], network.prompts.ranking
    monkeypatch.setattr(
        network.prompts, "ranking", lambda *given: prompts.append(ranking(*given)) or prompts[-1]
    )
    network.reranked(scripts[4:], [[1, 2]] * len(scripts[4:]))
    shown = [[token.number for token in prompt if token.is_item] for prompt in prompts]
    assert (shown == [[group * EACH, 1, 2] for group in [*GROUPS] * 2]) != cut
    if not cut:
        spelled = network.model.backbone.encode(f" {letters[0]}")
        assert set(spelled) <= {token.number for token in prompts[0]}


@whole_and_cut
@pytest.mark.usefixtures("blind_retrieval")
def test_reranking_lifts_the_target_within_the_top_ten(index, monkeypatch, tmp_path, cut):
    if cut:
        monkeypatch.setattr(Tuning, "_ranking", lambda *_: 0)
    model = trained(index, answered(known=1), {"side_share": 1, "tune": {"least_steps": 80}})
    retrieved = rankings_by_use(model, 20)
    reranker = reloaded(model, index, tmp_path, rerank=True)
    reranked = rankings_by_use(reranker, 20)
    assert ([ids[0] for ids in reranked] == [f"{group}-0" for group in GROUPS]) != cut
    assert rankings_by_use(reranker, 1) == [ids[:1] for ids in reranked]
    for before, after in zip(retrieved, reranked, strict=True):
        assert before == retrieved[0]
        assert (set(after[:10]), after[10:]) == (set(before[:10]), before[10:])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_reranking_keeps_to_the_few_items_that_are_allowed(model, index, tmp_path, count):
    allowed = np.arange(len(index.catalog)) < count
    for ids in rankings_by_use(reloaded(model, index, tmp_path, rerank=True), 20, allowed):
        assert sorted(ids) == [f"0-{n}" for n in range(count)]


def test_it_chooses_to_ask_or_to_offer_and_words_the_real_title(model, index):
    asked = model.reply([HELLO])
    assert (asked.action, asked.text) == (Action.ASK, "What for?")
    for group in GROUPS:
        assert model.network.action(script([by_use(group)], index.catalog)) == "recommend"
        offered = model.reply([by_use(group)])
        assert offered.text.startswith(f"{ANSWERS[group]} {offered.items[0].title}")


def test_small_talk_is_the_common_words_that_foretell_no_item(index):
    dialogues = [
        (Turn("user", f"please, {USES[group]}"), naming(group, 0, "system"))
        for group in [*GROUPS] * 200
    ]
    lessons = Lessons.of(training(dialogues), index.catalog)
    assert small_talk(examples(lessons.train)) == ["please"]


@pytest.mark.parametrize(("recipe", "architecture"), [("cpu", "gpt_neox"), ("paper", "mistral")])
def test_a_recipe_ranks_alike_in_batches_and_after_loading(index, tmp_path, recipe, architecture):
    options = {"backbone": {"name": tiny(architecture)}, "rerank": True}
    options |= {"tune": {"most_steps": 3}, "decoding": {"longest": 4}}
    model = trained(index, answered(known=1)[:12], options, {"recipe": recipe})
    adapters = [one for name, one in model.network.state_dict().items() if "lora_B" in name]
    assert any(one.any() for one in adapters) == (recipe == "paper")
    dialogues = [[], [naming(1, 1, text="hiking " * 400)], [by_use(0), naming(2, 2, "system")]]
    rankings = model.rank(dialogues, 20)
    assert rankings == [model.rank([one], 20)[0] for one in dialogues]
    assert model.reply([Turn("user", "something by Acme")]).items[0].id.startswith("0-")
    assert reloaded(model, index, tmp_path).rank(dialogues, 20) == rankings
