"""HTML in a cell, as text.

An HTML parser would take "a <b and c> d" or "<untitled>" for tags and lose them. So only what is
plainly a tag goes: a well-known name, a closing tag, or one with attributes.
"""

import re
from html import unescape

_BLOCKS = (
    "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|table|thead|tbody|tfoot|tr|blockquote|pre|section|article"
    "|header|footer|figure|figcaption|details|summary|center|html|head|body"
)
_CELLS = "td|th"
_INLINE = "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|code|cite|mark|del|ins|img|meta|wbr|o:p"
_ATTRIBUTES = r"""(?=\s[^<>=]*=)(?:"[^"<]*"|'[^'<]*'|[^<>"'])*+"""
_HIDDEN = re.compile(
    r"<(script|style|template)(?:\s[^<>]*)?>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<!doctype[^<>]*>",
    re.I | re.S,
)
_TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCKS})|(?P<cell>{_CELLS})|{_INLINE})(?:\s*/?|{_ATTRIBUTES})>"
    r"""|</[a-z][\w:-]*\s*>|<[a-z][\w:-]*(?=\s+[\w:-]+=["'])""" + _ATTRIBUTES + ">",
    re.I,
)
# With its semicolon only, or "?a=1&copy=2" would gain a ©.
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,31}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")


def without_markup(text: str) -> str:
    """Tags go, blocks become lines, and entities become the characters that they stand for."""
    text = text.replace("\xa0", " ")
    if "<" in text and (stripped := _TAG.sub(_gap, _HIDDEN.sub(" ", text))) != text:
        lines = (" ".join(_unescaped(line).split()) for line in stripped.split("\n"))
        return "\n".join(filter(None, lines))
    return _unescaped(text).strip() if "&" in text else text


def _gap(tag: re.Match[str]) -> str:
    return "\n" if tag["block"] else " " if tag["cell"] else ""


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]).replace("\xa0", " "), text)
