"""Finds where a sentence says that guidance is raised, cut, narrowed, kept or withdrawn."""

import re
from dataclasses import dataclass

from research.financials.figure import Action
from research.financials.readers.prose import scope
from research.text.amounts import Amount
from research.text.dates import FULL_MONTH
from research.text.measures import family, mentions

_VERBS = {
    Action.RAISED: r"(?:rais|increas|improv)(?:e|es|ed|ing)|(?:lift|boost)(?:s|ed|ing)?|hik(?:es|ed|ing)",
    Action.CUT: r"cut(?:s|ting)?|lower(?:s|ed|ing)|(?<=to )lower|(?<=we )lower|"
    r"(?:reduc|decreas)(?:e|es|ed|ing)|"
    r"slash(?:es|ed|ing)?|trim(?:s|med|ming)?",
    Action.NARROWED: r"(?:narrow|tighten)(?:s|ed|ing)?",
    Action.KEPT: r"(?:(?:re-?)?(?:affirm|confirm)|maintain)(?:s|ed|ing)?|reiterat(?:e|es|ed|ing)|"
    r"keep(?:s|ing)?|kept|hold(?:s|ing)",
    Action.WITHDRAWN: r"withdr(?:aw|aws|awing|awn|ew)|(?:suspend|rescind|retract|pull)(?:s|ed|ing)?|"
    r"discontinu(?:e|es|ed|ing)|no longer (?:providing|affirming|reaffirming)",
}
_ANY_VERB = "|".join(f"(?P<{action}>{verbs})" for action, verbs in _VERBS.items())
_VERB = re.compile(rf"\b(?:{_ANY_VERB})\b", re.I)
_NOUN = r"(?:guidance|outlook|forecasts?|targets?|expectations?|projections?|guide)\b"
_BREAKS = (
    r"in|on|to|by|with|from|at|as|than|that|which|but|while|due|because|despite|above|below|versus|over|"
    r"is|are|was|were|we|will|has|have|about|into|against|within|ahead|per(?! (?:diluted |common )?share)"
)
_BETWEEN = rf"(?:(?!(?:{_BREAKS}|(?<!end )(?<!ends )(?<!point )(?<!ents )(?<!all )of|for) )[^\s;:]+ )"
_ACTIVE = re.compile(rf"\b(?:{_ANY_VERB}) (?P<between>{_BETWEEN}{{0,12}}?){_NOUN}", re.I)
_PASSIVE = re.compile(
    rf"\b{_NOUN}(?: (?:for|of) (?:(?!due |to |and |with )[^\s,;]+ ){{0,7}}?| | range )(?:(?:is|are|was|were|"
    r"has|have|been|being|"
    r"now|also) )*"
    rf"(?:{_ANY_VERB})\b(?<!ing)(?<![^d]e)(?<!s)(?! (?:our|the|its|costs?)\b)",
    re.I,
)
_UNCHANGED = re.compile(
    rf"\b{_NOUN}.{{0,60}}?\b(?:unchanged|intact|(?:not|n['’]t) changed)|"
    r"\b(?:no changes? (?:to|in)|not chang\w+|consistent with (?=our (?:previous|"
    rf"prior))) ?{_BETWEEN}{{0,6}}{_NOUN}|"
    r"\b(?:continues? to|still) (?:expect|anticipate|estimate|project|forecast|target)",
    re.I,
)
_DIRECTED = re.compile(
    rf"\b(?:(?:revis|updat|adjust|tak|took|mov|bring)\w* {_BETWEEN}{{0,8}}?{_NOUN}|"
    rf"{_NOUN} (?:is|was|has been) (?:revised|adjusted)) "
    r"(?:(?P<raised>up(?:wards?)?|higher)|(?P<cut>down(?:wards?)?|lower))\b",
    re.I,
)
_DISOWNED = re.compile(rf"\b{_NOUN}.{{0,80}}(?P<withdrawn>no longer (?:be relied|valid|applie))", re.I)
_OF_THE_WORLD = re.compile(
    r"\b(?:\w*economic|market|industry|prices?|pricing|demand|GDP|weather|rating|credit|emissions?|"
    r"(?<!tax )rate|analysts?|investors?|customers?|consensus|street|inflation|leverage|savings|synerg\w+)\b",
    re.I,
)
_OF_THE_COMPANY = re.compile(
    r"guidance|outlook|forecast|\b(?:year|annual|fiscal|20\d\d|financial|profit)", re.I
)
_NOT_DONE = re.compile(
    r"\b(?:not|never|without|if|whether|could|(?-i:may)|might|would|unless|should)\b[^,;]*$|"
    r"\bno (?:plans?|duty|obligation|intention)\b[^,;]*$|n['’]t [^,;]*$",
    re.I,
)
_DONE_BEFORE = re.compile(
    r"\b(?:last (?:quarter|year|month|call)|(?:previous|prior|last) (?:earnings )?call|earlier this year|"
    r"as a reminder|recall|previously|had|since|after|when)\b,? (?:[\w']+,? ){0,3}$",
    re.I,
)
_DATED_BEFORE = re.compile(
    rf"\b[Ii]n (?:early |mid-|late )?{FULL_MONTH}|[Aa]s previously|[Aa]t the time|as soon as"
)
_OF_ALL_GUIDANCE = re.compile(
    r"\b(?:financial|profit\w*|earnings|top|bottom|line|previous(?:ly)?|prior|issued|announced|provided|"
    r"communicated|formal|low|ends?|ranges?|components|other|and|long|term|business|company['’]s)\b",
    re.I,
)
_AS_AN_ADJECTIVE = re.compile(r"\b(?:our|the|an?|this|its|of|with|by|and our) (?:recently |newly )?$", re.I)


