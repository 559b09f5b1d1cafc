"""Reading a list of titles as language models write one."""

import re
from dataclasses import dataclass

_LONGEST_LINE = 400
_MARKER = re.compile(r"(?:#{1,6} )?[*_]{0,2}(?:\(?#?\d{1,3}[.):][*_]{0,2}(?!\d)|[-*+•–] )\s*")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_ENCLOSED = re.compile(r"(\*{1,3}|_{1,3}|`)(.+?)\1|[\"“«]([^\"“”«»]+)[\"”»]")
_DECORATION = ' \t*_`"“”«»'
_YEAR = re.compile(r"[(\[](?:[^()\[\]]*\D)?((?:1[5-9]|20)\d\d)(?!\d)[^()\[\]]*[)\]]")
_LOOSE_YEAR = re.compile(r"(?:,| [-–—]) ((?:1[5-9]|20)\d\d)(?= *$|[.,:]| [-–—(])")
_REMARK = re.compile(r" [-–—|] |—|: |; | [(\[]|,? (?:directed |written )?by |\. ")


@dataclass(frozen=True, slots=True)
class ListedTitle:
    line: str
    """As written, without its number or bullet."""
    spellings: tuple[str, ...]
    """What the title may be, the longest first. A remark is not always told from a subtitle."""
    year: int | None = None


def parse_titles(text: str) -> list[ListedTitle]:
    """One entry per listed line. Where some lines are numbered or bulleted, the rest are prose."""
    titles = map(parse_title, _entries(text))
    return [title for title in titles if title.spellings]


def parse_title(line: str) -> ListedTitle:
    text = _LINK.sub(r"\1", line[:_LONGEST_LINE]).strip()
    dated = _YEAR.search(text, 1) or _LOOSE_YEAR.search(text)
    if dated:
        text = text[: dated.start()]
    if enclosed := _ENCLOSED.match(text):
        spellings = [enclosed[2] or enclosed[3]]
    else:
        cuts = [cut for cut in _REMARK.finditer(text) if not _opens_subtitle(cut)]
        spellings = [text, *(text[: cut.start()] for cut in reversed(cuts))]
    bare = (spelling.strip(_DECORATION).rstrip(":,").strip(_DECORATION) for spelling in spellings)
    year = int(dated[1]) if dated else None
    return ListedTitle(line.strip(), tuple(dict.fromkeys(filter(None, bare))), year)


def _opens_subtitle(cut: re.Match[str]) -> bool:
    """ "Alien: Covenant" is another work, where "Alien: a slow horror" is a remark."""
    following = cut.string[cut.end() :].split()
    return cut[0] == ": " and 2 * sum(word.islower() for word in following) <= len(following)


def _entries(text: str) -> list[str]:
    lines = [line.expandtabs(4) for line in text.splitlines() if any(map(str.isalnum, line))]
    marked = [
        (len(line) - len(line.lstrip()), marker[0], line.lstrip()[marker.end() :])
        for line in lines
        if (marker := _MARKER.match(line.lstrip()))
    ]
    if not marked:
        prose = re.compile(r"^(?:#+ |```)|:[*_]*$")
        return [line for line in lines if not prose.search(line.strip())]
    # Bullets under a numbered or less indented line are remarks on it.
    if numbered := [entry for _, marker, entry in marked if any(map(str.isdigit, marker))]:
        return numbered
    margin = min(indent for indent, _, _ in marked)
    return [entry for indent, _, entry in marked if indent == margin]
