"""Turns the valuation and the trends into a few citable facts."""

from collections.abc import Iterator, Sequence
from datetime import date

from research.analysis.multiples import kind_of, multiples_of
from research.analysis.trends import Trend, Trends, trends_of
from research.analysis.valuation import ADJUSTED_CLOSES, CompanyValuation, InContext, valuation_of
from research.financials.accounts import Accounts, accounts_of
from research.financials.as_of import Figures
from research.financials.filed.report import CompanyKind
from research.findings import Fact, Findings
from research.market.yahoo import SOURCE
from research.text import wording
from research.text.amounts import Unit
from research.text.wording import times

ON_DEMAND = frozenset(
    {
        *("forward_pe", "ev_to_ebitda", "ev_to_sales", "price_to_book", "price_to_ffo"),
        *("net_debt_to_ebitda", "share_count_growth_pct"),
    }
)
"""The values that a look lacks, and that `ratio_findings` adds for a tripwire that names one."""
MOST_MULTIPLES = 3
NOTABLE_REVISION_PCT = 3
_BY_QUARTER = ("revenue_growth", "return_on_equity", "credit_costs", "gross_margin", "operating_margin")


def analysis_findings(figures: Figures) -> Findings:
    """Returns a pool's facts on valuation in context, revisions and trends."""
    if figures.company.is_fund:
        return Findings()
    accounts = accounts_of(figures)
    valuation = valuation_of(accounts)
    facts = [*_multiples(figures, valuation), *_revisions(figures, valuation), *_trends(accounts)]
    gaps = [ADJUSTED_CLOSES.lower()] if valuation.may_be_adjusted else []
    if valuation.last and not valuation.rows and kind_of(accounts) is CompanyKind.LANDLORD:
        gaps.append("there is no price to FFO, since no recent release gives FFO a share")
    return Findings(tuple(facts), tuple(f"Fundamentals: {gap}" for gap in gaps))


def ratio_findings(figures: Figures) -> Findings:
    """Returns the facts that hold the `ON_DEMAND` values, without the costly history and peers."""
    if figures.company.is_fund:
        return Findings()
    accounts = accounts_of(figures)
    now = multiples_of(accounts)
    last = now.market.last
    multiples = (_multiple(figures, InContext(each, None, {}), last.date) for each in now.stated if last)
    facts = (*multiples, *_trends(accounts))
    return Findings(tuple(fact for fact in facts if ON_DEMAND.intersection(fact.values)))


def _multiples(figures: Figures, valuation: CompanyValuation) -> list[Fact]:
    # The market value's own fact has the P/E, so it is repeated only to be compared.
    rows = [row for row in valuation.rows if row.multiple.measure != "pe" or row.band or row.peers]
    if any(row.multiple.measure == "ev_to_ebitda" for row in rows):
        rows = [row for row in rows if row.multiple.measure != "ev_to_sales"]
    return [_multiple(figures, row, valuation.last.date) for row in rows[:MOST_MULTIPLES] if valuation.last]


def _multiple(figures: Figures, row: InContext, day: date) -> Fact:
    multiple, band = row.multiple, row.band
    against = "" if multiple.measure == "pe" else f", on {multiple.against}"
    subject = f"{figures.company.ticker}'s {multiple.label}"
    sentences = [f"{subject} was {times(multiple.value)} at the {day} close{against}."]
    if band:
        years, rank = round((day - band.since).days / 365, 1), f"{band.lower_pct:.0f}"
        sentences.append(
            f"Over the {years:g} years since {band.since} its median was {times(band.median)} and its range "
            f"{times(band.low)} to {times(band.high)}; it is higher than on {rank}% of days "
            f"(percentile {rank})."
        )
    if row.peers:
        theirs = wording.listed([f"{ticker} was at {times(value)}" for ticker, value in row.peers.items()])
        sentences.append(f"Of the owner's other companies in its sector, {theirs}.")
    topic, values = f"fundamentals.{multiple.measure}", {multiple.measure: multiple.value}
    return Fact(topic, " ".join(sentences), multiple.source, day, 0.5, origin="market", values=values)


def _revisions(figures: Figures, valuation: CompanyValuation) -> list[Fact]:
    if not (revisions := valuation.revisions):
        return []
    text = " ".join(f"{figures.company.ticker}'s consensus EPS {each.words}." for each in revisions)
    direction = wording.lean(revisions[-1].change_pct or 0, NOTABLE_REVISION_PCT)
    day = revisions[0].day
    return [Fact("fundamentals.revisions", text, SOURCE, day, 0.5, origin="analysts", direction=direction)]


def _trends(accounts: Accounts) -> Iterator[Fact]:
    ticker, trends = accounts.figures.company.ticker, trends_of(accounts)
    if (record := trends.guidance) and record.periods > 1:
        text, source = f"{ticker} {record.words}.", f"{ticker}'s guidance and results"
        yield Fact("fundamentals.guidance_record", text, source, record.last, 0.5, origin="company")
    if not (report := accounts.latest):
        return
    sources = dict.fromkeys(["SEC XBRL", *([report.release.source] if report.release else [])])
    by_quarter = [each for each in trends.series if each.key in _BY_QUARTER]
    others = [each for each in trends.series if each not in by_quarter]
    changes = [_from_and_to(ticker, each) for each in others]
    if trends.net_debt_to_ebitda is not None and accounts.filed:
        leverage = _leverage(trends.net_debt_to_ebitda, accounts.filed.end)
        # Beside the debt, which keeps the fact to three sentences.
        if debt := trends.of("debt"):
            changes[others.index(debt)] += f"; {leverage}"
        else:
            changes.append(f"For {ticker}, {leverage}")
    for topic, sentences, values in (
        ("growth_trend", _by_quarter(ticker, by_quarter), {}),
        ("balance_trend", [f"{change}." for change in changes], _watched(trends)),
    ):
        if sentences:
            text, source = " ".join(sentences), ", and ".join(sources)
            yield Fact(
                f"fundamentals.{topic}",
                text,
                source,
                report.latest.day,
                0.45,
                origin="company",
                values=values,
            )


def _by_quarter(ticker: str, series: Sequence[Trend]) -> list[str]:
    return [
        f"{ticker}'s {_named(trend)} by quarter, from {trend.points[0][0]} to {trend.points[-1][0]}, "
        f"was {wording.listed([trend.write(value) for _, value in trend.points])}."
        for trend in series
    ]


def _from_and_to(ticker: str, trend: Trend) -> str:
    was, (last, now) = trend.points[0][1], trend.points[-1]
    text = (
        f"Over the {len(trend.points)} quarters to {last}, {ticker}'s {_named(trend)} went from "
        f"{trend.write(was)} to {trend.write(now)}"
    )
    if trend.unit != Unit.PERCENT and min(was, now) > 0:
        return f"{text}, {wording.up_or_down(float(now / was - 1) * 100)}"
    return text


def _named(trend: Trend) -> str:
    return f"{trend.label} ({trend.meaning})" if trend.meaning else trend.label


def _leverage(ratio: float, day: date) -> str:
    if ratio < 0:
        return f"on {day} it had more cash than debt"
    return f"on {day} its net debt was {times(ratio)} times its 12 months' EBITDA"


def _watched(trends: Trends) -> dict[str, float]:
    shares = trends.of("share_count")
    values = {
        "net_debt_to_ebitda": trends.net_debt_to_ebitda,
        "share_count_growth_pct": shares.change_in_a_year_pct if shares else None,
    }
    return {name: value for name, value in values.items() if value is not None}