@dataclass(frozen=True)
class Revision:
    action: Action
    start: int
    end: int
    measures: tuple[str, ...]
    """The measures that it names. With none, it is about the guidance as a whole."""


def action_between(old: Amount, new: Amount) -> Action:
    """Returns how guidance moved from one range to the next, by their middles."""
    if new.middle != old.middle:
        return Action.RAISED if new.middle > old.middle else Action.CUT
    return Action.NARROWED if new.low > old.low else Action.KEPT


def revisions_in(sentence: str) -> list[Revision]:
    """Returns the revisions that the sentence announces, in order. Denied, possible and past ones are not."""
    if "?" in sentence or not re.search(rf"{_NOUN}|continues? to|still", sentence, re.I):
        return []
    found: dict[int, tuple[Action, int]] = {}
    for pattern in (_ACTIVE, _PASSIVE, _DIRECTED, _DISOWNED, _UNCHANGED):
        for match in pattern.finditer(sentence):
            action = next((name for name in _VERBS if match.groupdict().get(name)), Action.KEPT)
            if _is_announced(match):
                found.setdefault(match.start(), (action, match.end()))
    starts = sorted(found)
    return [
        Revision(
            found[start][0], start, found[start][1], _measures(sentence, start, found[start][1], following)
        )
        for start, following in zip(starts, [*starts[1:], len(sentence)], strict=False)
    ]


def _is_announced(match: re.Match[str]) -> bool:
    before, words = match.string[: match.start()], match[0]
    if match.re is _UNCHANGED:
        return True
    if _NOT_DONE.search(re.split(r"\b(?:and (?=has|have|is|are)|but )", before)[-1]) or _DONE_BEFORE.search(
        before
    ):
        return False
    if re.search(r"(?:ed|ew)\b", words.split()[0]) and _DATED_BEFORE.search(match.string):
        return False
    if match.re is _ACTIVE:
        # "Increased confidence and a strong outlook", and "our increased guidance", announce nothing.
        is_its_object = re.match(
            r"(?:our|its|their|the|both|all|full|fiscal|annual|FY|Q\d|20\d\d)", match["between"], re.I
        )
        is_short = len(match["between"].split()) <= 4 and not re.search(
            r",|\band an?\b|^and (?!\w+(?:ing|ed|s) )", match["between"]
        )
        if not (is_its_object or is_short) or _AS_AN_ADJECTIVE.search(before):
            return False
    else:
        words = " ".join(before.split()[-3:]) + " " + words
    if re.search(r"(?i)\b(?:improv|hold|keep)", words) and "guidance" not in words.lower():
        return False
    named = _OF_THE_COMPANY.search(words) or mentions(match.string[match.start() : match.end() + 40])
    return bool(named) and not _OF_THE_WORLD.search(
        words + "".join(re.findall(r"^ (?:on|for)(?: \w+){1,3}", match.string[match.end() :]))
    )


def _measures(sentence: str, start: int, end: int, following: int) -> tuple[str, ...]:
    """Returns the measures in "raising our sales guidance", "EPS guidance was cut" or "outlook for sales"."""
    lead = (
        re.search(r"(?:[\w-]+ ){0,4}$", sentence[:start]) if re.match(_NOUN, sentence[start:], re.I) else None
    )
    trail = re.match(
        r"(?: ranges?)? (?:for|on|of) (?:(?!due|despite|because|to |by |as |given)[^\s;$]+ ?){1,14}",
        sentence[end:following],
    )
    words = (lead[0] if lead else "") + sentence[start:end] + (trail[0] if trail else "")
    named = [family(each.measure.key) for each in mentions(words)]
    if re.search(r"\bearnings (?!per|call|release)", words, re.I) and not named[1:]:
        named.append("eps")
    active = _ACTIVE.match(sentence, start)
    if (
        active
        and not named
        and (name := scope.name_in(_OF_ALL_GUIDANCE.sub("", _VERB.sub("", active["between"]))))
    ):
        return (
            name.lower() if name.istitle() else name,
        )  # Such as "production guidance", which is not the whole of it.
    return tuple(dict.fromkeys(named))
