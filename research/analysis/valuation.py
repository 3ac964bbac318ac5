"""A company's multiples in context: against its own five years, its peers, and revisions of estimates."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from research.analysis.bands import Band, bands_of
from research.analysis.multiples import Multiple, Multiples, multiples_of
from research.analysis.peers import in_its_sector, other_companies
from research.financials.accounts import Accounts, accounts_of
from research.financials.as_of import figures_as_of
from research.market.types import Bar, YearsEstimate
from research.text import wording

MOST_PEERS = 5
ADJUSTED_CLOSES = "The past multiples are too low if the imported closes are adjusted for dividends"


@dataclass(frozen=True)
class InContext:
    multiple: Multiple
    band: Band | None
    peers: dict[str, float]
    """By ticker."""


@dataclass(frozen=True)
class Revision:
    """How analysts have changed one fiscal year's EPS."""

    year: YearsEstimate
    currency: str
    day: date

    @property
    def change_pct(self) -> float | None:
        """Over 90 days. None across a loss."""
        now, before = self.year.eps, self.year.eps_90_days_ago
        return float(now / before - 1) * 100 if before and min(now, before) > 0 else None

    @property
    def words(self) -> str:
        """Follows "the consensus EPS"."""
        year = self.year
        words = f"for the fiscal year to {year.end} was {wording.price(round(year.eps, 2), self.currency)}"
        if year.eps_90_days_ago is not None:
            change = "moved" if self.change_pct is None else wording.up_or_down(self.change_pct)
            words += (
                f", {change} in 90 days from {wording.price(round(year.eps_90_days_ago, 2), self.currency)}"
            )
        if year.raised is not None and year.lowered is not None and year.raised + year.lowered:
            words += (
                f"; in 30 days {wording.counted(year.raised, 'analyst')} raised it and {year.lowered} cut it"
            )
        return words


@dataclass(frozen=True)
class CompanyValuation:
    last: Bar | None = None
    rows: tuple[InContext, ...] = ()
    revisions: tuple[Revision, ...] = ()
    withheld: tuple[str, ...] = ()
    """Each multiple that would suit it and is not given, and why."""
    gaps: tuple[str, ...] = ()
    may_be_adjusted: bool = False

    @property
    def notes(self) -> list[str]:
        caution = [ADJUSTED_CLOSES] if self.may_be_adjusted else []
        return [f"{note}." for note in (*self.gaps, *self.withheld, *caution)]

    def as_json(self) -> list[dict[str, Any]]:
        return [self._row_as_json(row) for row in self.rows]

    def _row_as_json(self, row: InContext) -> dict[str, Any]:
        band = row.band
        return {
            "measure": row.multiple.measure,
            "value": round(row.multiple.value, 4),
            **{name: band and round(getattr(band, name), 4) for name in ("low", "median", "high")},
            "peers": [{"ticker": ticker, "value": round(value, 4)} for ticker, value in row.peers.items()],
            "as_of": self.last and self.last.date,
            "label": row.multiple.label,
            "since": band and band.since,
            "lower_pct": band and round(band.lower_pct, 1),
            "against": row.multiple.against,
            "source": row.multiple.source,
            "revisions": [vars(each.year) for each in self.revisions if row.multiple.measure == "forward_pe"],
        }


def valuation_of(accounts: Accounts) -> CompanyValuation:
    """Uses only what was stored and public at the accounts' time."""
    if accounts.figures.company.is_fund:
        return CompanyValuation(gaps=("A fund has no accounts to value it by",))
    now = multiples_of(accounts)
    gaps = tuple(wording.sentence(gap.removeprefix("Fundamentals: ")).rstrip(".") for gap in now.market.gaps)
    if not now.market.last:
        return CompanyValuation(gaps=gaps or ("No recent close is stored",))
    bands, peers = bands_of(accounts, now), _peers(accounts, now)
    rows = tuple(
        InContext(
            multiple,
            bands.by_measure.get(multiple.measure),
            {ticker: own[multiple.measure] for ticker, own in peers.items() if multiple.measure in own},
        )
        for multiple in now.stated
    )
    return CompanyValuation(
        now.market.last, rows, _revisions(accounts), now.withheld, gaps, bands.may_be_adjusted
    )


def _peers(accounts: Accounts, now: Multiples) -> dict[str, dict[str, float]]:
    """Returns the multiples of its sector's companies that are of its kind: a bank's peer is a bank."""
    if not now.stated:
        return {}
    company, as_of = accounts.figures.company, accounts.figures.as_of
    peers: dict[str, dict[str, float]] = {}
    for other in in_its_sector(company, other_companies(company), as_of):
        theirs = multiples_of(accounts_of(figures_as_of(other, as_of)))
        if theirs.kind is now.kind and theirs.stated:
            peers[other.ticker] = theirs.values
        if len(peers) == MOST_PEERS:
            break
    return peers


def _revisions(accounts: Accounts) -> tuple[Revision, ...]:
    if not accounts.estimates:
        return ()
    day, estimates = accounts.estimates
    return tuple(Revision(year, estimates.currency, day) for year in estimates.years)
