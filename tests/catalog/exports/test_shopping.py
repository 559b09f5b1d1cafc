"""Chatting with a shop whose products have variants."""

import warnings
from pathlib import Path

import pytest

import shelftalk
from shelftalk.catalog import Settings


@pytest.fixture(scope="module")
def shop():
    with warnings.catch_warnings(action="ignore"):
        path = Path(__file__).with_name("shopify.csv")
        return shelftalk.load(path, settings=Settings(currency="USD"), encoder=None)


@pytest.fixture
def say(shop):
    return shelftalk.Conversation(shop).say


def prices(reply):
    return {item.id: item.fields["variant price"] for item in reply.items}


@pytest.mark.parametrize("size", ["in size M", "in M", "in medium", "size m"])
def test_colour_size_and_price_hold_on_one_variant(say, size):
    reply = say(f"show me a red dress {size} under $50")
    assert prices(reply) == {"tea-dress": 49, "sun-dress": 35}
    assert all(item.fields["size"] == ["M"] for item in reply.items)


def test_a_dislike_keeps_the_other_colours(say):
    reply = say("show me dresses, not red")
    assert prices(reply) == {"wrap-dress": 48, "tea-dress": 20, "silk-gown": 40}
    assert all("Red" not in line for line in reply.text.splitlines()[1:4])


def test_the_cheapest_goes_by_the_variants_that_fit(say):
    reply = say("the cheapest red dress")
    assert list(prices(reply).values()) == [35, 45, 49]
    assert "from $35" in reply.text


def test_a_lift_is_counted_by_variant(say):
    reply = say("a green dress in size M")
    assert reply.action == "no_match"
    assert "4 products" in reply.text
    assert "1 product" in reply.text


def test_a_size_that_nothing_comes_in_is_not_passed_over(say):
    assert say("show me boots in size 12").action == "no_match"


def test_a_question_gets_all_sizes_and_those_that_fit(say):
    say("show me a green dress")
    text = say("what sizes does the first come in?").text
    assert text == "Tea Dress comes in M, L and S. For Green: S."
