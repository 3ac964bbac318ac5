"""Ties a figure to its measure, so that backlog cannot be told as revenue."""

import re
from dataclasses import replace

from debate.claim_check.direction import MOVE
from debate.claim_check.figures import Kind
from debate.claim_check.meaning.terms import Term, lines_in, naming_words, terms_in
from debate.claim_check.statements import HEDGES, MARK, PHRASE_END, Statement

# What may stand between a figure and a measure named after it: "a 5% rise in net sales", "$2 of dividends".
BEFORE_ITS_NAME = re.compile(
    r" (?:(?:[\w-]+ )?(?:increase|decrease|rise|gain|drop|decline|fall|growth) in |of |in )?"
    r"(?:(?:net|total|adjusted|(?:non-)?GAAP|core|cash|common|quarterly|annual) ){0,2}",
    re.I,
)
TRAILS_AN_AMOUNT = re.compile(rf"{MARK} (?:of|in|per|for|at)\b")
CARRIES_OVER = re.compile(rf"{MARK},? (?:to|or|up|down|rose|fell|grew) {HEDGES}$")
CAUSE = re.compile(r"\b(?:driven|due to|because|reflecting)\b")
PER_SHARE = re.compile(r" (?:per|a) (?:\w+ ){0,2}share")


def other_measure(claimed: Statement, source: Statement) -> str | None:
    mine, theirs = measure_of(claimed), measure_of(source)
    wanted = {line for term in mine for line in term.lines}
    if not mine or not theirs or not _is_sure(mine, claimed):
        return None
    if any(term.lines & (wanted | lines_in(claimed.phrase[1])) for term in theirs):
        return None
    if all(map(_is_share, (claimed, source))):
        return None  # The part in "27% of sales" has many names.
    # If the sentence also names the claim's measure, that may be what it is about.
    plain = _is_beside(mine, claimed) and _is_beside(theirs, source)
    if wanted & lines_in(_unattached(source) if plain else source.scope):
        return None
    return f'as "{theirs[0].text}", not "{mine[0].text}"'


def measure_of(statement: Statement) -> tuple[Term, ...]:
    """Returns the terms that plainly say what the figure measures. None do where its subject is unknown."""
    if "|" in statement.lead:
        return terms_in(statement.lead.partition("|")[0])
    for term in terms_in(statement.tail)[:1]:
        link = BEFORE_ITS_NAME.fullmatch(statement.tail, 0, term.start)
        if link and not _is_share(statement):
            return (term,)
    before, after = map(naming_words, statement.phrase)
    if after and not (before or statement.is_change or statement.is_earlier):
        return ()  # "with a $5 million charge" is named by what follows.
    terms = terms_in(subject_of(statement))
    if PER_SHARE.match(statement.tail):  # An insurer's "operating income per share" is its EPS.
        return tuple(
            replace(t, lines=t.lines | {"net_income"}) if "operating_income" in t.lines else t for t in terms
        )
    return terms


def subject_of(statement: Statement) -> str:
    """Returns the last phrase before the figure that names anything: "Sales" in "Sales were $5, up 4%"."""
    lead = statement.lead
    named = terms_in(lead)
    cuts = [
        end
        for end in PHRASE_END.finditer(lead)
        if not any(term.start <= end.start() < term.end for term in named) and not _joins_names(end)
    ]
    starts, stops = [0, *(end.end() for end in cuts)], [*(end.start() for end in cuts), len(lead)]
    phrases = (
        lead[start:stop]
        for start, stop in reversed(list(zip(starts, stops, strict=True)))
        if not TRAILS_AN_AMOUNT.match(lead, max(start - 1, 0))
    )
    return next((phrase for phrase in phrases if naming_words(phrase) or terms_in(phrase)), "")


def _is_share(statement: Statement) -> bool:
    return statement.figure.kind is Kind.PERCENT and statement.tail.startswith(" of ")


def _is_beside(terms: tuple[Term, ...], statement: Statement) -> bool:
    return statement.in_table or any(term.text in " ".join(statement.phrase) for term in terms)


def _is_sure(terms: tuple[Term, ...], claimed: Statement) -> bool:
    """Whether the claim's measure stands beside the figure, or carries over as in "rose 5% to $4"."""
    carried = CARRIES_OVER.search(claimed.lead) or MARK not in claimed.lead
    return bool(carried or _is_beside(terms, claimed)) and not _has_object(claimed)


def _has_object(claimed: Statement) -> bool:
    """Whether the measure acts on something else, which has the figure: "A loss cut book value by 5%"."""
    subject = subject_of(claimed)
    rest = "".join(subject[term.end :] for term in terms_in(subject)[-1:])
    return len(naming_words(rest)) > 1 and not re.match(r" (?:in|at|for|from|of) ", rest)


def _joins_names(cut: re.Match[str]) -> bool:
    """Whether this is the "and" of "Network and Edge sales", and not one between two clauses."""
    before = PHRASE_END.split(cut.string[: cut.start()])[-1] or ""
    follows_figure = cut.string[: cut.start() - len(before)].endswith(MARK)
    return cut[0] == "and" and not follows_figure and 0 < len(before.split()) <= 3 and not MOVE.search(before)


def _unattached(source: Statement) -> str:
    """Returns the figure's scope without its causes, or the measures that another amount directly follows."""
    text = source.scope if source.in_table else source.lead + MARK + CAUSE.split(source.tail)[0]
    for term in reversed(terms_in(text)):
        if re.match(rf"(?: [a-z]+){{1,2}} {MARK}", text[term.end :]):
            text = text[: term.start] + text[term.end :]
    return text
