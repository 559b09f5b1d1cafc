"""What the reader's model can say of a message. Its outputs follow the order of these classes."""

from enum import StrEnum, auto


class Act(StrEnum):
    """What a message does. It may do several things."""

    WISH = auto()
    ALSO = auto()
    INSTEAD = auto()
    MEANT = auto()
    WITHDRAW = auto()
    INDIFFERENT = auto()
    SURPRISE = auto()
    MORE = auto()
    LIKE = auto()
    SEEN = auto()
    REJECT = auto()
    ACCEPT = auto()
    QUESTION = auto()
    COMPARE = auto()
    WHY = auto()
    OPTIONS = auto()
    YES = auto()
    NO = auto()
    COMPLAIN = auto()
    UNDO = auto()
    RESTART = auto()
    REPEAT = auto()
    RECAP = auto()
    INTERVIEW = auto()
    GREET = auto()
    THANKS = auto()
    BYE = auto()
    HELP = auto()
    ASIDE = auto()
    OFFTOPIC = auto()
    FOREIGN = auto()


class Kind(StrEnum):
    """What sort of thing a mention names."""

    TERM = auto()
    """A value, a degree such as "cheap", or a need. Its link to the catalogue says which."""
    NUMBER = auto()
    COLUMN = auto()
    TITLE = auto()
    PLACE = auto()
    """Listed items, as in "the second one" or "those"."""
    COUNT = auto()
    AGE = auto()


class Role(StrEnum):
    """What the user says of a mention."""

    NONE = auto()
    WANT = auto()
    AVOID = auto()
    ALLOW = auto()
    DROP = auto()
    KEEP = auto()
    SAME = auto()
    ASK = auto()
    PICK = auto()
    LIKE = auto()
    SEEN = auto()
    TAKE = auto()


class Relation(StrEnum):
    """How a column's numbers stand to a figure or, from `LOW` on, to each other."""

    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="
    EQUAL = "="
    AROUND = "~"
    LOW = auto()
    HIGH = auto()
    LESS = auto()
    MORE = auto()
    LEAST = auto()
    MOST = auto()


ASKING = (Act.WHY, Act.COMPARE, Act.QUESTION, Act.OPTIONS)
