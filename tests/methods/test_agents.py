"""The rival agents: what they all promise, and the mechanism that defines each."""

import json
from collections import Counter

import pytest
from scripted_agents import ScriptedAgents, last_said, naming, step_of
from scripted_dreams import ScriptedUser, given

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.dialogue import Action, Training, Turn
from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.llm import LLMSettings, connect
from shelftalk.llm.rehearsal import Rehearsal
from shelftalk.methods.agents.t_epl.memory import Memory, Remembered
from shelftalk.methods.registry import find_method
from shelftalk.preferences import Topic, Value, Want
from shelftalk.retrieval import Index

AGENTS = ["intercrs", "ra-crs", "chatcrs", "macrs", "pc-crs", "sapient-llm", "t-epl"]
SMALLEST = {name: {"rollouts": 2, "depth": 1} for name in ("sapient-llm", "t-epl")}
each_agent = pytest.mark.parametrize("name", AGENTS)
despite_failures = pytest.mark.filterwarnings("ignore::shelftalk.errors.ShelftalkWarning")


@pytest.fixture(scope="module")
def index(encoder, small_shop):
    return Index(open_catalog(small_shop), encoder)


@pytest.fixture
def build(scripted_llm, index):
    def build(name, config=None, llm=None, index=index, **steps):
        scripted_llm.reply_with(ScriptedAgents(**steps))
        llm = llm or connect(LLMSettings(model="any", base_url=scripted_llm.url))
        method = find_method(name)
        return method(index, method.Config(**SMALLEST.get(name, {}) | (config or {})), 0, llm=llm)

    return build


@pytest.fixture
def asked(scripted_llm):
    """Gives the requests that were made for a step."""
    return lambda step: [one for one in scripted_llm.requests if step_of(one) == step]


def titles(reply):
    return [item.title for item in reply.items]


def takes_any_item(request):
    offered = "How about" in given(request, "Dialogue")[-1]["system"]
    return {"message": "take it" if offered else "Hmm."}


@each_agent
def test_it_lists_traces_and_closes_on_the_item_taken(build, name):
    chat = shelftalk.Conversation(build(name, {"list_size": 2}, user=takes_any_item))
    offer = chat.say("category=Coats")
    assert sorted(titles(offer)) == ["Café Coat", "Rain Jacket"]
    assert all(title in offer.text for title in titles(offer))
    assert len(offer.trace.ranking) == 6
    assert [action.name for action in offer.trace.actions if action.chosen] == ["recommend"]
    done = chat.say("#2, I'll take it")
    assert (done.action, done.items) == (Action.CLOSE, offer.items[1:])
    assert done.state.accepted == (offer.items[1].ref,)


@each_agent
def test_earlier_turns_are_not_asked_about_again(build, name, scripted_llm):
    chat = shelftalk.Conversation(build(name, user=takes_any_item))
    for message in ("category=Dresses", "one more", "and another"):
        scripted_llm.requests.clear()
        chat.say(message)
    with_dialogue = [r for r in scripted_llm.requests if step_of(r) not in ("query", "check")]
    assert not {"category=Dresses", "one more"} & set(map(last_said, with_dialogue))


@each_agent
def test_unusable_output_is_survived_and_reported(build, name, scripted_llm):
    chat = shelftalk.Conversation(build(name))
    scripted_llm.reply_with("nonsense")
    with pytest.warns(ShelftalkWarning, match="model calls failed"):
        replies = [chat.say(message) for message in ("a coat", "a warm one")]
    assert all("(unparsable)" in reply.trace.notes[-1] for reply in replies)
    assert all(reply.items or reply.asks for reply in replies)


@each_agent
def test_an_invented_item_is_never_shown(build, name):
    invented = {"message": "Try the Zorgon Parka."}
    response = invented | {"action": "recommend", "numbers": [1]}
    method = build(name, say=lambda _: invented, respond=lambda _: response, user=takes_any_item)
    with pytest.warns(ShelftalkWarning):
        reply = method.reply([Turn("user", "category=Coats")])
    assert reply.text == f"How about {reply.items[0].title}?"


@each_agent
@despite_failures
def test_a_dry_run_works_on_a_catalogue_of_bare_titles(build, name, encoder):
    llm, bare = Rehearsal(), Index(open_catalog([{"title": "Lamp"}, {"title": "Desk"}]), encoder)
    chat = shelftalk.Conversation(build(name, llm=llm, index=bare))
    assert all(chat.say(message).text for message in ("hello", "a lamp", "why?", "no", "more"))
    assert llm.usage.calls


def test_intercrs_asks_or_picks_a_candidate_in_one_call(build, scripted_llm):
    chat = shelftalk.Conversation(build("intercrs"))
    assert chat.say("hello").asks == "category"
    offer = chat.say("a dress, #3")
    assert [item.id for item in offer.items] == [offer.trace.ranking[2]]
    assert list(map(step_of, scripted_llm.requests)) == ["respond"] * 2


def test_intercrs_can_forget_all_but_the_last_messages(build):
    dialogue = [Turn("user", "a rain jacket"), Turn("system", "Yes?"), Turn("user", "that one")]
    recent = build("intercrs", {"messages": 2})
    assert recent.rank([dialogue], 6) == recent.rank([dialogue[1:]], 6)
    assert build("intercrs").rank([dialogue], 1) == [["A4"]]


