"""Tells guidance from results."""

import re

from debate.claim_check.direction import MOVE
from debate.claim_check.statements import HEDGES, MARK, REACH, Statement

FORECAST = re.compile(
    r"\b(?:(?<!than )(?<!than-)(?<!as )(?<!we )(?:expected|anticipated|projected|forecasted"
    r"|guided)(?= (?:to|at)\b)"
    r"|expect(?:s|ing|ations? for)?|anticipat(?:es?|ing)|forecast(?:s|ing)?|projects? (?=a |that)"
    r"|guid(?:es?|ing|ance)"
    r"|outlook|(?:plans?|intends?|aims?) to|targets|targeting|should|will)\b",
    re.I,
)
# Any word that could make a sentence look ahead.
MAY_BE_FORECAST = re.compile(
    r"\b(?:expect|anticipat|forecast|project(?:ed|ing|ion|s? (?:a|that))|guid|outlook"
    r"|plan(?:s|ned|ning)?\b|inten[dt]"
    r"|aim|target|goal|should|will|would|could|may\b(?! \d)|might|estimat|sees?\b|seen|assum|impl(?:y|ie)"
    r"|on track"
    r"|next|coming|ahead|going|budget|pledg|commit|promis|warn|flag|said|says|range|midpoint|consensus"
    r"|likely|set\b"
    r"|rais|lift|lower|cut|trim|narrow|reaffirm|reiterat|maintain|kept|look|due\b|pencil|call(?:s|ed) for"
    r"|if\b)|'ll\b",
    re.I,
)
HAPPENED = re.compile(
    r"\b(?<!be )(?<!the )(?<!\ba )(?<!\ban )(?:was|were|had|rose|fell|grew|came|hit|spent|(?:re)?paid"
    r"|bought|sold|made|took|ran|won|lost|beat|shrank|slid"
    r"|(?:reach|deliver|post|report|record|achiev|generat|total|totall|earn|return|receiv|complet|increas"
    r"|decreas"
    r"|declin|dropp|climb|jump|slow|slipp|edg|improv|expand|end|clos|repurchas|exceed|add|gain|result"
    r"|open|widen)ed)\b",
    re.I,
)
# Beside these words, guidance is only the yardstick of a result.
YARDSTICK = re.compile(
    r"\b(?:beat\w*|exceed\w*|miss\w*|topp\w+|met|above|below|ahead of|within|line with|than|versus|end of)\b",
    re.I,
)
NEW_SUBJECT = re.compile(
    r"\b(?:after|despite|above|below|(?<!more )(?<!less )than|given|following|(?<!range )from|because"
    r"|since|(?<!return )on|as)\b|[;:]",
    re.I,
)
# How a pool's item names the heading that it stood under, in the brackets that close it.
UNDER_OUTLOOK = re.compile(r"; about (?![^;]*results)[^;]*\b(?:outlook|guidance)\b", re.I)
REVISED = re.compile(
    r"\b(?:has|have|was|were|is) (?:been )?(?:increased|decreased|raised|lowered|cut|revised)\b"
)
COMES_TO = re.compile(
    rf" (?:be|reach|total|come|hit|{MOVE.pattern})(?: (?:in|to|at|by|{MARK}))* {HEDGES}", re.I
)


def forecast_or_fact(claimed: Statement, source: Statement) -> str | None:
    if claimed.is_earlier or source.is_earlier:
        return None
    if _is_forecast(source) and _is_result(claimed, claimed.lead + claimed.clause[1]):
        return "as a forecast, not a result"
    if _is_forecast(claimed) and _is_what_is_forecast(claimed) and _is_result(source, source.item):
        return "as a result, not a forecast"
    return None


def _is_forecast(statement: Statement) -> bool:
    if statement.in_table:
        return bool(FORECAST.search(statement.scope)) and not re.search(r"(?i)actual|result", statement.scope)
    if statement.in_range and MAY_BE_FORECAST.search(statement.lead) and not HAPPENED.search(statement.lead):
        return True
    cues = list(FORECAST.finditer(statement.lead))
    if not cues:
        return bool(UNDER_OUTLOOK.search(statement.item[-REACH:])) and not HAPPENED.search(statement.sentence)
    before, between = statement.lead[: cues[-1].start()], statement.lead[cues[-1].end() :]
    between = REVISED.sub("", between)
    own = between.rpartition(MARK)[2]
    return not (
        HAPPENED.search(between)
        or HAPPENED.search(statement.phrase[1])
        or YARDSTICK.search(before[-60:])
        or NEW_SUBJECT.search(own)
    )


def _is_what_is_forecast(claimed: Statement) -> bool:
    """False where a forecast only mentions the figure, as in "tariffs will erode the 46% margin"."""
    cue = max(FORECAST.finditer(claimed.lead), key=re.Match.end, default=None)
    if not cue:
        return False
    between = claimed.lead[cue.end() :]
    if cue[0].lower() in ("will", "should"):
        return bool(COMES_TO.fullmatch(between))
    return not re.search(r"\b(?:the|its|their|this|that|[a-z]+ed by) (?:[\w-]+ ){0,2}(?:of )?$", between)


def _is_result(statement: Statement, context: str) -> bool:
    """Whether the figure is told in the past tense, with no hint in `context` that it lies ahead."""
    return bool(HAPPENED.search(statement.lead + statement.phrase[1])) and not MAY_BE_FORECAST.search(context)
