import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from shelftalk.methods.neural.ecr.emotions.labeller import (
    EMOTIONS,
    NO_FEELING,
    EmotionWeights,
    Labeller,
)
from shelftalk.methods.neural.ecr.emotions.teaching import taught
from shelftalk.methods.neural.scripts import Line

SYSTEM = Line(True, "I hate to say it, but try this.")


@pytest.fixture(scope="module")
def weights():
    return taught()


@pytest.fixture(scope="module")
def labeller(weights):
    return Labeller(weights)


def user(text):
    return Line(False, text)


def strongest(feeling):
    return EMOTIONS[np.argmax(feeling)]


# None of these is among the examples.
@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("We really loved those boots", "like"),
        ("We didn't really love those boots", "negative"),
        ("WE DIDN’T LIKE THE SOUP", "negative"),
        ("Haven't heard of her, what is the book about?", "curious"),
        ("Haha, so glad!", "happy"),
        ("thanks for helping me out", "grateful"),
        ("Hi, I'm looking for a red wine", "neutral"),
        ("I used to play that as a kid", "nostalgia"),
        ("Yes, I agree with that", "agreement"),
        ("Wow, I had no idea they sold those", "surprise"),
    ],
)
def test_each_emotion_is_found(labeller, text, emotion):
    assert strongest(labeller.feeling(user(text))) == emotion


def test_a_line_may_show_several_emotions(labeller):
    feeling = labeller.feeling(user("That was awful. Thanks, though!"))
    shown = {emotion for emotion, chance in zip(EMOTIONS, feeling, strict=True) if chance}
    assert shown == {"negative", "grateful"}


def test_the_words_of_a_title_show_no_emotion(labeller):
    one, other = (
        labeller.feeling(Line(False, f"I saw {title}", (row,), ("I saw ", row)))
        for row, title in enumerate(["I Hate You", "Love Actually"])
    )
    assert one == other != labeller.feeling(user("I saw I Hate You"))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text() | st.lists(st.sampled_from(["not", "love", "?", ",", "wow", "."])).map(" ".join))
def test_at_most_three_likely_emotions_are_kept(labeller, text):
    kept = [chance for chance in labeller.feeling(user(text)) if chance]
    assert len(kept) <= 3
    assert all(chance > 0.1 for chance in kept)
    assert sum(kept) <= 1 + 1e-9


@pytest.mark.parametrize("text", ["", " ?! ", "🙂"])
def test_a_line_without_words_has_no_emotion(labeller, text):
    assert labeller.feeling(user(text)) == NO_FEELING


def test_the_labeller_is_the_same_when_taught_again_or_read_back(weights):
    assert taught() == weights == EmotionWeights.model_validate_json(weights.model_dump_json())


@pytest.mark.parametrize("features", [{}, {"^": [0.0]}, {"love": [0.0] * 9}])
def test_damaged_weights_are_refused(features):
    with pytest.raises(ValidationError, match="do not fit"):
        EmotionWeights(features=features)


def test_the_users_entity_takes_its_line_and_the_systems_takes_the_answer(labeller):
    script = (user("I loved it"), SYSTEM, SYSTEM, user("That was awful"), user("Thanks"))
    found = [strongest(labeller.reaction(script, turn)) for turn in range(5)]
    assert found == ["like", "negative", "negative", "negative", "grateful"]


def test_an_entity_that_was_not_answered_has_no_emotion(labeller):
    assert labeller.reaction((user("I loved it"), SYSTEM), 1) == NO_FEELING
