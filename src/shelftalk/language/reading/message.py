"""A message as the model read it: its acts and its mentions."""

from dataclasses import dataclass
from functools import cached_property

from shelftalk.language.lexicon import AnyOf, Attribute
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from shelftalk.language.reading.proposals import Match
from shelftalk.language.reading.quantities import Quantity
from shelftalk.language.reading.tokens import Token
from shelftalk.preferences import Audience, AvoidText, Want

LIKELY, SURE = 0.5, 0.75
"""The certainty at which a wish is a limit, and that at which it may end in "nothing fits"."""
_NO_MATCH = Match(0)
_DESTRUCTIVE = (Act.RESTART, Act.UNDO)


@dataclass(frozen=True)
class Mention:
    """Tokens `start` up to `end`. A term with no attribute is a need that no column holds."""

    start: int
    end: int
    text: str
    kind: Kind
    role: Role
    certainty: float
    """The chance that the mention, its role and its link are all right."""
    attribute: Attribute | None = None
    choices: tuple[AnyOf, ...] = ()
    """All must be met, each by any one option. None where the column lacks the value."""
    related: AnyOf = ()
    """What else goes if this is unwanted: a director's acting, "chicken stock"."""
    paraphrase: bool = False
    """Whether the values were linked by meaning alone."""
    match: Match = _NO_MATCH
    """How the words name them."""
    relation: Relation | None = None
    quantity: Quantity | None = None
    rows: tuple[int, ...] = ()
    series: bool = False
    need: Audience | AvoidText | Want | None = None
    """What a set phrase such as "nut-free" asks for."""

    @property
    def column(self) -> str | None:
        return self.attribute.column if self.attribute else None

    @property
    def is_item(self) -> bool:
        return self.kind in (Kind.TITLE, Kind.PLACE)


@dataclass(frozen=True)
class Message:
    tokens: list[Token]
    chances: dict[Act, float]
    mentions: list[Mention]
    truncated: bool = False

    @cached_property
    def acts(self) -> frozenset[Act]:
        """The likeliest, and others that are likely enough."""
        likeliest = max(self.chances, key=self.chances.__getitem__)
        return frozenset(
            act
            for act, chance in self.chances.items()
            if chance >= (SURE if act in _DESTRUCTIVE else LIKELY) or act is likeliest
        )

    @property
    def says_too(self) -> bool:
        said = [token.word for token in self.tokens if token.key]
        return said[-1:] == ["too"] or said[-2:] == ["as", "well"]

    def having(self, *roles: Role) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles]
