"""What every method promises, whatever it recommends."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scripted_agents import ScriptedAgents, step_of
from scripted_dreams import ScriptedUser, given
from scripted_server import ScriptedServer, schema_name
from tiny_neural import quick
from toy_encoder import ToyEncoder

import shelftalk
from shelftalk.app import prepare, train
from shelftalk.datasets import Dataset
from shelftalk.dialogue import Action, Learner, Ranker, Recommender, Turn
from shelftalk.llm import LLMSettings, connect
from shelftalk.methods.registry import (
    find_method,
    method_names,
    needs_encoder,
    needs_index,
    needs_llm,
)
from shelftalk.preferences import ItemRef, Mark
from shelftalk.retrieval import Index

pytestmark = pytest.mark.filterwarnings("ignore:dreams uses its language model only to chat")

SCRIPTS = [
    ["hello", "a 90s comedy, nothing with Jim Carrey", "more", "why?", "I'll take the first one"],
    ["I want a film", "no preference", "horror", "seen the second one", "newer"],
    ["something like Alien", "none of those", "a western instead"],
    ["who directed Jaws?", "show me films about a shark", "who is in the first one?", "more"],
    ["", "a musical from before 1900", "yes", "🙂", "bye"],
]
each_script = pytest.mark.parametrize("script", SCRIPTS, ids=" > ".join)


# The rivals without a model differ from `dreams` only in a rule, which no encoder affects.
BY_RULE = ("always-recommend", "always-follow-up", "fixed-order", "greedy")
CASES = [(n, needs_encoder(find_method(n)) and n not in BY_RULE) for n in method_names()]
CASES += [("dreams", False), ("dreams+llm", False)]
LOCAL = [name for name in method_names() if not needs_llm(find_method(name))]
LEARNERS = [name for name in LOCAL if issubclass(find_method(name), Learner)]
QUICK = {"dreams-paper": {"rollouts": 3, "depth": 1, "refinements": 2}}
QUICK |= {name: {"rollouts": 2, "depth": 1} for name in ("sapient-llm", "t-epl")}
TITLES = "1. Alien (1979)\n2. Jaws\n3. No Such Film\n4. Psycho\n5. Casablanca\n6. Toy Story"


def plain_answer(request):
    """For `dreams+llm` and `zero-shot`."""
    match schema_name(request):
        case "Form":
            return {"language": "English", "intent": "wish", "notes": []}
        case "Lines":
            return {name: f"Well! {line}" for name, line in given(request, "Lines").items()}
    return TITLES


@pytest.fixture(scope="module")
def llm():
    """A scripted model. While it lives, data sets also offer a user to practise on."""
    mind, training = ScriptedAgents(), Dataset.training

    def with_a_user(dataset):
        return replace(
            training(dataset),
            users=[ScriptedUser("genres=drama, cast=Tom Hanks", "directors=Ron Howard", "well?")],
        )

    with ScriptedServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dataset, "training", with_a_user)
        patch.setattr("shelftalk.app.audience._PRACTICE_USERS", 1)
        server.reply_with(lambda request: (mind if step_of(request) else plain_answer)(request))
        yield connect(LLMSettings(model="any", base_url=server.url, cache=True))


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0]}-encoder={case[1]}")
def options(request):
    method, with_encoder = request.param
    encoder = request.getfixturevalue("encoder") if with_encoder else None
    if ".agents." in find_method(method.removesuffix("+llm")).__module__:
        # They embed whole dialogues, which would take the real encoder minutes.
        encoder = ToyEncoder()
    llm = None if method in LOCAL else request.getfixturevalue("llm")
    method = method.removesuffix("+llm")
    config = QUICK.get(method) or quick(method)
    return {"method": method, "encoder": encoder, "llm": llm, "config": config}


@pytest.fixture(scope="module")
def recommender(planted, options):
    return shelftalk.load(planted.folder, **options)


@pytest.fixture(scope="module")
def ranker(planted, options):
    return prepare(dataset=planted, **options).method


@pytest.fixture(scope="module")
def dialogues(planted):
    """Prefixes of recorded dialogues, and then some odd ones."""
    gone = (ItemRef("no-such-id"),)
    return [
        *(recording.turns[:end] for recording in planted.test[:4] for end in (1, 2, 3)),
        [Turn("user", "a 90s comedy, nothing with Jim Carrey")],
        [Turn("system", "Hello."), Turn("user", "a musical from before 1900")],
        [Turn("user", "", items=gone), Turn("system", "🙂 \ud83d", items=gone)],
        [Turn("user")],
        [],
    ]


def play(recommender, script):
    chat = shelftalk.Conversation(recommender)
    return [chat.say(message) for message in script]


def test_it_is_a_recommender(recommender):
    assert isinstance(recommender, Recommender)


@each_script
def test_replies_are_well_formed_and_name_real_items(recommender, planted, script):
    catalog = planted.catalog
    for reply in play(recommender, script):
        assert reply.text
        assert reply.asks in (None, *catalog.facets, *catalog.numbers)
        assert len({item.id for item in reply.items}) == len(reply.items)
        if reply.action in (Action.ASK, Action.NO_MATCH, Action.OTHER):
            assert not reply.items
        if reply.action is Action.RECOMMEND:
            assert reply.items
        for item in reply.items:
            assert item.title in reply.text
            assert item.fields == catalog.item(catalog.row(item.id)).fields


def test_the_same_dialogue_and_seed_give_the_same_reply(planted, options):
    one, other = (shelftalk.load(planted.folder, **options, seed=7) for _ in range(2))
    forwards = [play(one, script) for script in SCRIPTS]
    backwards = [play(other, script) for script in reversed(SCRIPTS)]
    assert forwards == backwards[::-1]


def test_threads_can_share_it(recommender, planted, options):
    cold = shelftalk.load(planted.folder, **options)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda script: play(cold, script), SCRIPTS * 3))
    assert together == [play(recommender, script) for script in SCRIPTS] * 3


@each_script
def test_cached_states_can_be_left_out(recommender, script):
    dialogue = []
    for message, reply in zip(script, play(recommender, script), strict=True):
        dialogue.append(Turn("user", message))
        assert recommender.reply(dialogue).state == reply.state
        dialogue.append(replace(reply.as_turn(), state=None))


def test_an_item_that_has_left_the_catalogue_is_tolerated(recommender):
    gone = ItemRef("no-such-id")
    dialogue = [
        Turn("user", events=(Mark(gone, "liked"),)),
        Turn("system", "Try this.", items=(gone,), action=Action.RECOMMEND),
        Turn("user", "more like the first one"),
    ]
    assert recommender.reply(dialogue).text


@pytest.mark.parametrize("dialogue", [[], [Turn("system", "Hello.")]])
def test_a_dialogue_must_end_with_the_user(recommender, dialogue):
    with pytest.raises(shelftalk.ShelftalkError):
        recommender.reply(dialogue)


@pytest.mark.parametrize("method", method_names())
def test_an_unknown_option_is_refused(method):
    with pytest.raises(shelftalk.ShelftalkError, match="no_such_option"):
        shelftalk.load(method=method, encoder=None, config={"no_such_option": 1})


def test_it_is_a_ranker(ranker):
    assert isinstance(ranker, Ranker)
    assert ranker.rank([], 5) == []


@pytest.mark.parametrize("k", [0, 1, 7, 10_000])
def test_a_ranking_has_at_most_k_distinct_items(ranker, planted, dialogues, k):
    known = {*planted.item_ids, "no-such-id"}
    rankings = ranker.rank(dialogues, k)
    assert len(rankings) == len(dialogues)
    for ranking in rankings:
        assert len(set(ranking)) == len(ranking) <= k
        assert set(ranking) <= known


@pytest.mark.parametrize("share", [0, 0.01, 0.5])
def test_only_allowed_items_are_ranked(ranker, planted, dialogues, share):
    catalog, method = planted.catalog, type(ranker)
    if not needs_index(method):
        ranker = method(Index(catalog, None), method.Config(), 0)
    allowed = np.random.default_rng(0).random(len(catalog)) < share
    allowed.flags.writeable = False
    for ranking in ranker.rank(dialogues, 20, allowed):
        assert all(allowed[catalog.row(item)] for item in ranking)


def test_a_batch_ranks_as_its_dialogues_do_alone(ranker, dialogues):
    alone = [ranker.rank([dialogue], 20)[0] for dialogue in dialogues]
    assert ranker.rank(dialogues, 20) == alone
    assert ranker.rank(dialogues[::-1], 20) == alone[::-1]


def test_threads_can_share_a_ranker(ranker, planted, options, dialogues):
    cold = prepare(dataset=planted, **options).method
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda _: cold.rank(dialogues, 10), range(4)))
    assert together == [ranker.rank(dialogues, 10)] * 4


def test_a_saved_method_ranks_and_chats_as_before(
    ranker, recommender, planted, options, dialogues, tmp_path
):
    train(dataset=planted, out=tmp_path, **options)
    models = {"encoder": options["encoder"], "llm": options["llm"]}
    saved = prepare(tmp_path, planted, **models).method
    assert saved.rank(dialogues, 20) == ranker.rank(dialogues, 20)
    alone = shelftalk.load(method=tmp_path, **models)
    assert play(alone, SCRIPTS[0]) == play(recommender, SCRIPTS[0])


@pytest.mark.parametrize("method", LEARNERS)
def test_a_learner_finds_a_planted_pattern(method, planted, request):
    encoder = request.getfixturevalue("encoder") if needs_encoder(find_method(method)) else None
    ranker = prepare(method, planted, encoder=encoder, config=quick(method)).method
    rankings = ranker.rank([recording.turns[:1] for recording in planted.test], 6)
    targets = [recording.turns[1].items[0].id for recording in planted.test]
    hits = [target in ranking for target, ranking in zip(targets, rankings, strict=True)]
    assert np.mean(hits) > 0.9
