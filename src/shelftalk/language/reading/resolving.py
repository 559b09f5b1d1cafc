"""Choosing among a mention's candidates: its column, its values, and its relation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shelftalk.catalog import Measure
from shelftalk.catalog.words import words
from shelftalk.language.context import Context
from shelftalk.language.lexicon import AnyOf, Attribute
from shelftalk.language.reading.labels import Kind, Relation, Role
from shelftalk.language.reading.linking import Candidates, Feature, Linker
from shelftalk.language.reading.message import LIKELY, Mention
from shelftalk.language.reading.model import (
    COSINE_SCALE,
    COSINES,
    HEADS,
    Floats,
    Model,
    softmax,
    unit,
)
from shelftalk.language.reading.proposals import Match, Proposer
from shelftalk.language.reading.quantities import Quantity
from shelftalk.language.reading.tokens import Token
from shelftalk.preferences import Value

_RENOWN, _CUES = 0.8, {Feature.NAMED_NEARBY: 9.0, Feature.HELD: 2.0}
"""Priors among people, in log odds. The made-up catalogues have too few namesakes to teach them."""
_RIVAL = 0.5
"""Another link that is this share as likely as the best is meant as well."""
_LINKED = 0.3
"""A term's link that is less likely than this is not made."""
_BOUNDING = {"under", "below", "above"}
"""A figure after one of these limits something."""
_SIZE_NAMED = 20.0
"""In log odds: the figure in "size 12" is a size, though no item comes in it."""
_RELATIONS = list(Relation)
_FIGURES = _RELATIONS.index(Relation.LOW)
_UPWARD = {Relation.ABOVE, Relation.AT_LEAST, Relation.HIGH, Relation.MORE, Relation.MOST}
_LEVEL = {Relation.EQUAL, Relation.AROUND}


