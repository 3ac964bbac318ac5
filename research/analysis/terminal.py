"""Renders a valuation and the trends for a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from research.analysis.trends import Trends
from research.analysis.valuation import CompanyValuation
from research.models import Company
from research.text import wording
from research.text.wording import times


def show_valuation(company: Company, valuation: CompanyValuation, trends: Trends) -> RenderableType:
    parts: list[RenderableType] = []
    if valuation.last and valuation.rows:
        price = wording.price(valuation.last.close, company.currency)
        parts += [
            Text(f"{company}: {price} at the close of {valuation.last.date}", "bold"),
            _bands(valuation),
            "",
        ]
        parts += [
            Text(wording.sentence(f"{row.multiple.label} is on {row.multiple.against}"), "dim")
            for row in valuation.rows
        ]
    parts += [Text(f"The consensus EPS {each.words}.") for each in valuation.revisions]
    parts += [Text(note, "yellow") for note in valuation.notes]
    if trends.series:
        parts += [Text("\nThe last quarters, oldest first", "bold cyan"), _trends(trends)]
    if trends.guidance:
        parts.append(Text(f"{company.ticker} {trends.guidance.words}."))
    return Group(*parts)


def _bands(valuation: CompanyValuation) -> Table:
    table = Table(
        "", "Now", "Low", "Median", "High", "Since", "Peers", box=None, pad_edge=False, header_style="dim"
    )
    for column in table.columns[1:6]:
        column.justify, column.no_wrap = "right", True
    for row in valuation.rows:
        band = row.band
        past = [*map(times, (band.low, band.median, band.high)), f"{band.since:%Y-%m}"] if band else [""] * 4
        peers = ", ".join(f"{ticker} {times(value)}" for ticker, value in row.peers.items())
        table.add_row(row.multiple.short_label, Text(times(row.multiple.value), "bold"), *past, peers)
    return table


def _trends(trends: Trends) -> Table:
    table = Table("", "To", "", box=None, pad_edge=False, show_header=False)
    for trend in trends.series:
        values = (wording.abbreviated(trend.write(value)) for _, value in trend.points)
        table.add_row(trend.label, Text(f"to {trend.points[-1][0]:%Y-%m}", "dim"), " ".join(values))
    return table
