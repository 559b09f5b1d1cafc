"""What rows say of what they lack and whom they suit: free-from claims, ages and genders."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog, Mask, Rows
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.words import fold, name_key, singular, words
from shelftalk.preferences import Audience, AvoidText
from shelftalk.retrieval.postings import Postings
from shelftalk.retrieval.rowsets import distinct
from shelftalk.retrieval.terms import spoken, stem
from shelftalk.storage import Arrays, cached

_CLAUSE_END = re.compile(
    r"[.;!?\n•]|\b(?:but|though|however|with|may)\b|(?:,|\band) (?=contains?\b|has\b|is\b)"
)
_LIST = r"(?:\w+(?: \w+)?(?:, |/|,? and |,? n?or | & )){0,8}"
_DENIAL_BEFORE = re.compile(
    r"(?:\b(?:no|non|zero|faux|mock|imitation|vegan|vegetarian|meatless|instead of|resists?)[ -]"
    r"(?:added |artificial |harsh )?"
    r"|(?:\bwithout|\bfree (?:from|of)|\bcontains? no|(?:not|n't|never) contains?):? "
    r"(?:any |the use of |using )?"
    rf"{_LIST}(?:\w+ )?|\bno {_LIST}\w+(?: \w+)?,? n?or )$"
)
_DENIAL_AFTER = re.compile(
    r"(?:-?(?:, \w+-?){0,5}(?:,? and |,? or | & |/)\w+)?[ -]free\b(?! from| of)"
)
"""As in "gluten, dairy and nut free". A mere comma does not do: "nuts, gluten free"."""
_WARNING = re.compile(r"\b(?:may contain|traces? of|contains)\b[^.\n]*\.?")
_RESISTING = re.compile(r"[ -](?:resistant|proof|look|effect|alternative|substitute)\b")
_HEDGE = re.compile(r"(?:\b(?:not|never|almost|nearly)|n't)\W+(?:\w+\W+){0,3}$")
_DENYING = (
    "no non zero without free not never faux mock imitation vegan vegetarian resist resistant "
    "meatless proof look effect instead alternative substitute"
)
_PLANTS = (
    "coconut almond soy soya tofu oat rice cashew peanut nut cocoa shea corn chickpea buckwheat"
)
_FROM_PLANT = re.compile(rf"\b(?:{_PLANTS.replace(' ', '|')}) $")
"""Before a member of a group: coconut milk is no dairy, and rice flour has no gluten."""

_YEARS = r"(?:years?|yrs?)(?: old| of age)?"
_LOWEST_AGE = re.compile(
    rf"\b(\d\d?) ?(?:{_YEARS} )?(?:and|&|or) (?:over|up|older|above)\b"
    rf"|\b(?:ages? (\d\d?) ?(?:\+|[-–] ?\d|to \d)|(\d\d?) ?\+ ?{_YEARS}|(\d\d?) ?{_YEARS} ?\+)"
    rf"|\b(?:suitable from|children (?:over|from|aged)|from (?:the )?age(?: of)?) (\d\d?)\b(?! ?mo)"
    rf"|\b(?:not|never|unsuitable)\b[^.]{{0,50}}\b(?:under|below)(?: the age of)?[ -](\d\d?)"
    rf"(?:s\b| ?{_YEARS}|\.|$)"
    r"|\b(adults? only|not (?:suitable |recommended )?for (?:children|kids))"
)
_AGE_CUES = ("year", "yr", "age", "aged", "adult", "children", "kid")
_CERTIFICATES = {"g": 0, "u": 0, "pg": 0, "e": 0, "r": 17, "m": 17, "t": 13, "x": 18, "tv ma": 17}
_CERTIFYING = re.compile(r"certific|mpaa|pegi|esrb|bbfc|^rat(?:ed|ing)$|(?:age|content) ?rating")
_ADULT, _CHILD = 18, 10
_CHILDREN = ("kid", "child", "youth", "junior", "toddler", "baby", "boy", "girl", "infant")
_KEEPING_AWAY = ("reach of children", "away from children", "child resistant", "baby blue")
_GENDERS = {
    "men": frozenset({"man", "male", "menswear", "gent", "boy", "unisex"}),
    "women": frozenset({"woman", "female", "womenswear", "lady", "girl", "unisex"}),
}
_POSSESSOR = re.compile(r"\b(?:(?:wo)?men'?s|ladies|unisex|for (?:wo)?men|(?:boy|girl)'?s)\b")


class Suitability(NamedTuple):
    """Rows that are neither are silent on the matter."""

    unfit: Mask
    confirmed: Mask


class Claims:
    def __init__(self, catalog: Catalog, postings: Postings) -> None:
        self._catalog, self._postings = catalog, postings
        self.of: Callable[[AvoidText | Audience], Suitability] = lru_cache(32)(self._suitability)

    @cached_property
    def has_genders(self) -> bool:
        men, women = self._genders["men"], self._genders["women"]
        return self._catalog.lists_products and bool((men != women).any())

    def _suitability(self, wish: AvoidText | Audience) -> Suitability:
        if isinstance(wish, AvoidText):
            return self._absence(wish)
        if wish.who != "children":
            own, (other,) = self._genders[wish.who], self._genders.keys() - {wish.who}
            return Suitability(self._genders[other] & ~own, own)
        too_young = self._lowest_ages > (_CHILD if wish.age is None else wish.age)
        meant = ~np.isnan(self._lowest_ages)
        if self._catalog.lists_products:
            mentioning = self._mask(map(self._postings.mentioning, _CHILDREN))
            meant |= mentioning & ~self._mask(map(self._postings.mentioning, _KEEPING_AWAY))
        return Suitability(too_young, meant & ~too_young)

    def _absence(self, wish: AvoidText) -> Suitability:
        """A row's claim outweighs a member, as in gluten-free bread, but not a warning of one."""
        has, declared = self._mentions(wish.text, is_member=False)
        for phrase in wish.unless:
            declared |= self._mentions(phrase, is_member=False)[0]
        keys = {name_key(f"{wish.text} free"), *map(name_key, wish.unless)}
        for facet in self._catalog.facets.values():
            if facet.flag and name_key(facet.label) in keys:
                for code, value in enumerate(facet.values):
                    says_all = is_yes(value) or name_key(facet.label).endswith("free")
                    (declared if is_yes(value) else has)[facet.rows_with(code)] |= says_all
        members = (self._mentions(member, is_member=True)[0] for member in wish.including)
        covered = np.logical_or.reduce([self._mask([]), *members])
        has |= covered & ~declared
        for row in np.flatnonzero(covered & declared).tolist():
            warnings = " ".join(_WARNING.findall(fold(self._catalog.prose(row))))
            has[row] |= shows(warnings, wish, unfit=True)
        return Suitability(has, declared & ~has)

    def _mentions(self, phrase: str, is_member: bool) -> tuple[Mask, Mask]:
        """The rows that affirm the phrase somewhere, and those that deny it somewhere."""
        mentioning = self._postings.mentioning
        affirming, denying = (
            self._mask([mentioning(phrase)]),
            self._mask(mentioning(f"{one} free") for one in (phrase, singular(phrase))),
        )
        if self._catalog.lists_products:
            cues = self._cued | self._planted if is_member else self._cued
            for row in np.flatnonzero((affirming | denying) & cues).tolist():
                stances = set(_stances(self._catalog.prose(row), phrase, is_member))
                affirming[row] = True in stances or (affirming[row] and not stances)
                denying[row] = False in stances
        return affirming, denying

    @cached_property
    def _cued(self) -> Mask:
        return self._mask(map(self._postings.mentioning, _DENYING.split()))

    @cached_property
    def _planted(self) -> Mask:
        return self._mask(map(self._postings.mentioning, _PLANTS.split()))

    @cached_property
    def _lowest_ages(self) -> NDArray[np.float32]:
        return cached("ages", self._catalog.fingerprint, self._read_ages)["lowest"]

    def _read_ages(self) -> Arrays:
        catalog, lowest = self._catalog, np.full(len(self._catalog), np.nan, np.float32)
        cues = _AGE_CUES if catalog.lists_products else ()
        for row in distinct(np.empty(0, np.int32), *map(self._postings.mentioning, cues)).tolist():
            found = (m[m.lastindex or 0] for m in _LOWEST_AGE.finditer(fold(catalog.prose(row))))
            lowest[row] = min((int(n) if n.isdigit() else _ADULT for n in found), default=np.nan)
        for facet in catalog.facets.values():
            if _CERTIFYING.search(" ".join(words(facet.name))):
                for code, value in enumerate(facet.values):
                    figure = re.search(r"\d\d?", value)
                    age = int(figure[0]) if figure else _CERTIFICATES.get(" ".join(words(value)))
                    lowest[facet.rows_with(code)] = np.nan if age is None else age
        return {"lowest": lowest}

    @cached_property
    def _genders(self) -> Arrays:
        return cached("genders", self._catalog.fingerprint, self._read_genders)

    def _read_genders(self) -> Arrays:
        """A facet's word for a gender counts. In a title, only "men's" and the like do."""
        catalog = self._catalog
        meant = {who: self._mask([]) for who in _GENDERS}

        def note(text: str, rows: Rows | int) -> None:
            said = {singular(singular(word)) for word in words(text)}
            for who, names in _GENDERS.items():
                if not names.isdisjoint(said):
                    meant[who][rows] = True

        for facet in catalog.facets.values() if catalog.lists_products else ():
            for code, value in enumerate(facet.values):
                note(value, facet.rows_with(code))
        for row, title in enumerate(catalog.titles if catalog.lists_products else ()):
            if found := _POSSESSOR.findall(fold(f"{title} {catalog.ids[row]}").replace("’", "'")):
                note(" ".join(found), row)
        return dict(meant)

    def _mask(self, groups: Iterable[Rows]) -> Mask:
        mask = np.zeros(len(self._catalog), np.bool_)
        for rows in groups:
            mask[rows] = True
        return mask


