"""Yahoo Finance, through yfinance. Every function returns our own types or raises a SourceError."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from django.utils import timezone

from audit.base.days import new_york_day
from research.errors import SourceError, UnknownSymbol
from research.market.types import (
    BONDS,
    CASH,
    MINOR_UNITS,
    Bar,
    Chart,
    Contract,
    Estimates,
    FundHolding,
    Makeup,
    NewsItem,
    OptionChain,
    Quote,
    Ratios,
    YearsEstimate,
)
from research.market.yahoo_client import asking_about, get_json, last_reply_had_errors, symbol, unknown

SERVICE = "Yahoo"
SOURCE = "Yahoo Finance"
NEWS_COUNT = 20
# A short name is cut at 32 characters: "Acme Investment - 7.00% Preferr".
_NOT_COMMON_STOCK = re.compile(r"\d ?%|(?<=\w )(?:preferr|pfd\b|warrants?\b)", re.I)
QUOTES_A_REQUEST = 50


def daily_bars(ticker: str, since: date) -> Chart:
    years = (timezone.now().date() - since).days / 365
    period = next((f"{span}y" for span in (2, 5, 10) if years <= span), "max")
    with asking_about(ticker) as security:
        frame = security.history(period=period, auto_adjust=False)
        meta = security.history_metadata
        if meta.get("dataGranularity", "1d") != "1d":
            raise ValueError("not one bar a day")
        session_end = meta["currentTradingPeriod"]["regular"]["end"]
        unfinished = session_end.date() if meta["regularMarketTime"] < session_end else date.max
    currency, unit = _currency(meta["currency"])
    # A day with no close is still listed if it has a dividend or a split.
    days = [
        Bar(
            date=at.date(),
            close=_number(row["Close"], unit) or Decimal(0),
            open=_number(row["Open"], unit),
            volume=_count(row["Volume"]),
            # A fund's dividend includes the capital gain that is listed beside it.
            dividend=_number(max(row["Dividends"], row.get("Capital Gains", 0)), unit) or None,
            split=_number(row["Stock Splits"]) or None,
        )
        for at, row in zip(frame.index, frame.to_dict("records"), strict=True)
        if at.date() < unfinished
    ]
    quoted, quoted_on = None, meta["regularMarketTime"].date()
    if quoted_on < unfinished and (price := _number(meta.get("regularMarketPrice"), unit)):
        listed = next((bar for bar in days if bar.date == quoted_on), Bar(quoted_on, price))
        quoted = replace(listed, close=price, open=None, volume=_count(meta.get("regularMarketVolume")))
    return Chart([bar for bar in days if bar.close > 0], currency, quoted)


def option_chain(ticker: str, days_ahead: int) -> OptionChain | None:
    """Returns the chain for the nearest expiry and the first at least `days_ahead` away; None if unlisted."""
    with asking_about(ticker) as security:
        pages = [security.option_chain()]
        if pages[0].calls is None:
            return None
        quoted_at = _time(pages[0].underlying["regularMarketTime"])
        wanted = str(new_york_day(quoted_at) + timedelta(days=days_ahead))
        expiry = next((expiry for expiry in security.options if expiry >= wanted), security.options[0])
        if expiry != security.options[0]:
            pages.append(security.option_chain(expiry))
    rows = {
        row["contractSymbol"]: row
        for page in pages
        if page.calls is not None
        for row in page.calls.to_dict("records") + page.puts.to_dict("records")
    }
    trades = [row["lastTradeDate"].to_pydatetime() for row in rows.values() if _count(row["volume"])]
    as_of = max([quoted_at, *trades])
    # Before the open Yahoo shows yesterday's trades with the bids cleared, which is a later state.
    as_of = max(as_of, _time(pages[0].underlying.get("preMarketTime", 0)))
    return OptionChain(
        as_of=as_of,
        spot=Decimal(str(pages[0].underlying["regularMarketPrice"])),
        contracts=tuple(filter(None, (_contract(row, new_york_day(quoted_at)) for row in rows.values()))),
        source=SOURCE,
    )


def quote(ticker: str) -> Quote:
    if not (found := quotes([ticker])):
        raise unknown(ticker)
    return found[ticker]


def quotes(tickers: Sequence[str]) -> dict[str, Quote]:
    """Returns the quotes that Yahoo has, in one request for every `QUOTES_A_REQUEST` tickers."""
    rows: dict[str, Any] = {}
    for first in range(0, len(tickers), QUOTES_A_REQUEST):
        asked = [symbol(ticker) for ticker in tickers[first : first + QUOTES_A_REQUEST]]
        with asking_about(tickers[first]):
            found = get_json("/v7/finance/quote", symbols=",".join(asked))["quoteResponse"]["result"]
        rows |= {asked[0] if len(asked) == 1 else row.get("symbol"): row for row in found or ()}
    # A symbol that died long ago is still answered, with no price.
    priced = (ticker for ticker in tickers if rows.get(symbol(ticker), {}).get("regularMarketPrice"))
    return {ticker: _quote(rows[symbol(ticker)]) for ticker in priced}


def _quote(row: Mapping[str, Any]) -> Quote:
    currency, unit = _currency(row.get("currency") or "USD")
    latest = max(("regular", "pre", "post"), key=lambda session: row.get(f"{session}MarketTime", 0))
    as_of = _time(row.get(f"{latest}MarketTime", 0))
    earnings = [_time(row[key]) for key in ("earningsTimestamp", "earningsTimestampStart") if row.get(key)]
    return Quote(
        as_of=as_of,
        name=row.get("longName") or row.get("shortName") or "",
        currency=currency,
        is_fund=row.get("quoteType") in {"ETF", "MUTUALFUND", "MONEYMARKET"},
        price=Decimal(str(row["regularMarketPrice"])) * unit,
        market_cap=_number(row.get("marketCap")),
        trailing_eps=_number(row.get("epsTrailingTwelveMonths")),
        rating=row.get("averageAnalystRating", ""),
        next_earnings=min((new_york_day(at) for at in earnings if at > as_of), default=None),
        next_earnings_is_estimate=row.get("isEarningsDateEstimate", True),
        extended_price=None if latest == "regular" else _number(row.get(f"{latest}MarketPrice"), unit),
        is_common_stock=not _NOT_COMMON_STOCK.search(f"{row.get('shortName')} {row.get('longName')}"),
        forward_eps=_number(row.get("epsForward")),
    )


def summary(ticker: str) -> tuple[Estimates | None, Ratios | None]:
    """Returns Yahoo's estimates and ratios. Either may be None, as for a company that no analyst covers."""
    try:
        with asking_about(ticker) as security:
            reply = get_json(
                f"/v10/finance/quoteSummary/{security.ticker}",
                modules="earningsTrend,financialData,defaultKeyStatistics,calendarEvents",
            )
    except UnknownSymbol:
        return None, None
    modules = (reply["quoteSummary"]["result"] or [{}])[0]
    return _estimates(modules), _ratios(modules)


