import numpy as np
import pytest
from scripted_server import completion, error, prompt_of

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.dialogue import Action, Turn
from shelftalk.errors import ShelftalkWarning
from shelftalk.llm import LLMStop
from shelftalk.preferences import Avoid, Value

TITLES = "Sure:\n1. **Jaws** (1975)\n2. The Glass Otter (2004)\n3. matrix - a classic\n4. Alien"
ASKED = [Turn("user", "something tense")]


def load(url, **config):
    return shelftalk.load(method="zero-shot", encoder=None, llm="any", base_url=url, config=config)


@pytest.fixture
def method(scripted_llm):
    scripted_llm.reply_with(TITLES)
    return load(scripted_llm.url, list_size=2)


def titles(reply):
    return [item.title for item in reply.items]


def test_only_catalogue_items_are_shown_and_the_rest_are_counted(method, scripted_llm):
    chat = shelftalk.Conversation(method)
    replies = [chat.say(message) for message in ("something tense", "more", "more")]
    assert list(map(titles, replies)) == [["Jaws", "The Matrix"], ["Alien"], []]
    assert replies[-1].action is Action.NO_MATCH
    assert not any("Otter" in reply.text + str(reply.trace) for reply in replies)
    assert method.counts.snapshot() == {"titles": 12, "unmatched": 3}
    assert len(scripted_llm.requests) == 3
    assert "Jaws" in prompt_of(scripted_llm.requests[-1])


def test_typed_events_are_kept_to(method):
    chat = shelftalk.Conversation(method)
    reply = chat.say("anything", events=[Avoid(Value("directors", "Steven Spielberg"))])
    assert titles(reply) == ["The Matrix", "Alien"]


def test_a_ranking_keeps_the_models_order_and_is_not_padded(method):
    catalog = open_catalog()
    allowed = np.array([title != "Jaws" for title in catalog.titles])
    (ranking,) = method.rank([ASKED], 10, allowed)
    assert [catalog.titles[catalog.row(item)] for item in ranking] == ["The Matrix", "Alien"]


def test_a_useless_answer_is_reported_and_not_asked_for_again(method, scripted_llm):
    scripted_llm.reply_with(completion(None, refusal="No."))
    with pytest.warns(ShelftalkWarning):
        assert method.reply(ASKED).action is Action.OTHER
    with pytest.warns(ShelftalkWarning):
        assert method.rank([ASKED], 5) == [[]]
    assert len(scripted_llm.requests) == 2


def test_a_bad_key_stops_a_run(method, scripted_llm):
    scripted_llm.reply_with(error(401, "Bad key."))
    with pytest.raises(LLMStop):
        method.rank([ASKED], 5)


@pytest.mark.filterwarnings("ignore::shelftalk.errors.ShelftalkWarning")
def test_a_poor_real_model_shows_no_invented_item(llama_url):
    reply = load(llama_url, list_size=2).reply([Turn("user", "a famous shark film")])
    assert reply.text
    assert set(titles(reply)) <= set(open_catalog().titles)
