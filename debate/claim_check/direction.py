"""Which way a text says that something went, and whether a claim says the opposite."""

import re
from collections.abc import Sequence
from itertools import pairwise

from debate.claim_check.figures import Figure, Kind
from debate.claim_check.matching import comparable
from debate.claim_check.words import Spot, words_of

UP = (
    r"up(?! to\b)|r[io]se[ns]?|rising|gr[eo]w(?:s|n|th|ing)?|increas(?:e[ds]?|ing)|gain(?:s|ed|ing)?|higher"
    r"|(?:climb|jump|soar|expand)(?:s|ed|ing)?|surg(?:e[ds]?|ing)|rall(?:y|ied|ies)|expansion|rais(?:e[ds]?|ing)"
    r"|outperform\w*|beat"
)
DOWN = (
    r"down|f[ae]ll(?:s|en|ing)?|(?:declin|decreas|plung|tumbl|reduc)(?:e[ds]?|ing)|drop(?:s|ped|ping)?"
    r"|lower(?:ed)?|shr[aiu]nk(?:s|ing)?|slid(?:es?)?|(?:slip|dip)(?:s|ped)?|s[au]nk|slump(?:s|ed)?|lost|cut"
    r"|contracted|(?:contrac|reduc)tion|compress(?:ed|ion)|drawdown|sell-?off|underperform\w*|missed|lagged"
)
MOVE = re.compile(rf"(?<![\w-])(?:(?P<up>{UP})|{DOWN})\b", re.IGNORECASE)
MOVE_AFTER = re.compile(
    r" (?:(?:year|quarter)[- ]o\w+[- ]\w+ |yoy |y/y |annual |sequential |revenue |sales |one-day )?"
    r"(?:(?P<up>increase|growth|gain|rise|jump|surge|rally|expansion|higher|above|more|premium)"
    r"|decrease|decline|drop|fall|loss|reduction|contraction|drawdown|sell-?off|lower|below|less|discount)\b",
    re.IGNORECASE,
)
# A verb does not reach past another figure or into the next clause.
CLAUSE_BREAK = re.compile(r"[,;:|(]\s|(?<![A-Za-z\d])\d|\b(?:and|but|while|with|as|on|despite|after)\b")
OUTCOME = re.compile(
    r"\b(?:(?P<up>profit|income|gain|earnings|earned|surplus|inflow|positive)|loss|lost|deficit|outflow)(?:e?s)?"
    r"(?: per share)?(?: (?:of|was|were|at|a|about|totaled))* $",
    re.IGNORECASE,
)
ALLOWS_A_MINUS = re.compile(
    rf"\b(?:{DOWN}|loss\w*|deficit|negative|below|under|off|behind|trail\w+|outflows?|used|burn\w*|costs?"
    r"|charges?|expenses?|headwinds?|drag|hit|short|shed|gave|weak\w*|worse|move[ds]?|swing|deviations?|sigma)\b|σ",
    re.IGNORECASE,
)
VERB_REACH = 5  # Words between a verb and its figure.
ALIKE = 4  # The likeness at which two verbs speak of the same thing.


def _way(match: re.Match[str] | None) -> int:
    return 0 if match is None else 1 if match["up"] else -1


def _verb_before(figure: Figure) -> re.Match[str] | None:
    verbs = list(MOVE.finditer(CLAUSE_BREAK.split(figure.spot.before)[-1]))
    if verbs and len(words_of(verbs[-1].string[verbs[-1].end() :])) <= VERB_REACH:
        return verbs[-1]
    return None


def movement(figure: Figure) -> int:
    """1 for "rose 5%", "a 5% gain" or "+5%"; -1 for their opposites; 0 where the text does not say."""
    if figure.kind is Kind.PERCENT and (figure.sign or figure.bracketed):
        return figure.sign or -1
    verb = _verb_before(figure)
    # "Growth slowed to 5%" and "growth fell to 5%" both report growth.
    if verb and figure.kind is Kind.PERCENT and re.search(r"\bgrowth\b.* (?:to|from) $", verb.string, re.I):
        return 0
    return _way(MOVE_AFTER.match(figure.spot.after)) or _way(verb)


def _outcome(figure: Figure) -> int:
    """1 for a profit, -1 for a loss."""
    return figure.sign or -figure.bracketed or _way(OUTCOME.search(figure.spot.before))


def opposed(claimed: Figure, source: Figure) -> bool:
    """Whether two figures of the same size differ in sign or direction."""
    if not claimed.is_amount or not claimed.number:
        return False
    if claimed.sign and claimed.sign == source.sign:
        return False
    if movement(claimed) * movement(source) < 0:
        return True
    if (
        claimed.kind is not Kind.PERCENT
        and not claimed.bracketed
        and _outcome(claimed) * _outcome(source) < 0
    ):
        return True
    if claimed.sign < 0:
        return not _may_be_negative(source)
    return source.sign < 0 and not _may_be_negative(claimed)


def _may_be_negative(figure: Figure) -> bool:
    nearby = f"{figure.spot.before} {figure.spot.after[:30]}"
    return figure.sign < 0 or figure.bracketed or bool(ALLOWS_A_MINUS.search(nearby))


def backwards_change(figures: Sequence[Figure]) -> str | None:
    """Finds "rose from 5 to 4" and "fell to 5 from 4"."""
    for first, second in pairwise(figure for figure in figures if figure.is_amount):
        lead = re.search(r"\b(from|to) $", first.spot.before)
        between = first.spot.source[first.spot.end : second.spot.start]
        if not lead or not comparable(first, second) or first.sign or second.sign or len(between) > 40:
            continue
        if not re.fullmatch(rf"[^,;.]*,? {'to' if lead[1] == 'from' else 'from'} ", between):
            continue
        change = second.number * second.scales[0] - first.number * first.scales[0]
        if change * (1 if lead[1] == "from" else -1) * _way(_verb_before(first)) < 0 and not MOVE.search(
            between
        ):
            return f"the change between {first.text} and {second.text} goes the other way"
    return None


def reversed_verb(claim: str, evidence: Sequence[str]) -> str | None:
    """Finds a verb that stands where the evidence, in much the same words, has its opposite."""
    theirs = [verb for item in evidence for verb in _verbs(item)]
    for spot, way in _verbs(claim):
        agreeing = max((spot.likeness(other) for other, its in theirs if its == way), default=0)
        for other, its in theirs:
            if its != way and spot.likeness(other) >= max(ALIKE, agreeing + 2):
                figure = re.match(r" (?:by |to )?\S*\d\S*(?<![,.;])", spot.after)
                return f'"{spot.text}{figure[0] if figure else ""}" reverses the cited "{other.text}"'
    return None


def _verbs(text: str) -> list[tuple[Spot, int]]:
    return [(Spot(text, *match.span()), _way(match)) for match in MOVE.finditer(text)]
