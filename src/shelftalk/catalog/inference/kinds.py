"""What one column holds: the first thing that its name suggests and its values bear out."""

import re
from itertools import pairwise
from statistics import median

from shelftalk.catalog.cells.numbers import CLOCK
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import Kind, load_hints
from shelftalk.catalog.inference.profile import MOST, Profile, share
from shelftalk.catalog.prices import is_selling_price

_URL = re.compile(r"^(?:https?://|www\.)\S")
_PATH = re.compile(r"^\S*[/.]\S+$")
_PICTURE = re.compile(r"^\S+\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.I)
_EMAIL = re.compile(r"^[^@\s]+@[\w-]+\.[\w.]+$")
_PHONE = re.compile(r"^\+\d{1,3}[ (-][\d ()-]{7,}$")
_REACHABLE = re.compile(r"\w@\w|\d[\d ()./-]{5}")
_FIGURE = re.compile(r"\d")
_SPACE = re.compile(r"\s")
_CODE = re.compile(r"^(?=[\w.:#/-]*\d)[\w.:#/-]+$")
_SERIAL = re.compile(r"^(?:[A-Za-z]{1,8}[-_]?\d{2}[\w-]*|[A-Za-z]\d+|[\da-f-]{16,}|0\d+|\d{12,})$")
_WHOLE = re.compile(r"^[A-Za-z]*-?\d+$")
_SHELF_PRICE = re.compile(r"^\d+[.,](?:[49]9|[059]0|95)$")

# A name that suggests a number needs less support from the cells than no name does.
_HALF = 0.5
_LONGEST_VALUE = 3.5
_LONGEST_NAMED_VALUE = 5
_HIGHEST_RATING = 100
_LARGEST_SIZE = 60
# With so few rows, values need not repeat to be those of a facet.
_FEW_ROWS = 60


def kind_of(column: Profile) -> Kind:
    """Never `TITLE` or `CAPTION`: the title is chosen by comparing columns."""
    if not (column.sample if column.header.suggests(Kind.TITLE) else column.stated):
        return Kind.BOOKKEEPING
    if _is_private(column):
        return Kind.PRIVATE
    if max(column.matching(_URL), column.matching(_PICTURE)) >= MOST:
        pictures = column.header.suggests(Kind.IMAGE) or column.matching(_PICTURE) >= _HALF
        return Kind.IMAGE if pictures else Kind.LINK
    if _is_tally(column):
        return Kind.BOOKKEEPING
    if _is_glued_id(column):
        return Kind.ID
    if is_selling_price(column.name) and _bears_out(column, Kind.PRICE):
        return Kind.PRICE
    suggested = (hint.kind for hint in column.header.hints if _bears_out(column, hint.kind))
    return next(suggested, None) or _kind_by_values(column)


def measure_of(column: Profile, kind: Kind) -> Measure:
    """What the column measures, if it is read as a number."""
    if kind is Kind.COST:
        return Measure.PRICE
    named = kind in (Kind.PRICE, Kind.YEAR, Kind.RATING, Kind.MINUTES)
    return Measure(kind) if named else Measure.OTHER


def looks_like_id(column: Profile, is_first: bool) -> bool:
    """For a column whose name says nothing: serial codes, or a leading column that counts up."""
    if column.matching(_SERIAL) == 1:
        return True
    if not is_first or not all(cell.isdecimal() and len(cell) < 20 for cell in column.cells):
        return False
    return all(int(one) < int(other) for one, other in pairwise(column.cells))


def _is_private(column: Profile) -> bool:
    if column.header.suggests(Kind.CONTACT) and column.matching(_REACHABLE) >= _HALF:
        return True
    reachable = column.matching(_EMAIL) + column.matching(_PHONE)
    return column.header.suggests(Kind.PRIVATE) or reachable >= _HALF


def _is_slug(column: Profile) -> bool:
    """Whether it is only the last part of a link, such as "Toy_Story"."""
    return (
        column.header.suggests(Kind.LINK)
        and column.distinct >= MOST
        and not column.matching(_SPACE)
    )


def _is_tally(column: Profile) -> bool:
    """Whether it is like `ratings_5`, the number of votes for one grade."""
    graded = any(word.isdigit() for word in column.header.words)
    return graded and column.header.suggests(Kind.RATING) and _counts_votes(column)


def _is_glued_id(column: Profile) -> bool:
    """Whether it is like `imdbid`, and not like `hybrid` or `citric acid`."""
    return column.name.endswith("id") and not column.is_flag and column.matching(_WHOLE) == 1


def _counts_votes(column: Profile) -> bool:
    numbers = column.numbers()
    return bool(numbers) and max(numbers) > _HIGHEST_RATING and all(map(float.is_integer, numbers))


def _bears_out(column: Profile, kind: Kind) -> bool:
    match kind:
        case Kind.ID | Kind.DIGITS | Kind.BOOKKEEPING:
            return True
        case Kind.CODE:
            return column.distinct >= MOST and column.matching(_CODE) >= MOST
        case Kind.IMAGE | Kind.LINK:
            return column.matching(_PATH) >= MOST and not column.numbers()
        case Kind.ALIAS:
            return not column.numbers()
        case Kind.DESCRIPTION | Kind.TEXT:
            is_prose = column.length >= 3 or (column.length > 1 and column.distinct >= MOST)
            return is_prose and not column.numbers()
        case Kind.PEOPLE | Kind.FACET:
            return _has_short_values(column) and not column.numbers() and not column.is_flag
        case Kind.SIZE:
            measured = column.unit or max(column.numbers(), default=0) > _LARGEST_SIZE
            return not (measured and column.numbers()) and _has_short_values(column)
        case Kind.STOCK | Kind.COST if not column.is_flag:
            # Also "12 left" and "about 5": they must not slip through as facets.
            is_name = column.header.suggests(Kind.TITLE, Kind.CAPTION) and not column.numbers()
            return column.matching(_FIGURE) >= _HALF and not is_name
        case Kind.TITLE | Kind.CAPTION | Kind.CONTACT:
            return False
    return not column.is_flag and _bears_out_number(column, kind)


def _bears_out_number(column: Profile, kind: Kind) -> bool:
    numbers = column.numbers(measure_of(column, kind), _HALF)
    if not numbers:
        return False
    match kind:
        case Kind.YEAR:
            return 1000 <= median(numbers) <= 2200
        case Kind.RATING:
            return max(numbers) <= _HIGHEST_RATING
        case Kind.MINUTES:
            # Hours stay hours, unless minutes stand among them.
            is_brief = {"", "min", "sec", "ms"} & {column.unit, *column.units}
            is_clock = column.matching(CLOCK) >= _HALF
            return bool(is_brief) or is_clock or (column.unit == "m" and not column.header.unit)
        case Kind.PRICE:
            return not column.unit or column.unit in load_hints().currencies
    return column.is_in(column.unit)


def _has_short_values(column: Profile) -> bool:
    return column.value_length <= _LONGEST_NAMED_VALUE and not column.has_sentences


def _kind_by_values(column: Profile) -> Kind:
    if column.is_flag:
        return Kind.FACET
    if _is_slug(column):
        return Kind.BOOKKEEPING
    if column.distinct >= MOST and column.matching(_SERIAL) >= MOST:
        return Kind.CODE
    years = column.numbers(Measure.YEAR)
    if not column.unit and share(lambda year: 1800 <= year <= 2050, years) >= MOST:
        return Kind.YEAR
    if column.numbers():
        return _kind_of_numbers(column)
    if column.header.suggests(Kind.QUANTITY) and column.numbers(Measure.MINUTES):
        return Kind.MINUTES
    if column.has_sentences or column.value_length > _LONGEST_VALUE:
        is_stock_phrase = column.distinct <= 1 - MOST and _has_short_values(column)
        return Kind.FACET if is_stock_phrase else Kind.TEXT
    if column.names_people:
        return Kind.PEOPLE
    few = len(column.sample) <= _FEW_ROWS
    # Short phrases between commas are prose, unless they are single words or recur.
    if column.separator == "," and column.value_length > 2 and column.values_distinct > MOST:
        return Kind.TEXT
    return Kind.FACET if few or column.is_list or column.values_distinct <= MOST else Kind.TEXT


def _kind_of_numbers(column: Profile) -> Kind:
    if column.header.words[-2:] == ("product", "category"):
        # A taxonomy's code, as in a Merchant feed, says nothing to a shopper.
        return Kind.BOOKKEEPING
    if "min" in (column.unit, *column.units) and column.is_in("min"):
        return Kind.MINUTES
    if column.unit in load_hints().currencies:
        return Kind.PRICE
    if not column.is_in(column.unit):
        # "500 g" and "1 l" cannot be compared.
        return Kind.FACET
    if column.unit.startswith("/"):
        return Kind.RATING
    if column.header.suggests(Kind.RATING) and _counts_votes(column):
        return Kind.POPULARITY
    is_priced = not column.unit and column.matching(_SHELF_PRICE) >= MOST
    return Kind.PRICE if is_priced else Kind.QUANTITY
