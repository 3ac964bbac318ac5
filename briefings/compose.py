"""Writes the briefing from a template and the claims that passed the check, with no model call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

from debate.decisions.evidence import Item
from debate.decisions.review import Claim, Review
from debate.decisions.rulebook import EXPLANATIONS, Ruling, Told, call_name

MAX_LINES = 3
RULES_ONLY = "Rules only, no model."
# Whose claims are drawn on first, for each side.
ADVOCATES = {
    "bullish": ("bull", "fundamentals", "market", "risk", "bear"),
    "bearish": ("bear", "risk", "fundamentals", "market", "bull"),
}


@dataclass(frozen=True)
class Line:
    text: str
    evidence: tuple[str, ...] = ()
    persona: str = ""

    def __str__(self) -> str:
        return f"{self.text} [{', '.join(self.evidence)}]" if self.evidence else self.text


@dataclass(frozen=True)
class Section:
    name: str
    """tripwire, new, change, veto, for or against."""
    title: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Composition:
    headline: str
    summary: str
    sections: tuple[Section, ...]
    sources: int
    gaps: tuple[str, ...]
    position: str

    @property
    def cited(self) -> list[str]:
        ids = {item_id for section in self.sections for line in section.lines for item_id in line.evidence}
        return sorted(ids, key=lambda item_id: int(item_id[1:]))

    @property
    def footing(self) -> str:
        return f"{self.sources} independent source{'' if self.sources == 1 else 's'}. {self.position}".strip()

    @property
    def text(self) -> str:
        blocks = [f"{self.headline}\n{self.summary}"]
        blocks += [_bullets(section.title, section.lines) for section in self.sections]
        if self.gaps:
            blocks.append(_bullets("Could not check", self.gaps))
        return "\n\n".join([*blocks, self.footing])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Composition":
        sections = tuple(
            Section(
                section["name"],
                section["title"],
                tuple(
                    Line(line["text"], tuple(line["evidence"]), line["persona"]) for line in section["lines"]
                ),
            )
            for section in stored["sections"]
        )
        return cls(**{**stored, "sections": sections, "gaps": tuple(stored["gaps"])})


def compose(
    subject: str,
    ruling: Ruling,
    opinions: Mapping[str, Review],
    items: Mapping[str, Item],
    events: Sequence[str],
    gaps: Sequence[str],
    *,
    told: Told | None = None,
    rules_only: bool = False,
) -> Composition:
    """Builds the briefing's headline, summary and sections.

    `events` are the texts of the fresh material events, each of which is also an item.
    """
    by_text = {item.fact.text: item for item in items.values()}
    happened = [by_text[text] for text in events if text in by_text]
    fired = [item for item in happened if item.fact.topic == "event.tripwire"]
    new = [_news(item, items.values()) for item in happened if item not in fired][:MAX_LINES]
    if told:
        new += [
            Line(f"Not pushed on {day}: {text}") for text, day in told.untold.items() if text not in events
        ]
    change = _change(told, ruling, opinions) if told else []
    veto = _veto(opinions["risk"]) if ruling.veto else []
    case_for = _best_case("bullish", opinions, said=new + change + veto)
    case_against = _best_case("bearish", opinions, said=new + change + veto + case_for)
    sections = [
        Section("tripwire", "Your tripwire", tuple(Line(item.fact.text, (item.id,)) for item in fired)),
        Section("new", f"New since you were last told, on {told.day}" if told else "What is new", tuple(new)),
        Section("change", "Against last time", tuple(change)),
        Section("veto", "Risk warning" if ruling.direction == "bearish" else "Risk's veto", tuple(veto)),
        Section("for", "Best case for", tuple(case_for)),
        Section("against", "Best case against", tuple(case_against)),
    ]
    cited = [
        items[item_id].fact for section in sections for line in section.lines for item_id in line.evidence
    ]
    position = next(
        (item.fact.text for item in items.values() if item.fact.topic == "portfolio.position"), ""
    )
    silent = [
        f"The {name} analyst abstained. {opinion.abstention}"
        for name, opinion in opinions.items()
        if opinion.abstention
    ]
    return Composition(
        headline=f"{subject}: {call_words(ruling)}",
        summary=_summary(ruling, opinions.values(), rules_only),
        sections=tuple(section for section in sections if section.lines),
        sources=len({fact.origin or fact.source for fact in cited} - {"owner"}),
        gaps=(*gaps, *silent),
        position=position,
    )


def call_words(ruling: Ruling) -> str:
    call = _call(ruling.strength, ruling.direction)
    if ruling.contested_by == ("risk_warning",):
        return f"{call}, with a risk warning"
    return f"{call}, contested" if ruling.contested_by and ruling.strength != "inconclusive" else call


def _summary(ruling: Ruling, opinions: Iterable[Review], rules_only: bool) -> str:
    stances = [opinion.stance or "abstained" for opinion in opinions]
    tally = [
        f"{stances.count(stance)} {stance}"
        for stance in ("bullish", "bearish", "neutral", "abstained")
        if stance in stances
    ]
    sentences = [f"Against SPY over three months: {', '.join(tally)}."]
    sentences += [f"{EXPLANATIONS[rule].capitalize()}." for rule in ruling.contested_by]
    return " ".join([*sentences, RULES_ONLY] if rules_only else sentences)


def _news(event: Item, items: Iterable[Item]) -> Line:
    """Returns the line for an event, followed by the most material quote from its document, if any."""
    quotes = [
        item
        for item in items
        if item.new
        and item.fact.topic.startswith("signal.")
        and item.fact.document_id == event.fact.document_id
    ]
    figures = [item for item in quotes if item.fact.topic in {"signal.results", "signal.guidance"}]
    # A report also retells old troubles, which are not what is new in it.
    if event.fact.topic == "event.report" or (figures and event.fact.topic == "event.earnings"):
        quotes = figures
    if not quotes or not event.fact.topic.startswith("event."):
        return Line(event.fact.text, (event.id,))
    best = max(quotes, key=lambda item: item.fact.materiality + 0.1 * item.has_figures)
    return Line(f"{event.fact.text} “{best.fact.text}”", (event.id, best.id))


def _change(told: Told, ruling: Ruling, opinions: Mapping[str, Review]) -> list[Line]:
    """Compares the call with the last one told: any change, who changed stance, and the first reason."""
    before, now = _call(told.strength, told.direction), _call(ruling.strength, ruling.direction)
    veto = {(False, True): " The veto is new.", (True, False): " The veto is lifted."}.get(
        (told.veto, ruling.veto), ""
    )
    if before == now:
        return [Line(f"The call is the same as on {told.day}: {now}.{veto}")]
    moved = {
        persona: opinion
        for persona, opinion in opinions.items()
        if opinion.stance and opinion.stance != told.stances.get(persona, opinion.stance)
    }
    who = "; ".join(
        f"{persona} from {told.stances[persona]} to {opinion.stance}" for persona, opinion in moved.items()
    )
    cause = (
        f"Who moved: {who}." if who else "No analyst changed sides: their conviction did, or who was heard."
    )
    reasons = [
        Line(claim.text, claim.evidence, persona)
        for persona, opinion in moved.items()
        for claim in _passing_claims(opinion, opinion.stance)
    ]
    return [Line(f"The call changed from {before} on {told.day} to {now}.{veto} {cause}"), *reasons[:1]]


def _call(strength: str, direction: str) -> str:
    return "no clear call" if strength == "none" else call_name(strength, direction)


def _veto(risk: Review) -> list[Line]:
    claims = _passing_claims(risk, "bearish") or [claim for claim in risk.claims if claim.stands]
    return [Line(claims[0].text, claims[0].evidence, "risk")]


def _best_case(side: str, opinions: Mapping[str, Review], said: Sequence[Line]) -> list[Line]:
    """Picks one side's lines: each persona's best claim before anyone's second, without repeats."""
    ranked = [
        [Line(claim.text, claim.evidence, persona) for claim in _passing_claims(opinions[persona], side)]
        for persona in ADVOCATES[side]
    ]
    lines: list[Line] = []
    for line in (line for rank in zip_longest(*ranked) for line in rank if line):
        covered = {item_id for earlier in lines for item_id in earlier.evidence}
        if not covered.issuperset(line.evidence) and all(line.text not in earlier.text for earlier in said):
            lines.append(line)
    return lines[:MAX_LINES]


def _passing_claims(opinion: Review, side: str) -> list[Claim]:
    """Returns the passing claims for `side`.

    If all are marked neutral, they count for the persona's stance.
    """
    unmarked = all(claim.leans == "neutral" for claim in opinion.claims)
    return [
        claim
        for claim in opinion.claims
        if claim.stands and (opinion.stance if unmarked else claim.leans) == side
    ]


def _bullets(title: str, lines: Iterable[object]) -> str:
    return "\n".join([title, *(f"- {line}" for line in lines)])
