"""Adds up each sector's and each security's share of the portfolio. Reads and stores nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from research.market.types import Makeup
from research.portfolio.positions import Valuation

UNKNOWN = "Not known"
# Weights are rounded at their source.
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class Share:
    """A sector's or a security's part of the portfolio, in points of its gross value. Negative if short."""

    name: str
    ticker: str = ""
    direct_pct: float = 0
    through_funds_pct: Mapping[str, float] = field(default_factory=dict)

    @property
    def funds_pct(self) -> float:
        return sum(self.through_funds_pct.values())

    @property
    def pct(self) -> float:
        return self.direct_pct + self.funds_pct


@dataclass(frozen=True)
class FundCoverage:
    ticker: str
    pct: float
    """The fund's share of the portfolio."""
    covered_pct: float
    """The share of the fund that its known holdings make up."""
    source: str
    as_of: date | None


@dataclass(frozen=True)
class Exposure:
    sectors: tuple[Share, ...]
    securities: tuple[Share, ...]
    funds: tuple[FundCoverage, ...]
    left_out: tuple[str, ...]
    """Holdings that have no value in dollars."""

    @property
    def unseen_pct(self) -> float:
        """The share of the portfolio that lies in funds' unknown holdings."""
        return sum(abs(fund.pct) * (1 - fund.covered_pct / 100) for fund in self.funds)


def look_through(held: Sequence[Valuation], makeups: Mapping[str, Makeup], funds: set[str]) -> Exposure:
    """Returns the exposure. Nothing is scaled up: what is not known of a fund is reported as not known."""
    gross = sum(abs(row.dollars) for row in held if row.dollars)
    sectors, securities, coverage = _Tally(), _Tally(), []
    for row in held:
        if not row.dollars:
            continue
        pct, makeup = float(100 * row.dollars / gross), makeups.get(row.ticker)
        fund = row.ticker if row.ticker in funds or (makeup and makeup.covered) else ""
        known = makeup.sectors if makeup else {}
        for sector, weight in {**known, UNKNOWN: 1 - sum(known.values())}.items():
            if weight > _NEGLIGIBLE:
                sectors.add(sector, "", pct * weight, fund)
        if not fund:
            securities.add(row.name, row.ticker, pct, "")
        elif makeup and makeup.covered:
            for part in makeup.holdings:
                securities.add(part.name, part.ticker, pct * part.weight, fund)
            coverage.append(
                FundCoverage(fund, pct, 100 * min(makeup.covered, 1), makeup.source, makeup.as_of)
            )
        else:
            coverage.append(FundCoverage(fund, pct, 0, "", None))
    return Exposure(
        sectors=tuple(sorted(sectors.shares(), key=lambda share: share.name == UNKNOWN)),
        securities=tuple(securities.shares()),
        funds=tuple(sorted(coverage, key=lambda fund: -abs(fund.pct))),
        left_out=tuple(row.ticker for row in held if row.quantity and not row.dollars),
    )


class _Tally:
    """Sums points by ticker, or by name where there is none, and by the fund that they come through."""

    def __init__(self) -> None:
        self.labels: dict[str, tuple[str, str]] = {}
        self.points: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, name: str, ticker: str, pct: float, fund: str) -> None:
        key = ticker or name.casefold()
        if key not in self.labels or (name and not fund):  # Our own name for a holding beats a fund's.
            self.labels[key] = (name, ticker)
        self.points[key][fund] += pct

    def shares(self) -> list[Share]:
        shares = [
            Share(*self.labels[key], by_fund.get("", 0), {fund: pct for fund, pct in by_fund.items() if fund})
            for key, by_fund in self.points.items()
        ]
        return sorted(shares, key=lambda share: -abs(share.pct))
