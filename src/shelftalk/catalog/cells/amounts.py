"""One number with its sign, currency or unit, however it is spelled."""

import math
import re
from typing import Literal, NamedTuple

from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.words import fold

Decimal = Literal[".", ","]

_PLAIN = re.compile(r"-?\d{1,15}(?:\.\d\d?)?", re.A)
_SPACES = re.compile(r"[\s\u200b\u200e\u200f]+")
_AMOUNT = re.compile(
    r"(?P<sign>[-+])? ?(?P<before>[^-+\d\s.,]{1,4}\.??)? ?(?P<inner>[-+])?"
    r"(?P<digits>\d+(?:[.,' ]\d+)*|[.,]\d+)(?P<exponent>[eE][-+]?\d{1,3})?"
    r"(?:[.,]--?|(?P<trailing>-))? ?(?P<after>[^\d\s.,-].{0,15}?)?\.?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SCALE = re.compile(r"(?:/|out of|of|von|sur|de) ?(5|10|20|100)(?: stars)?")
_STARS = re.compile(r"([★⭐]+)(½?)☆*")
_COUNT = r"(\d+(?:[.,]\d+)?) ?"
_SPAN = re.compile(
    rf"(?:pt?)?(?:{_COUNT}d(?:ays?)?[t, ]*)?(?:{_COUNT}(?:h|hrs?|hours?|std)\.?(?: and|,)? ?)?"
    rf"(?:{_COUNT}(?:m|mins?|minutes?)\.?,? ?|(?<=[h ])(\d\d?))?(?:{_COUNT}(?:s|secs?|seconds?))?"
)
_MINUTES_IN = (1440, 60, 1, 1, 1 / 60)
_MULTIPLES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SIGNS = str.maketrans("−–‑’`٫٬", "---''.'") | _FULL_WIDTH
_LONGEST_AMOUNT = 64


class Amount(NamedTuple):
    value: float
    unit: str = ""
    """As it is shown, or a rating's scale such as "/5"."""


def parse_amount(cell: str, decimal: Decimal = ".", abbreviated: bool = False) -> Amount | None:
    """Read "$1,200", "(12,50 €)", "3.5 kg", "2h 10m" or "4.5/5".

    `decimal` settles only "1,234" and "1.234". Unless `abbreviated`, "4K" is a name.
    """
    if _PLAIN.fullmatch(cell):
        return Amount(float(cell))
    if len(cell) > _LONGEST_AMOUNT:
        return None
    text, negative = _tidied(cell)
    amount = _parse_figures(text, decimal, abbreviated) or _parse_span(text) or _parse_stars(text)
    if amount is None or not math.isfinite(amount.value):
        return None
    return Amount(-amount.value, amount.unit) if negative else amount


def decimal_shown(cell: str) -> Decimal | None:
    """The decimal mark that the cell proves: "," for both "1,5" and "1.000.000"."""
    match = _match(cell)
    if not match or _could_be_either(match) or parse_amount(cell, abbreviated=True) is None:
        return None
    digits = match["digits"]
    if _GROUPED.fullmatch(digits) and not match["exponent"]:
        return "." if "," in digits else "," if "." in digits else None
    last = digits.rstrip("0123456789")[-1:]
    return "." if last == "." else "," if last == "," else None


def is_ambiguous(cell: str) -> bool:
    """Whether it is like "1.234", which the decimal mark makes a thousand times larger."""
    return (match := _match(cell)) is not None and _could_be_either(match)


def _match(cell: str) -> re.Match[str] | None:
    is_marked = ("." in cell or "," in cell) and len(cell) <= _LONGEST_AMOUNT
    return _AMOUNT.fullmatch(_tidied(cell)[0]) if is_marked else None


def _could_be_either(match: re.Match[str]) -> bool:
    return not match["exponent"] and _EITHER.fullmatch(match["digits"]) is not None


def _tidied(cell: str) -> tuple[str, bool]:
    """With plain spaces and signs, and whether it was in an accountant's brackets."""
    text = _SPACES.sub(" ", cell.translate(_SIGNS)).strip().removeprefix("'")
    bracketed = text.startswith("(") and text.endswith(")")
    return (text[1:-1].strip() if bracketed else text), bracketed


def _parse_figures(text: str, decimal: Decimal, abbreviated: bool) -> Amount | None:
    if not (match := _AMOUNT.fullmatch(text)):
        return None
    digits = _plain_digits(match["digits"], decimal, is_scientific=bool(match["exponent"]))
    units = _unit(match["before"] or "", match["after"] or "", abbreviated)
    signs = [sign for sign in match.group("sign", "inner", "trailing") if sign]
    if digits is None or units is None or len(signs) > 1:
        return None
    value = float("".join(signs) + digits + (match["exponent"] or ""))
    return Amount(value if units.value == 1 else round(value * units.value, 6), units.unit)


def _plain_digits(digits: str, decimal: Decimal, is_scientific: bool) -> str | None:
    """As Python writes the number, if its groups are in their places."""
    is_fraction = _EITHER.fullmatch(digits) and (is_scientific or decimal in digits)
    if digits.isdecimal() or (_GROUPED.fullmatch(digits) and not is_fraction):
        return re.sub(r"\D", "", digits)
    head = digits.rstrip("0123456789")
    whole, mark = head[:-1], head[-1]
    if mark not in ".," or mark in whole:
        return None
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        return None
    return re.sub(r"\D", "", whole) + "." + digits[len(head) :]


def _unit(before: str, after: str, abbreviated: bool) -> Amount | None:
    """The unit, and how many of it one stands for. Only known units count: "32B" is a name."""
    lists, after = load_hints(), fold(after)
    if before:
        currency = lists.units.get(fold(before).rstrip("."), "")
        # "$5 CAD" is in Canadian dollars.
        unit = lists.units.get(after, "") if after and after not in _MULTIPLES else currency
        is_money = lists.currencies >= {currency, unit}
        return Amount(_MULTIPLES.get(after, 1), unit) if is_money else None
    if abbreviated and after in _MULTIPLES:
        return Amount(_MULTIPLES[after])
    if scale := _SCALE.fullmatch(after):
        return Amount(1, f"/{scale[1]}")
    if not after or after in lists.counted:
        return Amount(1)
    return Amount(1, lists.units[after]) if after in lists.units else None


def _parse_span(text: str) -> Amount | None:
    """A length of time in several units, as people write it or as ISO 8601 does: "PT1H30M"."""
    match = _SPAN.fullmatch(text := text.lower())
    counts = zip(match.groups(), _MINUTES_IN, strict=True) if match else ()
    parts = [float(count.replace(",", ".")) * minutes for count, minutes in counts if count]
    # Alone, "3D" and "90s" are names.
    return Amount(round(sum(parts), 2), "min") if len(parts) + text.startswith("p") > 1 else None


def _parse_stars(text: str) -> Amount | None:
    match = _STARS.fullmatch(text)
    return Amount(len(match[1]) + len(match[2]) / 2, "/5") if match else None