def test_ra_crs_keeps_hard_and_soft_constraints_and_follows_its_rule(build, asked):
    chat = shelftalk.Conversation(build("ra-crs"))
    assert chat.say("good day").asks == "category"
    assert not asked("constrain")
    offer = chat.say("category=Dresses, soft=silk")
    assert offer.state.wishes == (Want((Value("category", "Dresses"),)), Topic("silk"))
    constraints = given(asked("query")[-1], "Constraints")
    assert constraints["hard"] == {"liked": ["category: Dresses"]}
    assert "silk" in constraints["soft"]["liked"][0]
    assert titles(offer) == ["Silk Dress"]
    answer = chat.say("tell me more")
    assert (answer.action, answer.items) == (Action.ANSWER, offer.items)
    assert "weddings" in given(asked("say")[-1], "Items")[0]["description"]


def test_chatcrs_grounds_its_knowledge_and_follows_its_goal(build, asked):
    lookups = [{"entity": entity, "relation": "category"} for entity in ("Silk Dress", "Hats")]
    knowledge = {"lookups": lookups, "titles": ["Zorgon Parka", "Denim Dress"]}
    method = build("chatcrs", knowledge=lambda _: knowledge)
    chat = shelftalk.Conversation(method)
    assert chat.say("hello").action is Action.OTHER
    assert titles(chat.say("a rain jacket")) == ["Denim Dress"]
    triples = given(asked("say")[-1], "Guidance")["knowledge"]
    assert triples == [["Silk Dress", "category", "Dresses"]]
    assert method.counts.snapshot() == {"titles": 4, "unmatched": 2}


def test_macrs_chooses_among_three_drafts_and_reflects_on_a_rejection(build, asked):
    chat = shelftalk.Conversation(build("macrs"))
    question = chat.say("hello")
    assert (question.text, question.asks) == ("What sort?", "category")
    assert [*given(asked("verdict")[0], "Drafts")] == ["ask about category", "chat", "recommend"]
    assert chat.say("category=Dresses").items
    assert given(asked("verdict")[-1], "Profile")["liked"] == ["category: Dresses"]
    assert not asked("advise")
    assert "too hasty" in chat.say("not that").trace.notes[-1]
    advised = [asked("question")[-1], *asked("say")[-2:], asked("verdict")[-1]]
    agents = {given(request, "Guidance").split()[-1] for request in advised}
    assert agents == {"asker", "chatter", "recommender", "planner"}


@pytest.mark.parametrize(("lies", "checks", "drafts"), [(0, 1, 1), (1, 2, 2), (9, 2, 3)])
def test_pc_crs_persuades_from_its_strategys_facts_and_rewrites(build, asked, lies, checks, drafts):
    def persuade(request):
        lie = " It flies." * (len(asked("persuade")) <= lies)
        return {"message": naming(request)["message"] + lie}

    def check(request):
        return {"unsupported": ["it flies"] * ("flies" in given(request, "Draft"))}

    steps = {"strategy": lambda _: {"action": "emotion"}, "persuade": persuade, "check": check}
    chat = shelftalk.Conversation(build("pc-crs", **steps))
    chat.say("a rain jacket")
    reply = chat.say("tell me more")
    assert "social proof" not in given(asked("strategy")[0], "Actions")
    assert given(asked("persuade")[0], "Items")[0].keys() == {"title", "description"}
    assert (len(asked("check")), len(asked("persuade"))) == (checks, drafts)
    assert ("flies" in reply.text) == (lies == 9)


def test_sapient_does_what_its_imagined_users_reward(build):
    def fussy(request):
        offered = takes_any_item(request)["message"] == "take it"
        return {"message": "not that" if offered else "category=Coats"}

    dialogue, config = [Turn("user", "hello")], {"rollouts": 4}
    assert build("sapient-llm", config, user=takes_any_item).reply(dialogue).items
    reply = build("sapient-llm", config, user=fussy).reply(dialogue)
    assert reply.asks == "category"
    assert sum(action.visits for action in reply.trace.actions) == 4


@pytest.mark.parametrize("good", ["ask about category", "recommend"])
def test_t_epl_goes_where_its_memory_was_rewarded(build, encoder, tmp_path, good):
    states = {
        "ask about category": "attitude: undecided. last_actions: ask about category. turn: 2",
        "recommend": "attitude: undecided. recommended: Wrap Dress. last_actions: recommend",
    }
    entries = [
        Remembered(state=state, item="a dress", outcome=1 if move == good else -1)
        for move, state in states.items()
    ]
    Memory(entries, encoder).save(tmp_path)
    method = build("t-epl")
    method.load(tmp_path)
    actions = method.reply([Turn("user", "hello")]).trace.actions
    assert [action.name for action in actions if action.chosen] == [good]


def test_t_epl_remembers_how_practice_ended(build, tmp_path):
    method = build("t-epl", user=takes_any_item)
    method.fit(Training(users=[ScriptedUser("a coat"), ScriptedUser("a", "b", pleased=False)]))
    method.save(tmp_path)
    stored = json.loads((tmp_path / "memory.json").read_text())
    assert Counter(entry["outcome"] for entry in stored["entries"]) == {1: 1, -0.95: 1, -1: 1}
    (tmp_path / "memory.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(ShelftalkError, match="Train the model again"):
        method.load(tmp_path)
    with pytest.raises(ShelftalkError, match="simulated users"):
        method.fit(Training())


@despite_failures
@pytest.mark.slow
@pytest.mark.parametrize("name", AGENTS)
def test_a_real_model_holds_a_short_conversation(llama_url, build, name):
    llm = connect(LLMSettings(model="any", base_url=llama_url))
    chat = shelftalk.Conversation(build(name, llm=llm))
    replies = [chat.say("A dress, please"), chat.say("Why?")]
    assert all(reply.text and reply.trace.ranking for reply in replies)
    assert all(item.title in reply.text for reply in replies for item in reply.items)
    assert llm.usage.calls > llm.usage.failures.total()
