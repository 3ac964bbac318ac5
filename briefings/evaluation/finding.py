"""Finds finished debates by the id or ticker that the owner typed."""

from collections.abc import Sequence

from audit.base.errors import UserError
from briefings.models import Briefing
from research.tickers import normalize_ticker


def latest_briefings(names: Sequence[str], most: int) -> list[Briefing]:
    """Returns the briefings of the latest debates with these ids or tickers, or of any, oldest first."""
    found = {each.debate_id: each for name in names or [""] for each in _named(name.strip(), most)}
    return [found[debate_id] for debate_id in sorted(found)[-most:]]


def _named(typed: str, most: int) -> list[Briefing]:
    finished = Briefing.objects.select_related("debate__pool", "debate__company", "debate__verdict")
    if typed.isdecimal():
        finished = finished.filter(debate__pk=int(typed))
    elif typed:
        finished = finished.filter(debate__company__ticker=normalize_ticker(typed))
    if found := list(finished.order_by("-debate_id")[:most]):
        return found
    which = f" with the id {typed}" if typed.isdecimal() else f" on {typed}" if typed else ""
    raise UserError(
        f"There is no finished debate{which}: `finagent brief TICKER` runs one, and shows its id."
    )
