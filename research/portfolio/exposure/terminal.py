"""Renders the exposure for a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table

from research.portfolio.exposure.look_through import Exposure, Share

MOST_LISTED = 15


def show_exposure(exposure: Exposure) -> RenderableType:
    if not exposure.sectors:
        return "No holding has a value yet. Add quantities, then run `finagent brief` for prices."
    parts: list[RenderableType] = [
        _table("Sector", exposure.sectors),
        "",
        _table("Security", exposure.securities[:MOST_LISTED]),
    ]
    notes = [
        f"{fund.ticker}: known holdings cover {fund.covered_pct:.1f}% of the fund "
        f"({fund.source}, {fund.as_of})."
        if fund.as_of
        else f"{fund.ticker}: none of its holdings is known."
        for fund in exposure.funds
    ]
    if exposure.unseen_pct >= 0.05:
        notes.append(f"{exposure.unseen_pct:.1f}% of the portfolio is in funds' unknown holdings.")
    if exposure.left_out:
        notes.append(f"Left out, with no value in dollars: {', '.join(exposure.left_out)}.")
    return Group(*parts, *(["", *notes] if notes else []))


def _table(heading: str, shares: tuple[Share, ...]) -> Table:
    table = Table(heading, box=None, pad_edge=False)
    for column in ("In all", "Direct", "Through funds"):
        table.add_column(column, justify="right")
    for share in shares:
        points = (share.pct, share.direct_pct, share.funds_pct)
        table.add_row(
            f"{share.ticker} {share.name}".strip(), *(f"{pct:.1f}%" if pct else "" for pct in points)
        )
    return table