class Resolver:
    def __init__(self, proposer: Proposer, model: Model) -> None:
        self._proposer, self._catalog = proposer, proposer.catalog
        self.linker = linker = Linker(proposer)
        self._columns = model.vectors(linker.column_texts(), HEADS.column)
        self._values = model.vectors(linker.value_texts(), HEADS.value)

    def linked(
        self, mention: Mention, tokens: Sequence[Token], output: Floats, context: Context
    ) -> Mention | None:
        """None where the mention means none of the candidates."""
        found = self.linker.candidates(tokens, mention.start, mention.end, mention.kind, context)
        scores = self._scores(output, found)
        before = tokens[mention.start - 1].word if mention.start and found.quantity else ""
        if before in _BOUNDING:
            scores[0] = -np.inf
        elif own := [
            at for at, a in enumerate(self.linker.attributes) if a.label == before == "size"
        ]:
            scores[found.attributes != own[0]] -= _SIZE_NAMED
        chances = self._chances(scores, found)
        best, of_values = int(chances.argmax()), chances * found.features[:, Feature.VALUE]
        if best == 0 and mention.role is Role.WANT and of_values.max() >= _LINKED:
            best = int(of_values.argmax())
        if best == 0:
            return None
        attribute, value = self.linker.attributes[found.attributes[best]], found.values[best]
        chance = float(chances[best])
        if attribute.numeric:
            meant = [self._main_number(one, tokens) for one in self.linker.attributes]
            attribute = meant[found.attributes[best]]
            same = [meant[at] is attribute for at in found.attributes[1:]]
            chance = float(chances[1:][same].sum())
        elif value is None:
            # A name that nobody has is as unknown among actors as among directors, and a size
            # that nothing has is none of the sizes near it.
            people = found.features[:, Feature.PEOPLE] > found.features[:, Feature.VALUE]
            sizes = (found.attributes == found.attributes[best]) & (before == "size")
            chance = max(chance, float(chances[people if people[best] else sizes].sum()))
        else:
            likely = {v: c for v, c in zip(found.values, chances.tolist(), strict=True) if v}
            blend = self._proposer.blend(tokens[mention.start : mention.end])
            is_blend = any(value in part for part in blend)
            choices = blend if is_blend else (self._options(value, likely, found.matches),)
            chance = sum(likely.get(option, 0) for part in choices for option in part)
            related, paraphrase = self._related(value, found.matches), value not in found.matches
            mention = replace(mention, choices=choices, related=related, paraphrase=paraphrase)
            mention = replace(mention, match=found.matches.get(value, Match(0)))
        least = LIKELY if mention.paraphrase and mention.role is Role.AVOID else _LINKED
        if mention.kind is Kind.TERM and chance < least:
            return None
        mention = replace(mention, attribute=attribute, certainty=mention.certainty * chance)
        return _with_relation(mention, attribute.numeric, found.quantity, output[HEADS.relations])

    def _scores(self, output: Floats, found: Candidates) -> Floats:
        weights, spelled = output[HEADS.weights], unit(output[HEADS.words])
        features, figure = found.features, found.quantity
        cosines = (
            (self._columns[0] @ unit(output[HEADS.column]))[found.attributes],
            (self._columns[1] @ spelled)[found.attributes],
            (self._values[0] @ unit(output[HEADS.value]))[found.vectors],
            (self._values[1] @ spelled)[found.vectors],
        )
        scores: Floats = COSINE_SCALE * weights[:COSINES] @ cosines + features @ weights[COSINES:]
        if figure and figure.high >= 100 and not figure.could_be_years:
            scores[features[:, Feature.YEAR] > 0] = -np.inf
        if figure and features[:, Feature.PRICE].any():
            # A bare figure is no rating in a shop that has prices and no ratings.
            cued = features[:, [Feature.NAMED_NEARBY, Feature.SAME_UNIT, Feature.YEARLIKE]].any(
                axis=1
            )
            scores[(features[:, Feature.UNRECORDED] > 0) & ~cued] = -np.inf
        if features[:, Feature.SAME_UNIT].any():
            # A figure with a unit limits something, if only what is not recorded.
            scores[0] = -np.inf
        return scores

    def _chances(self, scores: Floats, found: Candidates) -> Floats:
        chances, features = softmax(scores), found.features
        people = np.flatnonzero(features[:, Feature.PEOPLE] * features[:, Feature.VALUE])
        if len(people) > 1:
            # Of namesakes, or of one person's roles, the best known is the likeliest.
            names = filter(None, (found.values[at] for at in people))
            prior = _RENOWN * np.log1p([self._proposer.renown(name) for name in names])
            prior += features[people][:, list(_CUES)] @ list(_CUES.values())
            chances[people] = chances[people].sum() * softmax(scores[people] + prior.astype("f4"))
        return _without_false_absences(chances, found)

    def _main_number(self, attribute: Attribute, tokens: Sequence[Token]) -> Attribute:
        """A price is the main one and a time is the total, unless the message names another."""
        number = self._catalog.numbers.get(attribute.column or "")
        if number is None or (main := self._catalog.number(number.measure)) is None:
            return attribute
        own = tuple(word[:4] for word in set(words(number.label)) - set(words(main.label)))
        is_lesser = main.measure is Measure.PRICE or number.name in main.parts
        if not is_lesser or any(token.word.startswith(own) for token in tokens):
            return attribute
        return next(one for one in self.linker.attributes if one.column == main.name)

    def _options(
        self, best: Value, chances: dict[Value, float], matches: dict[Value, Match]
    ) -> AnyOf:
        """The best value, and those that the same words name: "shoes", "running shoes"."""
        how, person = matches.get(best), self._catalog.facets[best.column].people

        def is_meant(value: Value) -> bool:
            match, rival = matches.get(value), chances[value] >= _RIVAL * chances[best]
            if person or value.column != best.column:
                return rival and value.name.casefold() == best.name.casefold()
            if not (how and match) or Match.INNER in how:
                return rival and match == how
            # "Wool" is also "merino wool", but no cashmere, though a group of synonyms has both.
            kin = Match.WHOLE | Match.TAIL | (how & ~Match.SYNONYM if Match.WHOLE in how else how)
            return bool(match & kin & ~Match.MISSPELT) and Match.INNER not in match

        meant = tuple(dict.fromkeys((best, *filter(is_meant, chances))))
        # "Bikes" are road bikes, and no bike racks.
        heads = tuple(v for v in meant if matches.get(v, Match(0)) & (Match.WHOLE | Match.TAIL))
        return tuple(v for v in meant if not heads or matches.get(v) is not Match.OPENING)

    def _related(self, best: Value, matches: dict[Value, Match]) -> AnyOf:
        lexicon = self._proposer.lexicon
        return tuple(
            value
            for value, match in matches.items()
            if (value.name == best.name and self._catalog.facets[value.column].people)
            or (lexicon.is_substance(value.column) and match in (Match.TAIL, Match.OPENING))
        )


def _without_false_absences(chances: Floats, found: Candidates) -> Floats:
    """A column does not lack a value that the words name, so that chance goes to the value."""
    named = found.features[:, [Feature.WHOLE, Feature.SYNONYM]].sum(axis=1)
    named *= 1 - found.features[:, Feature.INNER]
    for column in set(found.attributes[named > 0].tolist()):
        own = found.attributes == column
        lacking = own & (found.features[:, Feature.VALUE] == 0)
        chances[(own * named * chances).argmax()] += chances[lacking].sum()
        chances[lacking] = 0
    return chances


def _with_relation(
    mention: Mention, numeric: bool, figure: Quantity | None, logits: Floats
) -> Mention | None:
    """A figure gets a bound, and a word for a number gets a degree."""
    is_figure = mention.kind is Kind.NUMBER or (numeric and mention.text[0].isdigit())
    if mention.kind is Kind.COLUMN or not (numeric or (is_figure and figure)):
        return mention
    if is_figure and figure is None:
        return None
    first = 0 if is_figure else _FIGURES
    chances = softmax(logits[:_FIGURES] if is_figure else logits[_FIGURES:])
    relation = _RELATIONS[first + int(chances.argmax())]
    # Only the direction counts: whether a bound is strict is no reason for doubt.
    alike = [
        (one in _UPWARD, one in _LEVEL) == (relation in _UPWARD, relation in _LEVEL)
        for one in _RELATIONS
    ]
    certainty = mention.certainty * float(chances @ alike[first : first + len(chances)])
    figure = figure if is_figure else None
    return replace(mention, quantity=figure, relation=relation, certainty=certainty)