def makeup(ticker: str) -> Makeup | None:
    """Returns a stock's sector, or a fund's sectors and ten largest holdings. None if Yahoo has neither."""
    try:
        with asking_about(ticker) as security:
            reply = get_json(
                f"/v10/finance/quoteSummary/{security.ticker}", modules="assetProfile,topHoldings"
            )
    except UnknownSymbol:
        return None
    modules = (reply["quoteSummary"]["result"] or [{}])[0]
    if fund := modules.get("topHoldings"):
        return _fund_makeup(fund)
    sector = (modules.get("assetProfile") or {}).get("sector")
    return Makeup(SOURCE, timezone.localdate(), {str(sector): 1.0}) if sector else None


def news(ticker: str) -> list[NewsItem]:
    with asking_about(ticker) as security:
        stories = [article["content"] for article in security.get_news(count=NEWS_COUNT, tab="all")]
    # yfinance reads a refused query, which still comes as HTTP 200, as "there is no news".
    if not stories and last_reply_had_errors():
        raise SourceError("Yahoo refused the request for news. Try again later, or upgrade yfinance.")
    return [
        NewsItem(
            id=f"yahoo:{story['id']}",
            title=story["title"],
            summary=story["summary"] or story["description"] or "",
            publisher=(story["provider"] or {}).get("displayName") or SOURCE,
            url=(story["canonicalUrl"] or story["clickThroughUrl"] or {}).get("url", ""),
            published_at=datetime.fromisoformat(story["pubDate"]) if story["pubDate"] else None,
        )
        for story in stories
        if story["title"]
    ]


def _contract(row: Mapping[str, Any], session: date) -> Contract | None:
    name = re.search(r"(\d\d)(\d\d)(\d\d)([CP])\d{8}$", row["contractSymbol"])
    if not name or not (strike := _number(row["strike"])):
        return None
    right: Literal["call", "put"] = "call" if name[4] == "C" else "put"
    expiry = date(2000 + int(name[1]), int(name[2]), int(name[3]))
    bid, ask = _number(row["bid"]), _number(row["ask"])
    # A contract keeps the volume of the last day on which it traded, however long ago.
    volume = _count(row["volume"])
    if volume and new_york_day(row["lastTradeDate"]) < session:
        volume = 0
    return Contract(right, expiry, strike, bid, ask, volume, _count(row["openInterest"]))


