import json

import pytest
from scripted_server import completion, error, prompt_of

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.cli import main
from shelftalk.dialogue import Action, Turn
from shelftalk.errors import ShelftalkWarning
from shelftalk.language.title_lists import parse_titles
from shelftalk.llm import LLMFailure
from shelftalk.methods.reprompt.example import made_up_user
from shelftalk.preferences import Mark
from shelftalk.retrieval import Index
from shelftalk.retrieval.likeness import likeness

FIRST = "Sure:\n1. **Jaws** (1975)\n2. The Glass Otter\n3. matrix - a classic\n4. Alien (1980)"
SECOND = "1. Jaws\n2. Psycho (1960)\n3. Casablanca\n4. Toy Story"


@pytest.fixture(scope="module")
def catalog(isolated_cache):
    return open_catalog()


@pytest.fixture
def build(scripted_llm):
    def build(source=None, **config):
        model = {"llm": "any", "base_url": scripted_llm.url}
        return shelftalk.load(source, method="reprompt", encoder=None, config=config, **model)

    scripted_llm.reply_in_turn(FIRST, SECOND)
    return build


def marks(catalog, liked=(), rejected=()):
    events = [Mark(catalog.ref(row), "liked") for row in liked]
    return Turn("user", events=(*events, *(Mark(catalog.ref(r), "rejected") for r in rejected)))


def titles(reply):
    return [item.title for item in reply.items]


def last_prompt(server):
    return server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("style", ["zero-shot", "few-shot", "chain-of-thought"])
def test_the_chat_grows_by_a_list_and_its_feedback(build, scripted_llm, catalog, style):
    method, dialogue = build(style=style, nudge=True), [marks(catalog, [0, 1], [2])]
    for k, final in [(4, False), (4, False), (20, True)]:
        listing = method.listing(dialogue, k, final=final)
        rows = [catalog.row(item) for item in listing.ids if item]
        shown = Turn("system", listing.text, items=tuple(map(catalog.ref, rows)))
        dialogue += [shown, marks(catalog, rows[1:], rows[:1])]
    first, second, last = (request["messages"] for request in scripted_llm.requests)
    assert (second[:-2], last[:-2]) == (first, second)
    assert second[-2] == {"role": "assistant", "content": FIRST}
    assert all(catalog.titles[row] in first[-1]["content"] for row in range(3))
    feedback, summing_up = second[-1]["content"], last[-1]["content"]
    assert feedback.startswith('I dislike these: ["Jaws (1975)"]\nI like these: ["The Matrix')
    assert "little-known" in feedback
    assert "list of 20" in summing_up
    assert "little-known" not in summing_up
    assert len(first) == (2 if style == "zero-shot" else 4)
    assert ("Reasoning:" in first[-2]["content"]) == (style == "chain-of-thought")


def test_every_line_has_its_place_up_to_k(build, catalog):
    listing = build().listing([marks(catalog, [0])], 3, final=False)
    named = [item and catalog.titles[catalog.row(item)] for item in listing.ids]
    assert (named, listing.fault) == (["Jaws", None, "The Matrix"], None)


@pytest.mark.parametrize(
    ("reply", "fault", "lines"),
    [
        (completion(None, refusal="No."), "refused", 0),
        ("I'm sorry, but I can't help with that.", "refused", 0),
        ("I'm sorry that those missed.\n1. The Glass Otter", None, 1),
        ("", "empty", 0),
        ("Tell me more about what you enjoy first.", "empty", 0),
        (completion("1. Jaws\n2. Psycho\n3. Alien", "length"), "truncated", 2),
        (completion('[{"title": "Jaws"}, {"title": "Alien', "length"), "truncated", 1),
        (completion("<think>\n1. Jaws\n2. Al", "length"), "truncated", 0),
    ],
)
def test_a_fault_is_named_and_the_chat_goes_on(build, scripted_llm, catalog, reply, fault, lines):
    scripted_llm.reply_in_turn(reply, SECOND)
    method, start = build(), marks(catalog, [0])
    listing = method.listing([start], 5, final=False)
    assert (listing.fault, len(listing.ids)) == (fault, lines)
    after = method.listing([start, Turn("system", listing.text), Turn("user")], 5, final=False)
    messages = scripted_llm.requests[-1]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert all(message["content"] for message in messages)
    assert len(after.ids) == 4


def test_a_failed_call_is_no_fault_of_the_list(build, scripted_llm, catalog):
    scripted_llm.reply_with(error(400, "maximum context length", code="context_length_exceeded"))
    method = build()
    with pytest.raises(LLMFailure):
        method.listing([marks(catalog, [0])], 5, final=False)
    with pytest.warns(ShelftalkWarning):
        assert method.reply([marks(catalog, [0])]).action is Action.OTHER


