"""Building the two graphs, and finding their nodes in what people say."""

import json

import pytest
from pydantic import ValidationError

from shelftalk import ShelftalkError
from shelftalk.catalog import Role, Settings, read_catalog
from shelftalk.datasets import load_dataset
from shelftalk.dialogue import Turn
from shelftalk.errors import ShelftalkWarning
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.graphs.linking import Linker, own_words
from shelftalk.methods.neural.graphs.words import build_word_graph
from shelftalk.methods.neural.scripts import script
from shelftalk.preferences import ItemRef

FILMS = [
    ("Scary Comedy", 1984, ["Comedy", "Horror"], ["Tom Hanks", "Common"]),
    ("Big", 1988, ["Comedy"], ["Tom Hanks", "Betty White", "Monica Potter"]),
    *(
        (f"Potter {n}", 1990 + n, ["Sci-Fi"], ["Tom Hanks", "Betty White", "Monica Potter"])
        for n in range(4)
    ),
    ("Lonely", None, [], []),
]
RESOURCES = ["Big_(film)", "Scary_Comedy", "Tom_Hanks", "Hans_Zimmer", "Yes_(band)", "Far_Town"]
RESOURCES += ["Heist_film"]


@pytest.fixture(scope="module")
def catalog():
    plot = "A common tale of a white whale."
    rows = [
        {"id": f"f{n}", "title": title, "year": year, "genres": genres, "cast": cast, "plot": plot}
        for n, (title, year, genres, cast) in enumerate(FILMS)
    ]
    roles = {"id": Role.ID, "title": Role.TITLE, "year": Role.NUMBER, "plot": Role.TEXT}
    roles |= {"genres": Role.FACET, "cast": Role.FACET}
    return read_catalog(rows, Settings(noun="film", roles=roles))


