import torch

from shelftalk.methods.neural.ecr.companions import Companions

LIKE, NEGATIVE, MIXED, NONE = (0.9, 0.0), (0.0, 0.9), (0.2, 0.7), (0.0, 0.0)
DIALOGUES = [
    [(0, LIKE), (1, LIKE), (2, NEGATIVE), (1, LIKE), (0, NONE)],
    [],
    [(0, LIKE), (1, MIXED), (3, LIKE)],
    [(0, NEGATIVE), (4, NEGATIVE), (0, NEGATIVE)],
]


def one_hot(entities):
    """With these vectors, a companion is P(j | i) itself."""
    return torch.eye(5)[entities]


def companions(dialogues=DIALOGUES):
    return Companions(dialogues, torch.device("cpu"))


def of_the_first_entity_before(dialogue, most=None):
    found = companions().before(torch.tensor([0]), torch.tensor([dialogue]), one_hot, most)
    return found[0].tolist()


def test_a_later_entity_counts_once_a_dialogue_if_it_shares_an_emotion():
    assert companions().of(torch.arange(5), one_hot).tolist() == [
        [0, 0.5, 0, 0.25, 0.25],
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
    ]


def test_a_training_dialogue_sees_only_the_pairs_of_those_before_it():
    assert of_the_first_entity_before(0) == [0, 0, 0, 0, 0]
    assert of_the_first_entity_before(2) == [0, 1, 0, 0, 0]
    assert of_the_first_entity_before(3, most=2) == [0, 0.5, 0, 0.5, 0]


def test_dialogues_without_a_pair_give_no_companions():
    assert not companions([[(0, LIKE)]]).of(torch.arange(5), one_hot).any()
