"""Loads a holding's standing offer, and the stake that terms are set against. Fetches nothing."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from audit.base.days import new_york_day
from debate.decisions.meaning import cash_a_share, offer_meaning
from debate.decisions.offers import OFFER_KINDS, Offer, standing_offer
from debate.decisions.stake import Stake, Unsure
from research.documents.stated_events import events_as_of
from research.events.event import Event, Stage
from research.findings import Findings
from research.market.history import History
from research.market.prices import bars_as_of
from research.models import Company
from research.portfolio.positions import valuations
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
        try:
            return cash_a_share(self.offer, self.stake) if self.offer.event.stage == Stage.AGREED else None
        except Unsure:
            return None

    @property
    def first_session(self) -> date:
        return shift(last_closed_day(self.offer.priced_at), 1)


def under_offer(company: Company, as_of: datetime) -> UnderOffer | None:
    offer = standing_offer(deal_events(company, as_of), as_of)
    return UnderOffer(company, offer, stake_in(company, as_of)) if offer else None


def holdings_under_offer(as_of: datetime) -> list[UnderOffer]:
    bid_for = Company.objects.filter(holding__isnull=False, stated_events__kind__in=OFFER_KINDS).distinct()
    return [found for company in bid_for.order_by("ticker") if (found := under_offer(company, as_of))]


def deal_events(company: Company, as_of: datetime) -> list[Event]:
    return events_as_of(company, as_of, kinds=OFFER_KINDS)


def stake_in(company: Company, as_of: datetime, findings: Findings | None = None) -> Stake:
    held = next((row for row in valuations(as_of) if row.ticker == company.ticker), None)
    quantity = held.quantity if held and not held.possible_split_on else None
    stock = History(company.ticker, company.currency, bars_as_of(company, as_of)[0])
    return Stake(stock, new_york_day(as_of), quantity, findings or Findings())
