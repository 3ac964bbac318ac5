"""The result of looking at one holding: its evidence, and what triage needs to know."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from debate.decisions.triage import Situation
from research.findings import Findings
from research.models import Company

if TYPE_CHECKING:  # Every command loads this module, and few need the readers of figures.
    from research.financials.as_of import Figures


@dataclass(frozen=True)
class Look:
    company: Company
    as_of: datetime
    findings: Findings
    situation: Situation
    unsafe: str
    """Why no debate may start, if so. It stays outside the pool's text."""
    unsafe_cause: str = ""
    """The `NotChecked` code of `unsafe`."""
    unavailable: tuple[str, ...] = ()
    """The lesser sources that failed. The owner is warned, but the holding can still be quiet."""
    figures: "Figures | None" = None
    """Kept by a look that may be debated, so that its pool need not load them again."""
