"""Tells a move to another exchange from a delisting. Both are filed under Item 3.01 of Form 8-K."""

import re

from research.text.sentences import sentences

_ITEM = re.compile(r"^\W*Item\s*3\.01\b(.*?)(?=^\W*(?:Item\s*\d\.\d\d|SIGNATURES?\b)|\Z)", re.I | re.M | re.S)
# The item's own title speaks of failure and of delisting, whichever it reports.
_TITLE = re.compile(
    r"Notice\s+of\s+Delisting.{0,100}?Standards?\b(?:\W+Transfer\s+of\s+Listing)?", re.I | re.S
)
_EXCHANGES = {
    "nasdaq": "Nasdaq",
    "nyse_american": "NYSE (?:American|MKT)",
    "nyse": "NYSE|New York Stock Exchange",
    "cboe": "Cboe",
    "texas": "Texas Stock Exchange|TXSE",
    "long_term": "Long-Term Stock Exchange|LTSE",
}
_EXCHANGE = f"(?:{'|'.join(_EXCHANGES.values())})"
_WHICH = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _EXCHANGES.items()), re.I)
_TRANSFER = re.compile(
    rf"\b(?:transfer|mov(?:e|ing)|switch|relocat|migrat|uplist)\w*\b.{{0,200}}?\bto\W+(?:the\W+)?{_EXCHANGE}"
    rf"|\b(?:approved|authorized) for (?:listing|trading) on\W+(?:the\W+)?{_EXCHANGE}"
    rf"|\b(?:begin|commence|start)\w* (?:trading|to trade) on\W+(?:the\W+)?{_EXCHANGE}",
    re.I,
)
_TO_COME = re.compile(r"\b(?:will|to|expect\w*|intend\w*|approved|authorized|instead|new)\b", re.I)
_REASSURANCE = re.compile(
    r"\b(?:(?:not|nor) (?:\w+ ){0,3}(?:result|due|related|because|response|reflect|received?)|"
    r"unrelated|no notice)\b[^.;]*",
    re.I,
)
_TROUBLE = re.compile(
    r"deficien|non-?compliance|(?:not|no longer) (?:\w+ ){0,2}(?:in compliance|compl[yi]|meet|satisf)|"
    r"regain\w* compliance|\bfail(?:ed|s|ure)\b|minimum (?:closing )?bid|delisting determination|"
    r"\bproceedings\b|\bappeal|\bhearing|\bbelow\b|\bcure\b|"
    r"\bOTC|over-the-counter|\bpink\b|bankruptcy|chapter 11|\bmerger\b",
    re.I,
)
_BY_THE_EXCHANGE = re.compile(r"\bsuspen[ds]|\breceived\b.{0,30}\b(?:notice|letter|notification)", re.I)
_BY_CHOICE = re.compile(
    r"\bvoluntar|\bboard\b|\b(?:chose|chosen|decided|decision|elected|its intention)\b", re.I
)


def moves_listing(text: str) -> bool:
    """Whether an 8-K's Item 3.01 reports only a move to another exchange. In doubt it is a delisting."""
    return is_transfer(" ".join(_TITLE.sub("", item) for item in _ITEM.findall(text)))


def transfer_sentence(text: str) -> str:
    """Returns the sentence in which Item 3.01 reports only a move to another exchange, or else nothing."""
    if not moves_listing(text):
        return ""
    items = " ".join(" ".join(_TITLE.sub("", item) for item in _ITEM.findall(text)).split()).lstrip(". ")
    said = (items[start:end] for start, end in sentences(items, 0, len(items)))
    return next(filter(_names_a_move, said), items)


def is_transfer(passage: str) -> bool:
    passage = _REASSURANCE.sub("", " ".join(passage.split()))
    is_forced = _TROUBLE.search(passage) or (
        _BY_THE_EXCHANGE.search(passage) and not _BY_CHOICE.search(passage)
    )
    return _names_a_move(passage) and not is_forced


def _names_a_move(passage: str) -> bool:
    """In any words, a move names two exchanges and something still to come."""
    exchanges = {found.lastgroup for found in _WHICH.finditer(passage)}
    return bool(_TRANSFER.search(passage) or (len(exchanges) > 1 and _TO_COME.search(passage)))
