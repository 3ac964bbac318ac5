"""Loads a holding's standing offer, and the stake that terms are set against."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

from audit.base.days import new_york_day
from audit.base.errors import UserError
from debate.decisions.offer_sums import offer_meaning, worth_a_share
from debate.decisions.offers import MERGER, OFFER_KINDS, Offer, standing_offer
from debate.decisions.stake import Stake, Unsure
from research.documents.stated_events import events_as_of
from research.events.event import Event, Stage
from research.findings import Findings
from research.market.history import History
from research.market.prices import bars_as_of, refresh_prices
from research.models import Company
from research.portfolio.positions import valuations
from research.tickers import normalize_ticker
from research.trading_days import last_closed_day, shift


@dataclass(frozen=True)
class UnderOffer:
    company: Company
    offer: Offer
    stake: Stake

    @property
    def meaning(self) -> Findings:
        return offer_meaning(self.offer, self.stake)

    @property
    def firm_price(self) -> Decimal | None:
        """The cash a share, if the deal is agreed and that can be set against the price."""
        if not (self.offer.is_all_cash and self.offer.event.stage == Stage.AGREED):
            return None
        try:
            return worth_a_share(self.offer, self.stake, self.stake.last_close())
        except Unsure:
            return None

    @property
    def first_session(self) -> date:
        return shift(last_closed_day(self.offer.priced_at), 1)


def under_offer(company: Company, as_of: datetime) -> UnderOffer | None:
    offer = standing_offer(deal_events(company, as_of), as_of)
    return UnderOffer(company, offer, with_buyer(stake_in(company, as_of), offer, as_of)) if offer else None


def holdings_under_offer(as_of: datetime) -> list[UnderOffer]:
    bid_for = Company.objects.filter(holding__isnull=False, stated_events__kind__in=OFFER_KINDS).distinct()
    return [found for company in bid_for.order_by("ticker") if (found := under_offer(company, as_of))]


def deal_events(company: Company, as_of: datetime) -> list[Event]:
    return events_as_of(company, as_of, kinds=(*OFFER_KINDS, MERGER))


def stake_in(company: Company, as_of: datetime, findings: Findings | None = None) -> Stake:
    held = next((row for row in valuations(as_of) if row.ticker == company.ticker), None)
    quantity = held.quantity if held and not held.possible_split_on else None
    return Stake(_history(company, as_of), new_york_day(as_of), quantity, findings or Findings())


def with_buyer(stake: Stake, offer: Offer, as_of: datetime) -> Stake:
    buyer = Company.objects.filter(ticker=_paid_in(offer)).first()
    return replace(stake, buyer=_history(buyer, as_of)) if buyer else stake


def refresh_buyer(company: Company, as_of: datetime) -> None:
    """Fetches the prices of the shares that a standing offer pays in. Without them its spread is a gap."""
    offer = standing_offer(deal_events(company, as_of), as_of)
    if offer and (ticker := _paid_in(offer)):
        refresh_prices(Company.objects.get_or_create(ticker=ticker)[0], as_of)


def _paid_in(offer: Offer) -> str:
    """Returns the ticker of the buyer's shares, or "". A release may write it as "NYSE: ABC"."""
    try:
        return normalize_ticker(offer.event.words("ticker").rpartition(":")[2])
    except UserError:
        return ""


def _history(company: Company, as_of: datetime) -> History:
    return History(company.ticker, company.currency, bars_as_of(company, as_of)[0])
