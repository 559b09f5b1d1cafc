"""The kinds of thing that a stretch of a message can mention."""

from dataclasses import dataclass

from shelftalk.language.lexicon import AnyOf, Attribute
from shelftalk.preferences import Range


@dataclass(frozen=True, slots=True)
class Values:
    """Facet values: every choice must be met, each by any one of its options."""

    choices: tuple[AnyOf, ...]
    person: bool = False
    related: AnyOf = ()
    """What else to exclude if this is unwanted: a director's acting, "chicken stock"."""


@dataclass(frozen=True, slots=True)
class Titles:
    """Items by name, likeliest first. A `series` is named by what its titles share."""

    rows: tuple[int, ...]
    series: bool = False


@dataclass(frozen=True, slots=True)
class Positions:
    """Items by their place in the last list; no rows if the list has no such place."""

    rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Limit:
    range: Range


@dataclass(frozen=True, slots=True)
class Degree:
    """A number spoken of without figures. `use` is more, less, high, low, most or least."""

    column: str
    use: str

    @property
    def upward(self) -> bool:
        return self.use in ("more", "high", "most")

    @property
    def comparative(self) -> bool:
        return self.use in ("more", "less")

    @property
    def superlative(self) -> bool:
        return self.use in ("most", "least")


@dataclass(frozen=True, slots=True)
class Count:
    items: int


@dataclass(frozen=True, slots=True)
class Unrecorded:
    """A limit on something that the catalogue does not hold."""

    attribute: Attribute


@dataclass(frozen=True, slots=True)
class Subject:
    """Free text. It is a `thing` where it names what is wanted rather than describing it."""

    text: str
    thing: bool = False


@dataclass(frozen=True, slots=True)
class Stranger:
    """Something that looks like a name and is nowhere in the catalogue."""

    name: str
    announced: bool = True
    """False where it is only a word that nobody knows, which may as well be slang."""


Mention = Values | Titles | Positions | Limit | Degree | Count | Unrecorded | Subject | Stranger