def _estimates(modules: Mapping[str, Any]) -> Estimates | None:
    trends = modules.get("earningsTrend", {}).get("trend", [])
    coming = next((trend for trend in trends if trend.get("period") == "0q" and trend.get("endDate")), None)
    if coming is None:
        return None
    earnings, revenue = coming.get("earningsEstimate", {}), coming.get("revenueEstimate", {})
    analysts = _count(earnings.get("numberOfAnalysts"))
    estimates = Estimates(
        quarter_end=date.fromisoformat(coming["endDate"]),
        currency=revenue.get("revenueCurrency") or earnings.get("earningsCurrency") or "USD",
        revenue=_number(revenue.get("avg")) or None,
        eps=_number(earnings.get("avg")) if analysts else None,
        eps_month_ago=_number(coming.get("epsTrend", {}).get("30daysAgo")) or None,
        analysts=analysts,
        eps_is_gaap=modules["earningsTrend"].get("defaultMethodology") == "gaap",
        years=tuple(filter(None, (_year(trend) for trend in trends if trend.get("period") in ("0y", "+1y")))),
    )
    # An ADR's earnings may be estimated in another currency than its revenue.
    if earnings.get("earningsCurrency") not in {None, estimates.currency}:
        estimates = Estimates(estimates.quarter_end, estimates.currency, estimates.revenue)
    return estimates if estimates.revenue or estimates.eps is not None else None


def _year(trend: Mapping[str, Any]) -> YearsEstimate | None:
    earnings, revisions = trend.get("earningsEstimate", {}), trend.get("epsRevisions", {})
    eps = _number(earnings.get("avg"))
    if eps is None or not (trend.get("endDate") and _count(earnings.get("numberOfAnalysts"))):
        return None
    return YearsEstimate(
        end=date.fromisoformat(trend["endDate"]),
        eps=eps,
        eps_90_days_ago=_number(trend.get("epsTrend", {}).get("90daysAgo")) or None,
        raised=_count(revisions.get("upLast30days")),
        lowered=_count(revisions.get("downLast30days")),
    )


def _ratios(modules: Mapping[str, Any]) -> Ratios | None:
    if not (figures := modules.get("financialData")):
        return None

    def ratio(name: str, scale: float) -> float | None:
        """Returns a ratio, or None for zero: Yahoo's value for what does not apply, like a bank's margin."""
        return float(value) * scale if (value := _number(figures.get(name))) else None

    quarter = _count(modules.get("defaultKeyStatistics", {}).get("mostRecentQuarter"))
    ex_dividend = _count(modules.get("calendarEvents", {}).get("exDividendDate"))
    return Ratios(
        quarter_end=_time(quarter).date() if quarter else None,
        currency=figures.get("financialCurrency") or "USD",
        revenue_growth_pct=ratio("revenueGrowth", 100),
        gross_margin_pct=ratio("grossMargins", 100),
        operating_margin_pct=ratio("operatingMargins", 100),
        cash=_number(figures.get("totalCash")),
        operating_cash_flow=_number(figures.get("operatingCashflow")),
        debt=_number(figures.get("totalDebt")),
        debt_to_equity=ratio("debtToEquity", 0.01),
        ex_dividend=_time(ex_dividend).date() if ex_dividend else None,
    )


def _fund_makeup(fund: Mapping[str, Any]) -> Makeup:
    def share(value: Any) -> float:
        return float(_number(value) or 0)

    # The sectors' weights are shares of the fund's stocks, not of the fund.
    in_stocks = share(fund.get("stockPosition", 1))
    parts = {
        "Real Estate" if key == "realestate" else key.replace("_", " ").title(): in_stocks * share(weight)
        for entry in fund.get("sectorWeightings") or ()
        for key, weight in entry.items()
    } | {BONDS: share(fund.get("bondPosition")), CASH: share(fund.get("cashPosition"))}
    parts = {name: part for name, part in parts.items() if part > 0}
    whole = max(1, sum(parts.values()))  # A fund that borrows lists more than all of itself.
    holdings = tuple(
        FundHolding(
            re.sub(r"-([A-Z])$", r".\1", row.get("symbol") or ""),
            row.get("holdingName") or "",
            share(row.get("holdingPercent")),
        )
        for row in fund.get("holdings") or ()
    )
    sectors = {name: part / whole for name, part in parts.items()}
    return Makeup(SOURCE, timezone.localdate(), sectors, holdings, sum(abs(row.weight) for row in holdings))


def _currency(code: str) -> tuple[str, Decimal]:
    return (MINOR_UNITS[code], Decimal("0.01")) if code in MINOR_UNITS else (code, Decimal(1))


def _number(value: Any, unit: Decimal = Decimal(1)) -> Decimal | None:
    """Parses a Yahoo number, bare or as {"raw": ...}. Returns None for null, {}, NaN or "Infinity"."""
    if isinstance(value, dict):
        value = value.get("raw")
    if not isinstance(value, int | float) or not math.isfinite(value):
        return None
    # Its prices are single-precision floats: 232.13999938964844 is 232.14.
    return Decimal(f"{value:.7g}" if abs(value) < 1e5 else str(value)) * unit


def _count(value: Any) -> int | None:
    return None if (number := _number(value)) is None else int(number)


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