@pytest.fixture
def side_data(tmp_path):
    names = [f"<http://dbpedia.org/resource/{name}>" for name in RESOURCES]
    files = {
        "entity2id.json": {name: number for number, name in enumerate(names)},
        "id2entity.jsonl": {"f1": names[0], "f0": names[1], "f2": None},
        "dbpedia_subkg.json": {
            "0": [[7, 2], [8, 3], [8, 4], [9, 0]],
            "1": [[8, 3]],
            "3": [[5, 5], [4, 6]],
        },
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    edges = "RelatedTo\tscary\tghosts\nSynonym\tghost\tspook\nIsA\tghost\tghost\nIsA\tthe\tword\n"
    (tmp_path / "conceptnet_one_hop_edges.txt").write_text(edges)
    return {"dbpedia": tmp_path, "conceptnet": tmp_path}


def neighbours(graph, name):
    pairs = zip(graph.heads + graph.tails, graph.tails + graph.heads, strict=True)
    return {graph.names[other] for one, other in pairs if graph.names[one] == name}


def line(catalog, text, *ids):
    return script([Turn("user", text, items=tuple(map(ItemRef, ids)))], catalog)[0]


def linked(graph, said):
    return [graph.names[entity] for entity in Linker(graph).entities(said)]


def test_without_side_data_the_graph_is_the_columns(catalog):
    graph = build_graph(catalog, {})
    assert graph.names[: graph.items] == list(catalog.titles)
    around = {name.lower() for name in neighbours(graph, "Scary Comedy")}
    assert around == {"comedy", "horror", "tom hanks", "common", "1980s"}
    assert "from the catalogue's columns" in graph.note
    assert "Of 7 films, 1 with no edge" in graph.note
    assert KnowledgeGraph.model_validate_json(graph.model_dump_json()) == graph


def test_dbpedia_is_tied_to_the_catalogues_rows(catalog, side_data):
    graph = build_graph(catalog, side_data, "dbpedia")
    assert graph.names[: graph.items] == list(catalog.titles)
    assert neighbours(graph, "Hans Zimmer") == {"Big", "Scary Comedy", "Far Town", "Heist film"}
    assert "Of 7 films, 5 with no edge" in graph.note
    said = line(catalog, "Yes, heists with hans zimmer, in a far town")
    assert linked(graph, said) == ["Heist film", "Hans Zimmer"]


def test_both_sources_share_their_people(catalog, side_data):
    graph = build_graph(catalog, side_data)
    assert graph.names.count("Tom Hanks") == 1
    assert {"Hans Zimmer", "1980s"} <= neighbours(graph, "Big")


def test_pruning_keeps_every_item_and_what_ties_items_together(catalog, side_data):
    graph = build_graph(catalog, side_data, min_items=2)
    assert graph.names[: graph.items] == list(catalog.titles)
    assert neighbours(graph, "Hans Zimmer") == {"Big", "Scary Comedy"}
    assert not {"Common", "Far Town", "Yes (band)"} & set(graph.names)
    assert build_graph(catalog, side_data, min_items=99).size == len(catalog)


def test_asking_for_dbpedia_without_it_warns_and_uses_the_columns(catalog):
    with pytest.warns(ShelftalkWarning, match="no DBpedia"):
        assert build_graph(catalog, {}, "dbpedia") == build_graph(catalog, {}, "columns")


@pytest.mark.parametrize("content", ["{", "[]", '{"0": [[1]]}', '{"x": []}', None])
def test_a_damaged_subgraph_is_named(catalog, side_data, content):
    path = side_data["dbpedia"] / "dbpedia_subkg.json"
    path.write_text(content) if content else path.unlink()
    with pytest.raises(ShelftalkError, match="dbpedia_subkg"):
        build_graph(catalog, side_data)


@pytest.mark.parametrize("damage", [{"heads": []}, {"relations": []}, {"phrases": {"x": [999]}}])
def test_a_damaged_saved_graph_is_refused(catalog, damage):
    with pytest.raises(ValidationError, match="do not fit"):
        KnowledgeGraph.model_validate(build_graph(catalog, {}).model_dump() | damage)


@pytest.mark.parametrize(
    ("text", "ids", "expected"),
    [
        ("COMEDIES with tom hanks, or Hanks's", [], ["comedy", "tom hanks"]),
        ("something funny from the 80's", [], ["comedy", "1980s"]),
        ("scifi or science fiction", [], ["sci-fi"]),
        ("I loved Scary Comedy (1984)", ["f0"], ["scary comedy"]),
        ("horror like Scary Comedy", ["f0"], ["horror", "scary comedy"]),
        ("that one", ["f1", "gone"], ["big"]),
        ("Yes, a common white Potter film for Tom", [], []),
        ("Betty White", [], ["betty white"]),
    ],
)
def test_linking(catalog, side_data, text, ids, expected):
    found = linked(build_graph(catalog, side_data), line(catalog, text, *ids))
    assert [name.lower() for name in found] == expected


def test_linking_in_a_shop(small_shop):
    shop = read_catalog(small_shop, Settings(roles={"category": Role.FACET}))
    assert linked(build_graph(shop, {}), line(shop, "a dress, I think")) == ["Dresses"]


def test_the_words_of_a_title_are_not_the_speakers(catalog):
    assert own_words(line(catalog, "Not Scary Comedy (1984)!", "f0")) == ["not"]


def word_pairs(graph):
    return {
        frozenset((graph.words[one], graph.words[other]))
        for one, other in zip(graph.heads, graph.tails, strict=True)
    }


def test_the_word_graph_is_conceptnet_where_there_is_one(side_data):
    lines = [["the", "scary", "ghosts"], ["scary", "ghost", "rare"]]
    whole, pruned = (build_word_graph(lines, side_data, most) for most in (None, 2))
    assert word_pairs(whole) == {frozenset({"scary", "ghost"}), frozenset({"ghost", "spook"})}
    assert word_pairs(pruned) == {frozenset({"scary", "ghost"})}
    assert [whole.words[node] for node in whole.nodes(["the", "spooks", "rare"])] == ["spook"]
    assert "ConceptNet" in whole.note


def test_else_it_joins_words_that_are_said_together_beyond_chance():
    pairs = [("warm", "wool"), ("light", "linen"), ("rain", "hood")]
    graph = build_word_graph([["please", *pair] for pair in pairs] * 4, {})
    assert word_pairs(graph) == set(map(frozenset, pairs))
    assert "training dialogues" in graph.note
    assert build_word_graph([[]], {}).size == 0


def test_a_damaged_line_of_conceptnet_is_named(side_data):
    (side_data["conceptnet"] / "conceptnet_one_hop_edges.txt").write_text("IsA\ta\tb\nIsA\tc\n")
    with pytest.raises(ShelftalkError, match="line 2"):
        build_word_graph([], side_data)


@pytest.mark.slow
def test_redials_graph_links_names_and_no_small_talk(data_dir):
    redial = load_dataset("redial")
    graph = build_graph(redial.catalog, redial.training().side_data)
    said = "Hi! Yes, I will have a good time tonight. Bye, and enjoy the Will Smith comedies"
    assert linked(graph, line(redial.catalog, said)) == ["Will Smith", "comedy"]
