"""The shape in which a model proposes an event, and the prompt that asks for it. Both follow the table."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from research.events.event import DateStatus, Side, Stage
from research.events.kinds import DATES, KINDS, TERMS

MOST_EVENTS = 3
OFFERED = [key for key, kind in KINDS.items() if kind.means]
_VALUES = [name for name in TERMS if name not in DATES]


def well_formed(shape: type[BaseModel]) -> Callable[[Any], list[Any]]:
    """Returns a validator that leaves out a malformed row, which is no reason to pay for the rest again."""

    def kept(rows: Any) -> list[Any]:
        valid = []
        for row in rows if isinstance(rows, list) else ():
            with suppress(ValidationError):
                valid.append(shape.model_validate(row))
        return valid

    return kept


def _among(choices: Iterable[str]) -> Any:
    """Offers the choices in the schema. Verification drops any other answer."""
    return Field(json_schema_extra={"enum": [*choices]})


class TermNote(BaseModel):
    name: Annotated[str, _among(_VALUES)]
    value: Annotated[str, BeforeValidator(str)]
    quote: str


class DateNote(BaseModel):
    name: Annotated[str, _among(DATES)]
    value: str = ""
    status: DateStatus = DateStatus.EXPECTED
    quote: str


class EventNote(BaseModel):
    ticker: str = ""
    kind: Annotated[str, _among(OFFERED)]
    stage: Stage = Stage.REPORTED
    side: Side = Side.NEITHER
    new: bool = True
    direction: Annotated[int, BeforeValidator(lambda said: said if said in (-1, 0, 1) else 0)] = 0
    quote: str
    text: str = ""
    terms: Annotated[list[TermNote], BeforeValidator(well_formed(TermNote))] = []
    dates: Annotated[list[DateNote], BeforeValidator(well_formed(DateNote))] = []


def _prompt() -> str:
    def described(key: str) -> str:
        kind = KINDS[key]
        return f"  {key}: {kind.means}" + (f" [{', '.join(kind.terms)}]" if kind.terms else "")

    parts = {
        "limit": str(MOST_EVENTS),
        "kinds": "\n".join(map(described, OFFERED)),
        "terms": "\n".join(f"  {name}: {TERMS[name].means}" for name in _VALUES if TERMS[name].means),
        "dates": "\n".join(f"  {name}: {TERMS[name].means or TERMS[name].label.lower()}" for name in DATES),
    }
    prompt = (files("research") / "prompts" / "reader_events.txt").read_text(encoding="utf-8")
    for name, words in parts.items():
        prompt = prompt.replace(f"{{{name}}}", words)
    return prompt


EVENTS_PROMPT = _prompt()
