"""Reads the numbers that a report tags in its own HTML (inline XBRL)."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from research.parsed import TaggedFact

_STANDARD = ("dei", "us-gaap", "ifrs-full")
_ZERO = re.compile(r"zero|^[-–—]$|^(?:no|none|nil)$", re.I)
_LARGEST_SCALE = 12


def tagged_facts(tree: LexborHTMLParser) -> tuple[TaggedFact, ...]:
    """Returns the standard facts about the whole company, as the SEC's company facts later will.

    A fact that cannot be read is left out. Of one that is tagged twice, the more exact is kept.
    """
    periods = dict(_periods(tree))
    units = {
        node.attributes.get("id"): "/".join(text.rpartition(":")[2] for text in _texts(node, "measure"))
        for node in tree.css(r"xbrli\:unit")
    }
    facts: dict[tuple[str, ...], TaggedFact] = {}
    for node in sorted(tree.css(r"ix\:nonfraction"), key=_exactness):
        attributes = node.attributes
        taxonomy, _, tag = (attributes.get("name") or "").partition(":")
        period, unit = periods.get(attributes.get("contextref")), units.get(attributes.get("unitref"))
        if taxonomy in _STANDARD and period and unit and (value := _value(node)) is not None:
            facts[tag, unit, *period] = TaggedFact(tag, unit, *period, f"{value:f}")
    return tuple(facts.values())


def _periods(tree: LexborHTMLParser) -> Iterator[tuple[str | None, tuple[str, str]]]:
    """Yields each context's id and period, except those of a segment, a share class or another part."""
    for context in tree.css(r"xbrli\:context"):
        if context.css_first(r"xbrli\:segment, xbrli\:scenario"):
            continue
        texts = [text for name in ("startdate", "enddate", "instant") for text in _texts(context, name)]
        try:
            days = [date.fromisoformat(text[:10]).isoformat() for text in texts]
        except ValueError:
            continue
        if days:
            yield context.attributes.get("id"), (days[0], days[-1])


def _texts(node: LexborNode, name: str) -> list[str]:
    return [found.text().strip() for found in node.css(rf"xbrli\:{name}")]


def _exactness(node: LexborNode) -> float:
    decimals = node.attributes.get("decimals") or ""
    return float(decimals) if re.fullmatch(r"-?[0-9]+|INF", decimals) else 0


def _value(node: LexborNode) -> Decimal | None:
    attributes = node.attributes
    shown, style, scale = node.text().strip(), attributes.get("format") or "", attributes.get("scale") or "0"
    if attributes.get("xsi:nil") == "true":
        return None
    if _ZERO.search(style) or _ZERO.search(shown):
        return Decimal(0)
    if "commadecimal" in style.replace("-", ""):
        shown = shown.replace(".", "").replace(",", ".")
    digits = re.sub(r"[,\s']", "", shown)
    readable = re.fullmatch(r"[0-9]{0,20}\.?[0-9]{1,20}", digits) and re.fullmatch(r"-?[0-9]{1,2}", scale)
    if not readable or abs(int(scale)) > _LARGEST_SCALE:
        return None
    return Decimal(digits).scaleb(int(scale)) * (-1 if attributes.get("sign") == "-" else 1)