def test_options_reach_the_model(build, scripted_llm, catalog):
    dialogue = [marks(catalog, [0])]
    build().listing(dialogue, 5, final=False)
    assert f"in {catalog.numbers['year'].values.max():.0f} or earlier" in last_prompt(scripted_llm)
    build(temperature=0.5, explanations=True, release_cutoff=False).listing(dialogue, 5, final=True)
    assert scripted_llm.requests[-1]["temperature"] == 0.5
    assert "or earlier" not in last_prompt(scripted_llm)
    assert "why it suits me" in last_prompt(scripted_llm)


def test_the_made_up_user_gets_new_items_best_first(build, scripted_llm, catalog):
    index = Index(catalog, None)
    example = made_up_user(index, 10)
    rows = [pick.row for pick in example.picks]
    assert len(example.liked) == len(example.disliked) == len(set(rows)) == 10
    assert not {*example.liked, *example.disliked} & set(rows)
    liked = list(example.liked)
    totals = [likeness(index, liked, catalog.works[[row]]).sum() for row in rows]
    assert totals == sorted(totals, reverse=True)
    build(style="chain-of-thought", explanations=True).listing([Turn("user")], 10, final=False)
    assert len(parse_titles(scripted_llm.requests[0]["messages"][2]["content"])) == 10


def test_a_person_gives_feedback_in_words(build, scripted_llm):
    chat = shelftalk.Conversation(build())
    first = chat.say("I loved Fargo")
    assert titles(first) == ["Jaws", "The Matrix", "Alien"]
    assert first.trace.ranking == tuple(item.id for item in first.items)
    assert "Otter" not in first.text
    second = chat.say("I liked 1 and 3, not the second")
    assert titles(second) == ["Psycho", "Casablanca", "Toy Story"]
    assert last_prompt(scripted_llm).startswith(
        'I dislike these: ["The Matrix (1999)"]\nI like these: ["Jaws (1975)", "Alien (1979)"]'
    )
    actions = [chat.say(text).action for text in ("who directed the first?", "why?", "bye")]
    assert actions == [Action.ANSWER, Action.EXPLAIN, Action.CLOSE]
    assert len(scripted_llm.requests) == 2


def test_limits_hold_whatever_the_model_names(build):
    assert titles(build().reply([Turn("user", "something from the 1990s")])) == ["The Matrix"]


def test_it_asks_once_more_and_then_says_that_nothing_exists(build, scripted_llm):
    scripted_llm.reply_with("1. The Glass Otter\n2. Nine Quiet Ferrets")
    reply = build().reply([Turn("user", "I loved Fargo")])
    assert (reply.action, len(scripted_llm.requests)) == (Action.NO_MATCH, 2)
    assert "named no films that this catalogue has" in reply.text


def test_hundreds_of_ratings_fit_a_prompt_and_none_is_shown(build, scripted_llm, catalog):
    scripted_llm.reply_with(f"1. {catalog.titles[0]}\n2. {catalog.titles[500]}")
    reply = build().reply([marks(catalog, range(300), range(300, 450))])
    assert titles(reply) == [catalog.titles[500]]
    assert len(prompt_of(scripted_llm.requests[0])) < 5_000


def test_a_shop_is_not_asked_for_films(build, scripted_llm, small_shop):
    shop = open_catalog(small_shop)
    scripted_llm.reply_with(f"- {shop.titles[1]}")
    reply = build(small_shop).reply([marks(shop, [0])])
    assert titles(reply) == [shop.titles[1]]
    assert not any(word in prompt_of(scripted_llm.requests[0]) for word in ("film", "released"))


@pytest.mark.filterwarnings("ignore::shelftalk.errors.ShelftalkWarning")
def test_a_run_completes_on_a_real_server(llama_url, encoder, catalog, tmp_path, capsys):
    films, stars, out = tmp_path / "films.csv", tmp_path / "stars.csv", tmp_path / "run"
    names = [title for title in catalog.titles if title.replace(" ", "").isalpha()][:24]
    films.write_text("id,title\n" + "".join(f"{at},{name}\n" for at, name in enumerate(names)))
    rated = ((user, at, 1 + (user + at) % 5) for user in range(3) for at in range(24))
    stars.write_text("user,item,rating\n" + "".join("{},{},{}\n".format(*row) for row in rated))
    sizes = "--users 1 --splits 1 --prompts 2 --k 2 --final 2 --examples 2"
    status = main(
        [
            *("reprompt", str(films), "--ratings", str(stars), "--out", str(out), "--json"),
            *f"--method reprompt --llm any --base-url {llama_url} {sizes}".split(),
            *("--min-ratings", "10", "--min-dislikes", "3"),
            # A tiny model rambles on to any limit.
            *("--llm-set", "extra.max_tokens=24"),
        ]
    )
    printed, errors = capsys.readouterr()
    if status:
        assert "2 of 2 calls to the method's model failed (2 truncated)" in errors
    else:
        assert [(row["method"], row["n"]) for row in json.loads(printed)] == [("reprompt", 1)]
    assert '"text"' in (out / "reprompt" / "lists.jsonl").read_text()
