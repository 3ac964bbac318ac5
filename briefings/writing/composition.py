"""A briefing in parts, and its plain text."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from research.text.wording import counted

LEADING = ("tripwire", "new")
"""The sections whose first line can lead the briefing."""
ABOUT_THE_EVENT = ("terms", "offer", "meaning")
BEFORE_THE_CALL = (*LEADING, *ABOUT_THE_EVENT, "results", "guidance", "price", "neutral")
"""The sections that state facts, and carry no stance."""
READER = "reader"
"""In a persona's place, for the plain sentence that the reader wrote."""
UNSUPPORTED_VETO = "The judge found the reason given for it unsupported, so that is left out."


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class Line:
    text: str
    evidence: tuple[str, ...] = ()
    persona: str = ""
    """Who claimed it. Empty if code wrote it."""
    why: str = ""
    """Why it matters: the persona's opinion, which no code can check."""
    note: str = ""
    """What code adds so that it cannot mislead: its segment, or the date of old evidence."""
    thesis: str = ""
    """`supports` or `weakens`, if the persona tied it to the owner's thesis."""
    doubt: str = ""
    """The claim check's objection, on which the judge must rule."""
    label: str = ""
    """The name of the term whose value it is."""

    @property
    def fact(self) -> str:
        text = f"{self.label}: {self.text}" if self.label else self.text
        return f"{text} ({self.note})" if self.note else text

    def __str__(self) -> str:
        cited = f"{self.fact} [{', '.join(self.evidence)}]" if self.evidence else self.fact
        return f"{cited} Opinion: {self.why}" if self.why else cited

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Line":
        return cls(**{**stored, "evidence": tuple(stored["evidence"])})


@dataclass(frozen=True)
class Section:
    name: str
    """One of `BEFORE_THE_CALL`, or change, happened, still_watched, veto, old_veto, for, against, thesis
    or watch."""
    title: str
    lines: tuple[Line, ...]


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class Composition:
    headline: str
    """The company and the call."""
    summary: str
    sections: tuple[Section, ...]
    sources: int
    gaps: tuple[str, ...]
    position: str
    removed: tuple[Line, ...] = ()
    """The claims that the judge took out."""
    fallback_lead: Line | None = None
    """Code's own line on what happened, which returns if the judge takes out the reader's."""
    call_last: bool = False
    """Under a cash offer a forecast against SPY says nothing, so the call follows the arguments."""

    @property
    def lead(self) -> Line | None:
        """What happened: the first line of the first section. None if there was no event."""
        return next((section.lines[0] for section in self.sections[:1] if section.name in LEADING), None)

    @property
    def facts(self) -> list[Section]:
        """The sections between the lead and the call."""
        sections = [section for section in self.sections if section.name in BEFORE_THE_CALL]
        if self.lead:
            sections[0] = replace(sections[0], lines=sections[0].lines[1:])
        if self.lead and self.lead.persona == READER:  # Its card follows it, ahead of any other news.
            sections.sort(key=lambda section: section.name not in ABOUT_THE_EVENT)
        return [section for section in sections if section.lines]

    @property
    def arguments(self) -> list[Section]:
        """The sections after the call."""
        return [section for section in self.sections if section.name not in BEFORE_THE_CALL]

    @property
    def claims(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines if line.persona]

    @property
    def cited(self) -> list[str]:
        ids = {item_id for section in self.sections for line in section.lines for item_id in line.evidence}
        return sorted(ids, key=lambda item_id: int(item_id[1:]))

    @property
    def footing(self) -> str:
        return f"{counted(self.sources, 'independent source')}. {self.position}".strip()

    @property
    def text(self) -> str:
        blocks = [str(self.lead)] if self.lead else []
        blocks += [_bullets(section.title, section.lines) for section in self.facts]
        call = f"{self.headline}\n{self.summary}"
        arguments = [_bullets(section.title, section.lines) for section in self.arguments]
        blocks += [*arguments, call] if self.call_last else [call, *arguments]
        if self.gaps:
            blocks.append(_bullets("Could not check", self.gaps))
        return "\n\n".join([*blocks, self.footing])

    def without(self, claims: Collection[str]) -> "Composition":
        """Takes out the claims with these texts. No other claim takes their place: it would be unjudged."""
        gone = [line for line in self.claims if line.text in claims]
        sections = []
        for section in self.sections:
            lines = tuple(line for line in section.lines if line not in gone)
            if self.fallback_lead and any(line.persona == READER for line in gone if line in section.lines):
                lines = (self.fallback_lead, *lines)
            if section.name == "veto" and not lines:  # The vote stands, so its lack of ground must show.
                lines = (Line(UNSUPPORTED_VETO),)
            if lines:
                sections.append(replace(section, lines=lines))
        return replace(self, sections=tuple(sections), removed=(*self.removed, *gone))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Composition":
        sections = tuple(
            Section(section["name"], section["title"], tuple(map(Line.from_json, section["lines"])))
            for section in stored["sections"]
        )
        removed = tuple(map(Line.from_json, stored.get("removed", ())))
        fallback_lead = stored.get("fallback_lead") and Line.from_json(stored["fallback_lead"])
        typed = {"sections": sections, "gaps": tuple(stored["gaps"]), "removed": removed}
        return cls(**{**stored, **typed, "fallback_lead": fallback_lead})


def _bullets(title: str, lines: Iterable[object]) -> str:
    return "\n".join([title, *(f"- {line}" for line in lines)])