def shows(text: str, wish: AvoidText | Audience, unfit: bool) -> bool:
    """Whether a passage is why its row is unfit for a wish, or else confirmed for it."""
    if isinstance(wish, Audience):
        return wish.who == "children" and bool(_LOWEST_AGE.search(fold(text)))
    sought = [(wish.text, unfit, False)]
    sought += [(one, True, unfit) for one in (wish.including if unfit else wish.unless)]
    return any(stance in _stances(text, phrase, member) for phrase, stance, member in sought)


def _stances(text: str, phrase: str, is_member: bool) -> Iterable[bool | None]:
    """For each mention: True if it is affirmed, False if denied, None if of something else."""
    said = list(map(_root, spoken(phrase)))
    for clause in _CLAUSE_END.split(fold(text).replace("’", "'").replace("‑", "-")):
        found = list(re.finditer(r"[^\W_]+", clause))
        roots = [_root(word[0]) for word in found]
        for at in (n for n, root in enumerate(roots) if said and roots[n : n + len(said)] == said):
            start, end = found[at].start(), found[at + len(said) - 1].end()
            before, after = clause[max(start - 160, 0) : start], clause[end : end + 80]
            denial = _DENIAL_BEFORE.search(before)
            contained = re.search(r"(?<!not )\bcontains?:? $", before) and after[1:5] != "free"
            if denial or (_DENIAL_AFTER.match(after) and not contained):
                yield bool(_HEDGE.search(before[: denial.start()] if denial else before))
            elif _RESISTING.match(after) or (is_member and _FROM_PLANT.search(before)):
                yield None
            else:
                yield not re.search(r"(?:\bnot|n't) (?:suitable for |an? )?$", before)


@lru_cache(1 << 14)
def _root(word: str) -> str:
    return stem(singular(word))
